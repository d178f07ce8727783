package tfeval_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// describe returns a value's text or gap, and its origins.
func describe(t *testing.T, code, expression string) string {
	t.Helper()
	main := code + "\noutput \"x\" {\n value = " + expression + "\n}\n"
	dir := t.TempDir()
	tree := tfconfig.NewTree(files.Mount{Dir: dir, FS: fstest.MapFS{"main.tf": {Data: []byte(main)}}}, dir, "")
	if faults := tree.Faults(); len(faults) > 0 {
		t.Fatal(faults)
	}
	root := tfeval.New(tfeval.Inputs{Code: tree})
	v := root.Outputs().Get("x")
	words := []string{v.Text(), v.Gap.String()}
	for _, o := range v.Origins {
		words = append(words, "<"+strings.TrimSpace(o.Address+" "+o.Path+" "+o.Via)+">")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

// That known values are Terraform's own is tested end to end, against its console.
func TestGapsAndOrigins(t *testing.T) {
	const code = `
variable "unset" {}
variable "typed" {
  type    = map(object({ size = optional(number, 3), name = string }))
  default = { a = { name = "x" } }
}
resource "aws_eks_cluster" "one" {
  count = 1
  name  = "prod"
}
resource "aws_eks_cluster" "none" { count = 0 }
resource "aws_eks_cluster" "maybe" { count = var.unset }
locals {
  loop = local.loop
  pair = { known = "yes", unknown = var.unset }
}`
	const later = "aws_eks_cluster.one[0] is known after apply <aws_eks_cluster.one[0] "
	for expression, want := range map[string]string{
		`try(var.unset.x, "guess")`:                              "var.unset has no value",
		`try(uuid(), "guess")`:                                   "uuid() is not evaluated",
		`try(aws_eks_cluster.maybe[0].endpoint, "guess")`:        "var.unset has no value",
		`try(aws_eks_cluster.none[0].endpoint, "sure")`:          "sure",
		`var.unset ? aws_eks_cluster.one[0].endpoint : ""`:       "var.unset has no value",
		`false && var.unset`:                                     "false",
		`local.pair.known`:                                       "yes",
		`local.loop`:                                             "local.loop depends on itself",
		`var.typed.a.size`:                                       "3",
		`aws_eks_cluster.one[0].name`:                            "prod <aws_eks_cluster.one[0] name>",
		`element(concat(aws_eks_cluster.one.*.arn, [""]), 0)`:    later + "arn>",
		`"https://${join("", aws_eks_cluster.one[*].endpoint)}"`: later + "endpoint https>",
		`base64decode(one(aws_eks_cluster.one[*].ca[0].data))`:   later + "ca.data base64decode>",
		`format("%999999999s", "")`:                              "format() is not evaluated",
		`"${1e99999999}."`:                                       "a number is too large",
	} {
		if got := describe(t, code, expression); got != want {
			t.Errorf("%s:\n got %s\nwant %s", expression, got, want)
		}
	}
}

func TestDoublingIsCutOff(t *testing.T) {
	for _, step := range []string{`[local.l%[1]d, local.l%[1]d]`, `"${local.l%[1]d[0]}${local.l%[1]d[0]}"[*]`, `concat(local.l%[1]d, local.l%[1]d)`} {
		var code strings.Builder
		for i := range 64 {
			fmt.Fprintf(&code, "l%d = %s\n", i+1, fmt.Sprintf(step, i))
		}
		if got := describe(t, "locals {\nl0 = [\"x\"]\n"+code.String()+"}", "jsonencode(local.l64)"); !strings.Contains(got, " is too l") {
			t.Errorf("%s: %.100s", step, got)
		}
	}
}
