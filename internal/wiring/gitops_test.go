package wiring_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

const (
	followsMain  = "environment main the current context of ~/.kube/config"
	needsNone    = "no cluster"
	prodHost     = `host = "` + prodServer + `"`
	unsetAndMade = `variable "x" {}; resource "aws_eks_cluster" "a" { name = "prod" }; resource "azurerm_kubernetes_cluster" "a" { name = "a" }; `
)

// targetCase has the body of a provider's block, with a semicolon for each line break.
type targetCase struct {
	name, body, variable string
	// more is the rest of the root.
	more string
	// want is the kind, the context and the reference.
	want string
}

func testTargets(t *testing.T, providerType string, tests []targetCase) {
	t.Helper()
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			text := unsetAndMade + `provider "` + providerType + `" {; ` + test.body + "; }; " + test.more
			dir := files.RealPath("/no/such/root")
			code := files.Mount{Dir: dir, FS: fstest.MapFS{
				"main.tf":    {Data: []byte(strings.ReplaceAll(text, "; ", "\n"))},
				"kubeconfig": {Data: []byte(kubeconfig)},
			}}
			w := wire(t, newOpener(test.variable).OpenInMemory(code, dir, nil, stack.Request{}))
			if len(w.Providers)+len(w.WithoutCluster) != 1 {
				t.Fatalf("not one provider; %v", w.Faults())
			}
			got := needsNone
			for _, p := range w.Providers {
				got = strings.Join(strings.Fields(string(p.Target.Kind)+" "+p.Target.Context+" "+p.Target.Reference), " ")
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func requiring(name, source string) string {
	return `terraform {; required_providers {; ` + name + ` = { source = "` + source + `" }; }; }`
}

func TestTargetsOfFlux(t *testing.T) {
	const (
		bootstrap = `resource "flux_bootstrap_git" "a" {}`
		literal   = `kubernetes = { ` + prodHost + ` }`
		unpinned  = `kubernetes = { config_path = "~/.kube/config" }`
		byPath    = "KUBE_CONFIG_PATH=~/.kube/config"
	)
	testTargets(t, "flux", []targetCase{
		{name: "a host", body: literal, more: requiring("flux", "registry.opentofu.org/FluxCD/flux"), want: "cluster prod"},
		{name: "a pinned context", body: `kubernetes = { config_path = "~/.kube/config", config_context = "prod" }`, want: "cluster prod"},
		{name: "it ignores KUBE_CTX", body: unpinned, variable: "KUBE_CTX=prod", want: followsMain},
		{name: "it ignores KUBE_HOST", body: unpinned, variable: "KUBE_HOST=" + prodServer, want: followsMain},
		{name: "a file in a variable", body: `kubernetes = {}`, variable: byPath, want: followsMain},
		{name: "files in a variable", body: `kubernetes = {}`, variable: "KUBE_CONFIG_PATHS=~/.kube/config", want: followsMain},
		{name: "the variable beats a list", body: `kubernetes = { config_paths = ["a"], config_context = "prod" }`, variable: byPath, want: "environment prod KUBE_CONFIG_PATH"},
		{name: "a list is sorted", body: `kubernetes = { config_paths = ["b", "a"] }`, want: "unconfigured a"},
		{name: "no variable counts without the object", more: bootstrap, variable: byPath, want: "unconfigured"},
		{name: "only data sources", more: `data "flux_install" "a" {}`, want: needsNone},
		{name: "an early version", body: prodHost, more: bootstrap, want: "unknown host"},
		{name: "another publisher", body: literal, more: requiring("flux", "acme/flux"), want: "unknown acme/flux"},
	})
}

func TestTargetsOfArgoCD(t *testing.T) {
	const (
		forwards = `port_forward = true; `
		literal  = `kubernetes { ` + prodHost + ` }`
	)
	testTargets(t, "argocd", []targetCase{
		{name: "its own server", body: `server_addr = "argocd.example.com:443"; ` + literal, want: needsNone},
		{name: "a server that is not known", body: `server_addr = var.x`, want: needsNone},
		{name: "a server in a variable", variable: "ARGOCD_SERVER=argocd.example.com", want: needsNone},
		{name: "its own config", body: `use_local_config = true; config_path = "~/.kube/config"; context = "prod"`, want: needsNone},
		{name: "forwarding is off", body: `port_forward = false; ` + literal, want: needsNone},
		{name: "forwarding", body: forwards, want: followsMain},
		{name: "its own context is no kubeconfig's", body: forwards + `context = "prod"`, want: followsMain},
		{name: "a host", body: forwards + literal, more: requiring("argocd", "oboukili/argocd"), want: "cluster prod"},
		{name: "a pinned context", body: forwards + `kubernetes { config_context = "prod" }`, want: "cluster prod"},
		{name: "a namespace that is not known", body: `port_forward_with_namespace = var.x; ` + literal, want: "cluster prod"},
		{name: "either that or a server", body: `port_forward_with_namespace = var.x; server_addr = var.x; ` + literal, want: "unknown var.x"},
		{name: "a switch that is not known", body: `port_forward = var.x; ` + literal, want: "unknown var.x"},
		{name: "no KUBE_CTX without the block", body: forwards, variable: "KUBE_CTX=prod", want: followsMain},
		{name: "KUBE_CTX with the block", body: forwards + `kubernetes {}`, variable: "KUBE_CTX=prod", want: "environment prod KUBE_CTX"},
		{name: "it ignores KUBE_CONFIG_PATH", body: forwards + `kubernetes {}`, variable: "KUBE_CONFIG_PATH=absent", want: followsMain},
		{name: "it reads KUBECONFIG", body: forwards, variable: "KUBECONFIG=absent", want: "environment KUBECONFIG"},
		{name: "core ignores the block", body: `core = true; ` + literal, variable: "KUBE_CTX=prod", want: followsMain},
		{name: "another publisher", body: `server_addr = "a"`, more: requiring("argocd", "acme/argocd"), want: "unknown acme/argocd"},
	})
}

func TestTargetsOfKustomization(t *testing.T) {
	const (
		byPath   = `kubeconfig_path = "~/.kube/config"; `
		byText   = `kubeconfig_raw = file("kubeconfig"); `
		encoded  = `kubeconfig_raw = yamlencode(local.config)`
		eksEntry = `{ name = "a", cluster = { server = aws_eks_cluster.a.endpoint } }`
	)
	withClusters := func(entries string) string { return `locals { config = { clusters = [` + entries + `] } }` }
	testTargets(t, "kustomization", []targetCase{
		{name: "no settings", variable: "KUBECONFIG=~/.kube/config", want: "unconfigured"},
		{name: "a file", body: byPath, variable: "KUBE_CTX=prod", want: followsMain},
		{name: "a pinned context", body: byPath + `context = "prod"`, want: "cluster prod"},
		{name: "a file in a variable", body: `context = "prod"`, variable: "KUBECONFIG_PATH=~/.kube/config", want: "environment prod KUBECONFIG_PATH"},
		{name: "a context in a variable", body: byPath, variable: "KUBECONFIG_CONTEXT=prod", want: "environment prod KUBECONFIG_CONTEXT"},
		{name: "in a pod", body: `kubeconfig_incluster = true`, variable: "KUBECONFIG_PATH=~/.kube/config", want: "unknown kubeconfig_incluster"},
		{name: "a text", body: byText, variable: "KUBECONFIG_PATH=absent", want: "cluster main"},
		{name: "a text and a context", body: byText + `context = "prod"`, want: "cluster prod"},
		{name: "a text and a variable's context", body: byText, variable: "KUBECONFIG_CONTEXT=prod", want: "environment prod KUBECONFIG_CONTEXT"},
		{name: "a context that the text lacks", body: byText + `context = "absent"`, want: "unknown kubeconfig_raw"},
		{name: "a context that is not known", body: byText + `context = var.x`, want: "unknown var.x"},
		{name: "a text that is no kubeconfig", body: `kubeconfig_raw = "["`, want: "unknown kubeconfig_raw"},
		{name: "a text that is not known", body: `kubeconfig_raw = var.x`, want: "unknown var.x"},
		{name: "a new cluster's text", body: `kubeconfig_raw = azurerm_kubernetes_cluster.a.kube_config_raw`, want: "after-apply azurerm_kubernetes_cluster.a"},
		{
			name: "one server among parts that are not known",
			body: encoded,
			more: withClusters(`{ name = var.x, cluster = { server = aws_eks_cluster.a.endpoint } }`),
			want: "after-apply aws_eks_cluster.a",
		},
		{name: "one of two servers", body: encoded, more: withClusters(eksEntry + `, { cluster = { server = var.x } }`), want: "unknown var.x"},
		{
			name: "a cluster that does not give the server",
			body: encoded,
			more: withClusters(`{ name = aws_eks_cluster.a.endpoint, cluster = { server = var.x } }`),
			want: "unknown var.x",
		},
	})
}
