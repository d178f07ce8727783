package wiring

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Kubeconfig is what a provider finds in the kubeconfig that it reads.
type Kubeconfig struct {
	// Paths are the files as the code or the environment writes them, fit to be printed.
	Paths []string
	// Variable is the one that named the files, if one did.
	Variable string
	// Gap says why a path, or the choice of a context, is not known.
	Gap tfeval.Gap
	// Writers are the resources of this stack that write one of the files. Writer is the first, or nil.
	Writers []*tfeval.Resource
	Writer  *tfeval.Resource
	// Unreadable is the first path that cannot be read.
	Unreadable string

	// Config is the files merged.
	Config *api.Config
	// ContextNames are those in Config, for suggesting one.
	ContextNames problem.Names
	// Context is the name of the one in effect.
	Context string
	// IsPinned is set if the provider's block chooses the context or the cluster.
	IsPinned bool
	// Cluster and User are the entries in effect. Either may be nil.
	Cluster *api.Cluster
	User    *api.AuthInfo
	// CA is that cluster's, whether the entry holds it or names its file.
	CA []byte
}

// IsRead reports whether the provider reads a kubeconfig at all.
func (k Kubeconfig) IsRead() bool { return len(k.Paths) > 0 }

// IsKnown reports whether the files and the context are known.
func (k Kubeconfig) IsKnown() bool { return k.Gap == tfeval.Gap{} }

func (p *Provider) readKubeconfig() Kubeconfig {
	w := p.Wiring
	paths, variable := p.kubeconfigPaths()
	k := Kubeconfig{Variable: variable}
	for _, path := range paths {
		k.Paths = append(k.Paths, Printable(path))
		k.Writers = append(k.Writers, w.writersOf(path)...)
		k.Gap = cmp.Or(k.Gap, path.Gap)
	}
	merged, unreadable := w.loadKubeconfig(paths)
	k.Config = merged.Config
	k.ContextNames = merged.ContextNames
	k.Unreadable = unreadable

	contextName := p.Effective(KubeconfigContext)
	clusterName := p.Effective(KubeconfigCluster)
	k.Gap = cmp.Or(k.Gap, contextName.Gap, clusterName.Gap)
	localCluster := w.writerOfContext(contextName.Text())
	if k.IsRead() && localCluster != nil {
		k.Writers = slices.Insert(k.Writers, 0, localCluster)
	}
	k.Writer = cmp.Or(k.Writers...)
	k.IsPinned = !p.Given(KubeconfigContext).IsEmpty() || !p.Given(KubeconfigCluster).IsEmpty()
	k.Context = cmp.Or(contextName.Text(), k.Config.CurrentContext)
	entry := cmp.Or(k.Config.Contexts[k.Context], &api.Context{})
	k.Cluster = k.Config.Clusters[cmp.Or(clusterName.Text(), entry.Cluster)]
	k.User = k.Config.AuthInfos[cmp.Or(p.Effective(KubeconfigUser).Text(), entry.AuthInfo)]
	k.CA = contexts.ReadCA(w.Stack.Environment().Files, k.Cluster)
	canDoWithoutFile := k.Cluster != nil || !p.Effective(Host).IsEmpty()
	if p.Spec.FindsKubeconfigAsKubectl && canDoWithoutFile {
		k.Unreadable = ""
	}
	return k
}

// loadKubeconfig merges the files whose paths are known. It also returns the
// first of them that cannot be read, fit to be printed.
func (w *Wiring) loadKubeconfig(paths []tfeval.Value) (merged stack.Kubeconfig, unreadable string) {
	known := slices.DeleteFunc(slices.Clone(paths), func(path tfeval.Value) bool { return !path.IsKnown() })
	var onDisk []string
	for _, path := range known {
		onDisk = append(onDisk, w.Root.Path(path.Text()))
	}
	merged = w.Stack.Kubeconfig(onDisk)
	for i, path := range known {
		if slices.Contains(merged.Unreadable, onDisk[i]) {
			return merged, Printable(path)
		}
	}
	return merged, ""
}

// writersOf returns the resource that a path comes from, or else those that write that file.
func (w *Wiring) writersOf(path tfeval.Value) []*tfeval.Resource {
	for _, origin := range path.Origins {
		if origin.IsManaged() {
			return []*tfeval.Resource{origin.Resource}
		}
	}
	mayWrite := func(_ *tfeval.Module, b *tfconfig.Block) bool {
		return b.Type == "resource" && (b.Has("filename") || b.Has("kubeconfig_path") || b.Has("provisioner"))
	}
	var writers []*tfeval.Resource
	for resource := range w.Root.Resources(mayWrite) {
		written := cmp.Or(resource.Config.Get("filename").Text(), resource.Config.Get("kubeconfig_path").Text())
		writesFile := written != "" && w.Root.Path(written) == w.Root.Path(path.Text())
		mayFetch := slices.ContainsFunc(resource.Block.Nested("provisioner"), fetchesCredentials)
		if writesFile || mayFetch || path.IsKnown() && w.IsWrittenByProvisioner(resource, path.Text()) {
			writers = append(writers, resource)
		}
	}
	return writers
}

var kubeconfigFlag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`--kubeconfig[= ]\S+`) })

// fetchesCredentials reports whether a provisioner seems to run a vendor's command that writes a kubeconfig.
func fetchesCredentials(provisioner *tfconfig.Block) bool {
	// The flag alone is how kubectl and helm are told to read one.
	command := kubeconfigFlag().ReplaceAllString(string(provisioner.Arguments["command"].Source), "")
	return strings.Contains(command, "kubeconfig") || strings.Contains(command, "get-credentials")
}

// writerOfContext returns the local cluster that puts a context of this name into
// the user's kubeconfig, or nil.
func (w *Wiring) writerOfContext(name string) *tfeval.Resource {
	prefixes := map[string]string{"kind_cluster": "kind-", "k3d_cluster": "k3d-"}
	for _, resource := range w.ClusterResources {
		prefix, writesContext := prefixes[resource.Type()]
		if writesContext && name == prefix+resource.Config.Get("name").Text() {
			return resource
		}
	}
	return nil
}
