package stack_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

const s3Backend = "terraform {\n backend \"s3\" {\n bucket = \"states\"\n key = \"eks\"\n region = \"us-east-1\"\n }\n}\n"

// checkout writes some files, makes their directory the current one, and returns its real path.
func checkout(t *testing.T, texts map[string]string) string {
	t.Helper()
	content := fstest.MapFS{}
	for name, text := range texts {
		content[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := files.RealPath(t.TempDir())
	if err := os.CopyFS(dir, content); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TF_WORKSPACE", "")
	t.Chdir(dir)
	return dir
}

func stateOf(clusters ...fixture.Cluster) string { return string(fixture.State("a", 1, clusters...)) }

func newOpener() *stack.Opener { return stack.NewOpener(cloud.NewPool(), time.Minute) }

func TestOpen(t *testing.T) {
	dir := checkout(t, map[string]string{
		"local/main.tf":                 "",
		"local/terraform.tfstate":       stateOf(),
		"staged/main.tf":                "",
		"staged/.terraform/environment": "staging",
		"remote/main.tf":                s3Backend,
		"loose.tfstate":                 stateOf(),
	})
	inCheckout := func(name string) string { return filepath.Join(dir, name) }
	tests := []struct {
		location, workspace string
		kind                stack.Kind
		address             string
		hasCode             bool
	}{
		{location: "local", kind: stack.Directory, address: inCheckout("local/terraform.tfstate"), hasCode: true},
		{location: "local/terraform.tfstate", kind: stack.File, address: inCheckout("local/terraform.tfstate"), hasCode: true},
		{location: "staged", kind: stack.Directory, address: inCheckout("staged/terraform.tfstate.d/staging/terraform.tfstate"), hasCode: true},
		{location: "remote", kind: stack.Directory, address: "s3://states/eks", hasCode: true},
		{location: "remote", workspace: "dev", kind: stack.Directory, address: "s3://states/env:/dev/eks", hasCode: true},
		{location: "s3://states/eks", kind: stack.URL, address: "s3://states/eks"},
		{location: "loose.tfstate", kind: stack.File, address: inCheckout("loose.tfstate")},
		{location: "-", kind: stack.Pipe},
	}
	for _, test := range tests {
		s := newOpener().Open(test.location, stack.Request{Workspace: test.workspace})
		address, err := s.Address()
		if s.Kind != test.kind || address != test.address || err != nil {
			t.Errorf("%s: kind %d at %q, %v; want kind %d at %q", test.location, s.Kind, address, err, test.kind, test.address)
		}
		if _, err := s.Code(); errors.Is(err, stack.ErrNoCode) == test.hasCode {
			t.Errorf("%s: its code gives %v", test.location, err)
		}
	}
}

func TestAURLsNameHasNoSecret(t *testing.T) {
	s := newOpener().Open("https://me:SECRET@states.example/a?token=SECRET", stack.Request{})
	if s.Name != "https://states.example/a" {
		t.Errorf("the name is %s", s.Name)
	}
}

func TestAPipeNeverProvesAClusterGone(t *testing.T) {
	checkout(t, nil)
	o := newOpener()
	o.Stdin = bytes.NewReader(fixture.State("a", 1, "eks:main"))
	scan, err := o.Open("-", stack.Request{}).Scan(t.Context())
	if err != nil || scan.Status != cluster.Partial || scan.Source.Key != "stdin:a" || len(scan.Sightings) != 1 {
		t.Errorf("got %+v, %v", scan, err)
	}
}

func TestEachWorkspaceIsAStack(t *testing.T) {
	checkout(t, map[string]string{
		"main.tf": `output "workspace" { value = terraform.workspace }`,
		"terraform.tfstate.d/dev/terraform.tfstate":  stateOf("eks:dev"),
		"terraform.tfstate.d/prod/terraform.tfstate": stateOf("eks:prod"),
	})
	stacks, err := newOpener().Open(".", stack.Request{}).Workspaces(t.Context())
	if err != nil || len(stacks) != 2 {
		t.Fatal(stacks, err)
	}
	for i, want := range []string{"dev", "prod"} {
		scan, scanErr := stacks[i].Scan(t.Context())
		root, codeErr := stacks[i].Evaluate(t.Context(), nil)
		if scanErr != nil || codeErr != nil {
			t.Fatal(scanErr, codeErr)
		}
		if got := root.Outputs().Get("workspace").Text(); got != want || scan.Sightings[0].Name != want {
			t.Errorf("%s has the workspace %s and the cluster %s", stacks[i].Name, got, scan.Sightings[0].Name)
		}
	}
}

func TestMissingState(t *testing.T) {
	checkout(t, map[string]string{"local/main.tf": "", "local/terraform.tfstate.d/dev/terraform.tfstate": stateOf(), "remote/main.tf": s3Backend})
	for _, dir := range []string{"local", "remote"} {
		if state, err := stack.OpenOffline(nil, dir).State(t.Context()); state != nil || err != nil {
			t.Errorf("%s, offline: got %v, %v", dir, state, err)
		}
	}
	_, err := newOpener().Open("local", stack.Request{Workspace: "typo"}).State(t.Context())
	if !errors.Is(err, stack.ErrNoState) || !strings.Contains(strings.Join(problem.Remedy(err), ""), "--workspace with dev") {
		t.Errorf("a workspace that was named: got %v, %q", err, problem.Remedy(err))
	}
}

func TestVariablesHaveTerraformsOrder(t *testing.T) {
	var code strings.Builder
	names := []string{"a", "b", "c", "d", "e", "f"}
	for _, name := range names {
		code.WriteString("variable \"" + name + "\" { default = \"default\" }\n")
	}
	code.WriteString(`output "all" { value = "${var.a} ${var.b} ${var.c} ${var.d} ${var.e} ${var.f}" }`)
	// Each place sets one variable fewer than the weaker one before it.
	setFrom := func(first int, value string) string {
		assignment := " = \"" + value + "\"\n"
		return strings.Join(names[first:], assignment) + assignment
	}
	checkout(t, map[string]string{
		"main.tf":          code.String(),
		"terraform.tfvars": setFrom(2, "tfvars"),
		"a.auto.tfvars":    setFrom(3, "auto"),
		"prod.tfvars":      setFrom(4, "file"),
	})
	o := newOpener()
	o.Environment.Variables = []string{"TF_VAR_b=env", "TF_VAR_c=env"}
	s := o.Open(".", stack.Request{Variables: []stack.Variable{{File: "prod.tfvars"}, {Name: "f", Value: "flag"}}})
	root, err := s.Evaluate(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := root.Outputs().Get("all").Text(); got != "default env tfvars auto file flag" {
		t.Errorf("got %q", got)
	}

	// An earlier apply may or may not have been given prod.tfvars.
	applied, err := o.Open(".", stack.Request{}).EvaluateAsApplied()
	if err != nil {
		t.Fatal(err)
	}
	if got := applied.Outputs().Get("all").Gap.String(); got != "var.e may be set by prod.tfvars" {
		t.Errorf("as applied: got %q", got)
	}
}

func TestAUnitThatIsNotInitialised(t *testing.T) {
	checkout(t, map[string]string{"terragrunt.hcl": "", "own.tf": `variable "own" {}`})
	s := stack.OpenOffline(nil, ".")
	evaluation, err := s.Evaluate(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if !evaluation.Tree().Root.Declares("var.own") || len(evaluation.Missing) > 0 {
		t.Errorf("its own files must be the whole of its code; missing: %q", evaluation.Missing)
	}
	if got := s.Command(); got != "terragrunt" {
		t.Errorf("it is run by %q", got)
	}
}

func TestStateKeepsOnlyWhatTheCodeReads(t *testing.T) {
	dir := t.TempDir()
	resources := []string{
		fixture.Resource("managed", "aws_instance", "unread", "{}"),
		fixture.Resource("data", "aws_ssm_parameter", "host", "{}"),
		fixture.Resource("managed", "aws_eks_cluster", "gone_from_the_code", "{}"),
	}
	for name, text := range map[string]string{
		"terraform.tfstate": `{"version": 4, "lineage": "a", "resources": [` + strings.Join(resources, ",") + `]}`,
		"main.tf": `
resource "aws_instance" "unread" {}
output "address" { value = aws_instance.unread.public_ip }
provider "kubernetes" { host = data.aws_ssm_parameter.host.value }`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	state, err := stack.OpenOffline(nil, dir).State(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var kept []string
	for _, r := range state.Resources {
		kept = append(kept, r.Type)
	}
	if want := []string{"aws_ssm_parameter", "aws_eks_cluster"}; !slices.Equal(kept, want) {
		t.Errorf("got %q, want %q", kept, want)
	}
}
