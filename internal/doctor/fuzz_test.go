package doctor_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// FuzzDoctor holds that any code gets an answer, and that every fix and every edited file is HCL.
func FuzzDoctor(f *testing.F) {
	for _, root := range fixture.Roots(filepath.Join("..", "..", "testdata", "doctor")) {
		dir := f.TempDir()
		root.Write(dir)
		main, _ := os.ReadFile(filepath.Join(dir, "main.tf"))
		child, _ := os.ReadFile(filepath.Join(dir, "m", "main.tf"))
		f.Add(main, child, false)
	}
	f.Add([]byte(`{"provider": {"kubernetes": {"host": "${lookup(var.m, \"a\")}", "config_path": "x", "exec": [{"args": ["a\n"]}]}}}`), []byte{}, true)
	f.Add([]byte(`provider "kubernetes" { host = [for k, v in merge({ a = one(null[*]) }, {}) : try(element(split(":", v), -1), k) if can(v)][0] }`), []byte{}, false)
	for _, odd := range []string{`"exec": [{"a b": ["a"]}]`, `"a b": "c"`, `"token": "${f(\")}"`, `"alias": "a b", "load_config_file": true`} {
		f.Add([]byte(`{"provider": {"kubernetes": {"host": "h", "config_path": "x", `+odd+`}}}`), []byte{}, true)
	}
	f.Add([]byte(`module "a b" { source = "./m" }`), []byte(`provider "kubernetes" { host = "h" }`), false)
	f.Setenv("HOME", f.TempDir())
	f.Fuzz(func(t *testing.T, main, child []byte, isJSON bool) {
		dir, name := t.TempDir(), map[bool]string{false: "main.tf", true: "main.tf.json"}[isJSON]
		if os.Mkdir(filepath.Join(dir, "m"), 0o700) != nil ||
			os.WriteFile(filepath.Join(dir, name), main, 0o600) != nil || os.WriteFile(filepath.Join(dir, "m", "main.tf"), child, 0o600) != nil {
			t.Fatal("the root cannot be written")
		}
		w, err := wiring.New(t.Context(), stack.OpenOffline(nil, dir), contexts.New(api.NewConfig()))
		if err != nil {
			t.Fatal(err)
		}
		for _, finding := range doctor.Findings(w) {
			if _, diagnostics := hclsyntax.ParseConfig([]byte(finding.Fix), "", hcl.InitialPos); diagnostics.HasErrors() {
				t.Fatalf("%s: %v\n%s\nfor:\n%s", finding.Rule, diagnostics, finding.Fix, main)
			}
		}
		mending, findings := mendAll(t, dir)
		for _, finding := range findings {
			checkEdits(t, finding)
		}
		for _, change := range mending.Changes {
			change.Diff(dir)
		}
	})
}
