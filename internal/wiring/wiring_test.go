package wiring_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

const (
	mainServer = "https://main-1.gr7.us-east-1.eks.amazonaws.com"
	prodServer = "https://prod-1.gr7.us-east-1.eks.amazonaws.com"
	kubeconfig = `
current-context: main
clusters: [{name: main, cluster: {server: "` + mainServer + `"}}, {name: prod, cluster: {server: "` + prodServer + `"}}]
contexts: [{name: main, context: {cluster: main}}, {name: prod, context: {cluster: prod}}]`
)

// userContexts returns the contexts of that kubeconfig.
func userContexts() *contexts.Set {
	config := api.NewConfig()
	for name, server := range map[string]string{"main": mainServer, "prod": prodServer} {
		config.Clusters[name] = &api.Cluster{Server: server}
		config.Contexts[name] = &api.Context{Cluster: name}
	}
	return contexts.New(config)
}

// newOpener returns one whose whole machine is in memory: some variables, and that kubeconfig.
func newOpener(variables ...string) *stack.Opener {
	home := files.RealPath("/no/such/home")
	values := map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	o := stack.NewOpener(cloud.NewPool(), 0)
	o.Environment = stack.Environment{
		Get:       func(name string) string { return values[name] },
		Variables: variables,
		Home:      home,
		Files:     files.Mount{Dir: home, FS: fstest.MapFS{".kube/config": {Data: []byte(kubeconfig)}}},
	}
	return o
}

func wire(t *testing.T, s *stack.Stack) *wiring.Wiring {
	t.Helper()
	w, err := wiring.New(t.Context(), s, userContexts())
	if err != nil || w.StateErr != nil {
		t.Fatal(err, w)
	}
	return w
}

func TestTargets(t *testing.T) {
	const (
		helm2       = `terraform { required_providers { helm = { version = "~> 2.0" } } }`
		kubernetes1 = `terraform { required_providers { kubernetes = { version = "~> 1.0" } } }`
		pinned      = `provider "kubernetes" { config_path = "~/.kube/config", config_context = "prod" }`
	)
	tests := []struct {
		name, code, variable string
		// want is the kind, the context and the reference.
		want string
	}{
		{name: "a literal host", code: `provider "kubernetes" { host = "` + prodServer + `" }`, want: "cluster prod"},
		{name: "a pinned context", code: pinned, want: "cluster prod"},
		{name: "the block beats a variable", code: pinned, variable: "KUBE_CTX=main", want: "cluster prod"},
		{name: "a variable's host beats the kubeconfig", code: pinned, variable: "KUBE_HOST=" + mainServer, want: "environment main KUBE_HOST"},
		{name: "no settings", code: `provider "kubernetes" {}`, want: "unconfigured"},
		{name: "a list of files in a variable", code: `provider "kubernetes" {}`, variable: "KUBE_CONFIG_PATHS=~/.kube/config", want: "environment main the current context of ~/.kube/config"},
		{name: "kubernetes ignores KUBECONFIG", code: `provider "kubernetes" {}`, variable: "KUBECONFIG=~/.kube/config", want: "unconfigured"},
		{name: "kubernetes 1 has a default file", code: kubernetes1 + "\n" + `provider "kubernetes" {}`, want: "environment main the current context of ~/.kube/config"},
		{name: "so has kubectl", code: `provider "kubectl" {}`, want: "environment main the current context of ~/.kube/config"},
		{name: "unless it is told not to", code: `provider "kubectl" { load_config_file = false }`, want: "unconfigured"},
		{name: "helm 2", code: helm2 + "\n" + `provider "helm" { kubernetes { host = "` + prodServer + `" } }`, want: "cluster prod"},
		{name: "helm 3", code: `provider "helm" { kubernetes = { host = "` + prodServer + `" } }`, want: "cluster prod"},
		{name: "a variable with no value", code: `variable "h" {}` + "\n" + `provider "kubernetes" { host = var.h }`, want: "unknown var.h"},
		{name: "its value from the environment", code: `variable "h" {}` + "\n" + `provider "kubernetes" { host = var.h }`, variable: "TF_VAR_h=" + prodServer, want: "cluster prod"},
		{
			name: "a cluster that is not made yet",
			code: `resource "aws_eks_cluster" "a" { name = "prod" }` + "\n" + `provider "kubernetes" { host = aws_eks_cluster.a.endpoint }`,
			want: "after-apply aws_eks_cluster.a",
		},
	}
	// The table has a block on one line, and HCL wants a line for each part.
	onLines := strings.NewReplacer("{ ", "{\n", " }", "\n}", ", ", "\n")
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir := files.RealPath("/no/such/root")
			code := files.Mount{Dir: dir, FS: fstest.MapFS{"main.tf": {Data: []byte(onLines.Replace(test.code))}}}
			w := wire(t, newOpener(test.variable).OpenInMemory(code, dir, nil, stack.Request{}))
			if len(w.Providers) != 1 {
				t.Fatalf("%d providers; %v", len(w.Providers), w.Faults())
			}
			target := w.Providers[0].Target
			got := strings.Join(strings.Fields(string(target.Kind)+" "+target.Context+" "+target.Reference), " ")
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

// summary is all of a wiring that can be compared, which leaves out the evaluator's closures.
type summary struct {
	Providers    []string
	Targets      []wiring.Target
	Made         []wiring.Target
	NotInstalled []string
	Faults       string
}

func summarise(w *wiring.Wiring) summary {
	s := summary{Made: w.Made(), NotInstalled: w.NotInstalled, Faults: fmt.Sprint(w.Faults())}
	for _, p := range w.Providers {
		s.Providers = append(s.Providers, fmt.Sprint(p.Address, p.At, p.Spec, p.Cluster, p.Cluster.Facts, p.Kubeconfig.Paths, p.Credentials()))
		for _, user := range p.Users {
			s.Providers = append(s.Providers, "used by "+user.Address)
		}
		s.Targets = append(s.Targets, p.Target)
	}
	return s
}

// wireBothWays returns the wiring of a directory, and then that of its files in
// memory. The directory is deleted in between, so nothing can come from the disk.
func wireBothWays(t *testing.T, dir string, variables []string) (fromDisk, fromMemory summary) {
	t.Helper()
	fromDisk = summarise(wire(t, newOpener(variables...).Open(dir, stack.Request{Offline: true})))

	held := fstest.MapFS{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		held[name] = &fstest.MapFile{Data: data}
		return err
	})
	if err != nil || os.RemoveAll(dir) != nil {
		t.Fatal("the directory cannot be moved into memory: ", err)
	}
	var state *tfstate.State
	if file := held["terraform.tfstate"]; file != nil {
		state, err = tfstate.Read(bytes.NewReader(file.Data), func(string) bool { return true })
		if err != nil {
			t.Fatal(err)
		}
	}
	inMemory := newOpener(variables...).OpenInMemory(files.Mount{Dir: dir, FS: held}, dir, state, stack.Request{})
	return fromDisk, summarise(wire(t, inMemory))
}

func TestDoctorsCasesWireAlikeFromDiskAndMemory(t *testing.T) {
	for _, root := range fixture.Roots(filepath.Join("..", "..", "testdata", "doctor")) {
		t.Run(root.Rule+"/"+root.Name, func(t *testing.T) {
			dir := files.RealPath(t.TempDir())
			root.Write(dir)
			fromDisk, fromMemory := wireBothWays(t, dir, root.Says("env"))
			if !reflect.DeepEqual(fromDisk, fromMemory) {
				t.Errorf("from the disk:\n%+v\nfrom memory:\n%+v", fromDisk, fromMemory)
			}
		})
	}
}

// This root needs every kind of file that is read: a module that init has
// installed, a lock file, variables, a file that the code reads, and the state.
func TestEveryKindOfFileIsReadFromMemory(t *testing.T) {
	root := fstest.MapFS{
		"main.tf": {Data: []byte(`
variable "name" {}
resource "aws_eks_cluster" "main" { name = var.name }
provider "kubernetes" { host = aws_eks_cluster.main.endpoint }
module "apps" { source = "example/apps/helm" }`)},
		"a.auto.tfvars":                   {Data: []byte(`name = "main"`)},
		".terraform.lock.hcl":             {Data: []byte(`provider "registry.terraform.io/hashicorp/helm" { version = "2.17.0" }`)},
		".terraform/modules/modules.json": {Data: []byte(`{"Modules": [{"Key": "apps", "Dir": ".terraform/modules/apps"}]}`)},
		".terraform/modules/apps/main.tf": {Data: []byte("provider \"helm\" {\n kubernetes { host = file(\"${path.module}/host\") }\n}")},
		".terraform/modules/apps/host":    {Data: []byte(prodServer)},
		"terraform.tfstate":               {Data: fixture.State("a", 1, "eks:main")},
	}
	dir := files.RealPath(t.TempDir())
	if err := os.CopyFS(dir, root); err != nil {
		t.Fatal(err)
	}
	fromDisk, fromMemory := wireBothWays(t, dir, nil)
	if !reflect.DeepEqual(fromDisk, fromMemory) {
		t.Errorf("from the disk:\n%+v\nfrom memory:\n%+v", fromDisk, fromMemory)
	}
	targets := fromMemory.Targets
	if len(targets) != 2 || targets[0].Context != "main" || targets[1].Context != "prod" || len(fromMemory.Made) != 1 {
		t.Errorf("the wiring is %+v", fromMemory)
	}
}
