package wiring_test

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

// Map and check show the targets of the providers that have users.
func TestAForkDoesNotInheritTheRootsCluster(t *testing.T) {
	file := func(text string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte(strings.ReplaceAll(text, "; ", "\n") + "\n")}
	}
	root := requiring("kubectl", "alekc/kubectl") + `; provider "kubectl" {; load_config_file = false; ` + prodHost + `; }; module "app" { source = "./app" }`
	for source, want := range map[string]map[string]string{
		"alekc/kubectl":       {"kubectl": "prod"},
		"gavinbunney/kubectl": {"gavinbunney/kubectl": "main"},
	} {
		dir := files.RealPath("/no/such/root")
		code := files.Mount{Dir: dir, FS: fstest.MapFS{
			"main.tf":     file(root),
			"app/main.tf": file(requiring("kubectl", source) + `; resource "kubectl_manifest" "a" {}`),
		}}
		got := map[string]string{}
		for _, p := range wire(t, newOpener().OpenInMemory(code, dir, nil, stack.Request{})).Providers {
			if len(p.Users) > 0 {
				got[p.Address] = p.Target.Context
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", source, got, want)
		}
	}
}
