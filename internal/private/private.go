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
	// readOnlyVar is 1 under --read-only.
	readOnlyVar = "TFCTX_READ_ONLY"
	// originVar has the files that the context was copied from, and pathVar the copy.
	originVar = "TFCTX_ORIGIN"
	pathVar   = "TFCTX_PRIVATE"
)

// Kubeconfig is a private copy of one context.
type Kubeconfig struct {
	Context string
	Path    string
	// Origin has the files that it was copied from.
	Origin []string
	// IsReadOnly says that it leads to a proxy which refuses writes, and holds no real credentials.
	IsReadOnly bool
}

// Enclosing returns the private kubeconfig that this process was started under.
func Enclosing() (Kubeconfig, bool) {
	k := Kubeconfig{Context: os.Getenv(ContextVar), Path: os.Getenv(pathVar), Origin: filepath.SplitList(os.Getenv(originVar))}
	k.IsReadOnly = os.Getenv(readOnlyVar) == "1" || k.hasReadOnlyMarker()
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

// newCopy copies the current context of config, which was read from origin. The copy
// has a directory to itself, because some login programs keep a token beside it.
func newCopy(ctx context.Context, config *api.Config, origin []string) (Kubeconfig, error) {
	k := Kubeconfig{Context: config.CurrentContext}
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
		k.remove()
		return Kubeconfig{}, err
	}
	return k, nil
}

// Refresh copies the context from config again, keeping the copy's namespace and
// the tokens that kubectl has renewed in it. A read-only copy stays as it is, and its
// proxy is told to read the context again.
func (k Kubeconfig) Refresh(ctx context.Context, config *api.Config) error {
	if k.IsReadOnly {
		return k.writeReadOnlyMarker()
	}
	one, err := Extract(config, k.Context)
	if err != nil {
		return err
	}
	_, err = k.store().Update(ctx, "", func(c *api.Config) error {
		if old := c.Contexts[k.Context]; old != nil {
			one.Contexts[k.Context].Namespace = old.Namespace
		}
		for name, user := range one.AuthInfos {
			if login := oidcLoginOf(c.AuthInfos[name]); login.isRenewalOf(oidcLoginOf(user)) {
				user.AuthProvider.Config = login
			}
		}
		*c = *one
		return nil
	})
	return err
}

func (k Kubeconfig) store() kubeconfig.Store { return kubeconfig.Store{Paths: []string{k.Path}} }

// Dir is the copy's own directory.
func (k Kubeconfig) Dir() string { return filepath.Dir(k.Path) }

// remove deletes the copy, and whatever was put beside it.
func (k Kubeconfig) remove() { _ = os.RemoveAll(k.Dir()) }

// Command prepares a program to run with the copy. With terraform, the
// kubernetes and helm providers are pointed at it too.
func (k Kubeconfig) Command(argv []string, terraform bool) *exec.Cmd {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = append(os.Environ(),
		"KUBECONFIG="+k.Path, ContextVar+"="+k.Context, pathVar+"="+k.Path,
		originVar+"="+strings.Join(k.Origin, string(filepath.ListSeparator)))
	if k.IsReadOnly {
		// kubectl keeps a cache for each host and port, and the proxy's port is new each time.
		cmd.Env = append(cmd.Env, readOnlyVar+"=1", "KUBECACHEDIR="+filepath.Join(k.Dir(), "cache"))
	}
	if PinsTerraform(terraform) {
		cmd.Env = append(cmd.Env, terraformPathVar+"="+k.Path, terraformContextVar+"="+k.Context, terraformPathsVar+"=")
	}
	return cmd
}
