package doctor

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// The types of provider.
const (
	kubernetes = "kubernetes"
	helm       = "helm"
	kubectl    = "kubectl"
)

// The settings that several rules speak of.
const (
	host          = "host"
	ca            = "cluster_ca_certificate"
	token         = "token"
	certificate   = "client_certificate"
	exec          = "exec"
	configPath    = "config_path"
	configPaths   = "config_paths"
	configContext = "config_context"
	loadFile      = "load_config_file"
)

// variables maps each setting to the variable that supplies it when the block does not.
func variables() map[string]string {
	return map[string]string{
		host: "KUBE_HOST", ca: "KUBE_CLUSTER_CA_CERT_DATA", token: "KUBE_TOKEN", certificate: "KUBE_CLIENT_CERT_DATA", "username": "KUBE_USER",
		configPath: "KUBE_CONFIG_PATH", configContext: "KUBE_CTX", "config_context_cluster": "KUBE_CTX_CLUSTER", "config_context_auth_info": "KUBE_CTX_AUTH_INFO",
		loadFile: "KUBE_LOAD_CONFIG_FILE",
	}
}

// wiring is a provider as it would configure itself here.
type wiring struct {
	Provider

	root *Root
	// settings are the block's or, for helm, those of its kubernetes part.
	settings tfeval.Value
	file     kubeconfigFile
	// cluster is what is known of the one that it reaches.
	cluster ref
}

func (r *Root) wire(p *tfeval.Provider, users []*tfeval.Resource) *wiring {
	w := &wiring{Provider: Provider{Provider: p, Users: users}, root: r, settings: p.Config}
	if p.Type == helm {
		w.settings = p.Config.Get(kubernetes)
	}
	if p.Block != nil {
		w.At = p.Block.At
	} else {
		w.At = place(users[0])
	}
	w.file = w.readKubeconfig()
	w.aim()
	return w
}

// place returns where the root's own code has a resource.
func place(r *tfeval.Resource) hcl.Range {
	if call := r.Module.Top().Call; call != nil {
		return call.At
	}
	return r.Block.At
}

func (w *wiring) isUsed() bool {
	return slices.ContainsFunc(w.Users, func(r *tfeval.Resource) bool { return r.Certain })
}

// given returns a setting as the block has it.
func (w *wiring) given(name string) tfeval.Value { return w.settings.Get(name) }

// effective returns a setting as the provider would have it, and the variable if it came from one.
func (w *wiring) effective(name string) (_ tfeval.Value, variable string) {
	if variable = variables()[name]; w.given(name).IsNull() && os.Getenv(variable) != "" {
		return tfeval.Text(os.Getenv(variable)), variable
	}
	return w.given(name), ""
}

// loadsByDefault reports whether it is of a kind that reads ~/.kube/config unless told not to.
func (w *wiring) loadsByDefault() bool { return w.Type == kubectl || w.root.versions.Below(w.Type, 2) }

// credentials returns the kinds that the block is sure to have.
func (w *wiring) credentials() []string {
	return slices.DeleteFunc([]string{exec, certificate, token, "password"}, func(name string) bool { return !w.given(name).IsSet() })
}

// login returns the block's command with the arguments that are known, and those arguments' values.
func (w *wiring) login() (login platform.Recognised, args []tfeval.Value, ok bool) {
	block := w.given(exec)
	args, env := block.Get("args").Items(), block.Get("env")
	config := &api.ExecConfig{Command: block.Get("command").Text()}
	for _, arg := range args {
		config.Args = append(config.Args, cmp.Or(arg.Text(), unknownWord))
	}
	for _, name := range env.Keys() {
		config.Env = append(config.Env, api.ExecEnvVar{Name: name, Value: cmp.Or(env.Get(name).Text(), unknownWord)})
	}
	login, ok = platform.Recognise(config)
	return login, args, ok
}

// unknownWord stands for an argument that is not known.
const unknownWord = "\x00"

// paths returns the kubeconfig's files, and the variable if they came from one.
func (w *wiring) paths() (paths []tfeval.Value, variable string) {
	if w.loadsByDefault() {
		if load, _ := w.effective(loadFile); !load.IsKnown() {
			return []tfeval.Value{load}, ""
		} else if load.Text() == "false" {
			return nil, ""
		}
	}
	switch many := w.given(configPaths); {
	case !w.given(configPath).IsEmpty():
		return []tfeval.Value{w.given(configPath)}, ""
	case !many.IsKnown():
		return []tfeval.Value{many}, ""
	case !many.IsEmpty() && !w.loadsByDefault():
		return many.Items(), ""
	}
	names := []string{"KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS"}
	if w.loadsByDefault() {
		names = []string{"KUBE_CONFIG", "KUBECONFIG", "KUBE_CONFIG_PATH"}
	}
	for _, name := range names {
		if value := os.Getenv(name); value != "" && strings.HasSuffix(name, "PATHS") {
			for _, path := range filepath.SplitList(value) {
				paths = append(paths, tfeval.Text(path))
			}
			return paths, name
		} else if value != "" {
			return []tfeval.Value{tfeval.Text(value)}, name
		}
	}
	if w.loadsByDefault() {
		return []tfeval.Value{tfeval.Text("~/.kube/config")}, ""
	}
	return nil, ""
}
