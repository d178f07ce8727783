// Package private runs programs with a kubeconfig of their own that holds one
// context, so that no switch elsewhere can move them to another cluster.
package private

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// The variables that a program is given besides KUBECONFIG.
const (
	// ContextVar has the context's name, for prompts.
	ContextVar = "TFCTX_CONTEXT"
	// originVar has the files that the context was copied from, and pathVar the copy.
	originVar = "TFCTX_ORIGIN"
	pathVar   = "TFCTX_PRIVATE"

	terraformPathVar    = "KUBE_CONFIG_PATH"
	terraformContextVar = "KUBE_CTX"
)

// Kubeconfig is a private copy of one context.
type Kubeconfig struct {
	Context string
	Path    string
	// Origin has the files that it was copied from.
	Origin []string
}

// Enclosing returns the private kubeconfig that this process was started under.
func Enclosing() (Kubeconfig, bool) {
	k := Kubeconfig{Context: os.Getenv(ContextVar), Path: os.Getenv(pathVar), Origin: filepath.SplitList(os.Getenv(originVar))}
	return k, k.Path != "" && len(k.Origin) > 0
}

// Extract returns a kubeconfig with one of config's contexts, which is
// current, and its cluster and user. Relative paths are made absolute.
func Extract(config *api.Config, name string) (*api.Config, error) {
	entry := config.Contexts[name]
	if entry == nil || config.Clusters[entry.Cluster] == nil {
		return nil, problem.New("context %q has no cluster in the kubeconfig", name).Try("sync it again, or mend it with kubectl config set-context")
	}
	one := api.NewConfig()
	one.CurrentContext, one.Contexts[name] = name, entry.DeepCopy()
	one.Clusters[entry.Cluster] = config.Clusters[entry.Cluster].DeepCopy()
	if user := config.AuthInfos[entry.AuthInfo]; user != nil {
		one.AuthInfos[entry.AuthInfo] = user.DeepCopy()
	}
	return one, clientcmd.ResolveLocalPaths(one)
}

// New copies a context of config, which was read from origin. The copy has a
// directory to itself, because some login programs keep a token beside it.
func New(ctx context.Context, config *api.Config, name string, origin []string) (Kubeconfig, error) {
	k := Kubeconfig{Context: name}
	for _, path := range origin {
		abs, err := filepath.Abs(path)
		if err != nil {
			return Kubeconfig{}, err
		}
		k.Origin = append(k.Origin, abs)
	}
	// The runtime directory is in memory, and is emptied at logout.
	dir, err := os.MkdirTemp(os.Getenv("XDG_RUNTIME_DIR"), "tfctx-")
	if err != nil {
		dir, err = os.MkdirTemp("", "tfctx-")
	}
	if err == nil {
		k.Path, err = filepath.Abs(filepath.Join(dir, "config"))
	}
	if err != nil {
		return Kubeconfig{}, problem.New("cannot make a private kubeconfig: %w", err).Try("set TMPDIR to a writable directory")
	}
	if err := k.Refresh(ctx, config); err != nil {
		k.Remove()
		return Kubeconfig{}, err
	}
	return k, nil
}

// Refresh copies the context from config again, keeping the copy's namespace.
func (k Kubeconfig) Refresh(ctx context.Context, config *api.Config) error {
	one, err := Extract(config, k.Context)
	if err != nil {
		return err
	}
	_, err = kubeconfig.Store{Paths: []string{k.Path}}.Update(ctx, "", func(c *api.Config) error {
		if old := c.Contexts[k.Context]; old != nil {
			one.Contexts[k.Context].Namespace = old.Namespace
		}
		*c = *one
		return nil
	})
	return err
}

// Dir is the copy's own directory.
func (k Kubeconfig) Dir() string { return filepath.Dir(k.Path) }

// Remove deletes the copy, and whatever was put beside it.
func (k Kubeconfig) Remove() { _ = os.RemoveAll(k.Dir()) }

// Command prepares a program to run with the copy. With terraform, the
// kubernetes and helm providers are pointed at it too.
func (k Kubeconfig) Command(argv []string, terraform bool) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(),
		"KUBECONFIG="+k.Path, ContextVar+"="+k.Context, pathVar+"="+k.Path,
		originVar+"="+strings.Join(k.Origin, string(filepath.ListSeparator)))
	// Inside another such shell, Terraform must not stay on the outer cluster.
	if outer, ok := Enclosing(); terraform || ok && os.Getenv(terraformPathVar) == outer.Path {
		cmd.Env = append(cmd.Env, terraformPathVar+"="+k.Path, terraformContextVar+"="+k.Context, "KUBE_CONFIG_PATHS=")
	}
	return cmd
}

// Overriders returns the variables that are set and that beat a pinned context
// in Terraform's kubernetes and helm providers.
func Overriders() []string {
	var set []string
	for _, name := range []string{"KUBE_HOST", "KUBE_CTX_CLUSTER", "KUBE_CTX_AUTH_INFO", "KUBE_TOKEN"} {
		if os.Getenv(name) != "" {
			set = append(set, name)
		}
	}
	return set
}
