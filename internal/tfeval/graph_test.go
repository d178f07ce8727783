package tfeval_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Each case has a resource of the type a_first and one of b_last. A semicolon stands for a line break.
func TestOrder(t *testing.T) {
	const (
		first = `resource "a_first" "x" {}; `
		last  = `resource "b_last" "x" {}; `
		call  = `module "m" {; source = "./m"; `
	)
	lastWith := func(argument string) string { return `resource "b_last" "x" { ` + argument + ` }; ` }
	tests := []struct {
		name, root, child string
		waits             bool
	}{
		{name: "no reference", root: first + last},
		{name: "the other way round", root: `resource "a_first" "x" { y = b_last.x.id }; ` + last},
		{name: "an argument", root: first + lastWith("y = a_first.x.id"), waits: true},
		{name: "depends_on in quotes", root: first + lastWith(`depends_on = ["a_first.x"]`), waits: true},
		{name: "a branch that is not taken", root: first + lastWith("y = true ? 1 : a_first.x.id"), waits: true},
		{name: "a local", root: first + `locals { y = a_first.x.id }; ` + lastWith("y = local.y"), waits: true},
		{name: "a data source", root: first + `data "c" "x" { y = a_first.x.id }; ` + lastWith("y = data.c.x.id"), waits: true},
		{name: "its provider", root: first + `provider "b" { y = a_first.x.id }; ` + last, waits: true},
		{name: "a cycle", root: first + `locals { y = local.y }; ` + lastWith("y = local.y")},
		{name: "its module's depends_on", root: first + call + "depends_on = [a_first.x]; }", child: last, waits: true},
		{name: "an input that it reads", root: first + call + "y = a_first.x.id; }", child: `variable "y" {}; ` + lastWith("y = var.y"), waits: true},
		{name: "an input that it does not read", root: first + call + "y = a_first.x.id; }", child: `variable "y" {}; ` + last},
		{name: "a whole module", root: call + "}; " + lastWith("depends_on = [module.m]"), child: first, waits: true},
		{name: "an unrelated output", root: call + "}; " + lastWith("y = module.m.y"), child: first + `output "y" { value = 1 }`},
		{name: "an output's depends_on", root: call + "}; " + lastWith("y = module.m.y"), child: first + `output "y" {; value = 1; depends_on = [a_first.x]; }`, waits: true},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			byType := resourcesByType(t, test.root, test.child)
			if got := tfeval.After(byType["a_first"]).Includes(byType["b_last"]); got != test.waits {
				t.Errorf("got %v, want %v", got, test.waits)
			}
		})
	}
}

func resourcesByType(t *testing.T, root, child string) map[string]*tfeval.Resource {
	t.Helper()
	file := func(text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "; ", "\n") + "\n")}
	}
	dir := t.TempDir()
	tree := tfconfig.NewTree(files.Mount{Dir: dir, FS: fstest.MapFS{"main.tf": file(root), "m/main.tf": file(child)}}, dir, "")
	if faults := tree.Faults(); len(faults) > 0 {
		t.Fatal(faults)
	}
	byType := map[string]*tfeval.Resource{}
	for r := range tfeval.New(tfeval.Inputs{Code: tree}).Resources(func(*tfeval.Module, *tfconfig.Block) bool { return true }) {
		byType[r.Type()] = r
	}
	return byType
}
