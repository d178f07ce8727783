package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// kubeconfigFile is what a provider finds in its kubeconfig.
type kubeconfigFile struct {
	// names are the paths as they are written. There are none if it reads no file.
	names []string
	// variable is the one that named them, if one did.
	variable string
	// unknown is a path or a context that is not known.
	unknown tfeval.Value
	// writer is the resource of this root that writes it.
	writer *tfeval.Resource
	// missing is a path that cannot be read.
	missing string

	config *api.Config
	// context is the one in effect, and isPinned is set if the block chose the cluster.
	context  string
	isPinned bool
	cluster  *api.Cluster
	user     *api.AuthInfo
}

func (f kubeconfigFile) isRead() bool { return len(f.names) > 0 }

func (w *wiring) readKubeconfig() (f kubeconfigFile) {
	paths, variable := w.paths()
	f.variable, f.config = variable, api.NewConfig()
	for _, path := range slices.Backward(paths) {
		f.names = slices.Insert(f.names, 0, shown(path))
		if f.writer = cmp.Or(w.root.writerOf(path), f.writer); !path.IsKnown() {
			f.unknown = path
		} else if !f.merge(w.root.eval.Path(path.Text())) {
			f.missing = shown(path)
		}
	}
	const clusterName = "config_context_cluster"
	context, _ := w.effective(configContext)
	cluster, _ := w.effective(clusterName)
	user, _ := w.effective("config_context_auth_info")
	for _, v := range []tfeval.Value{context, cluster} {
		if !v.IsKnown() && f.unknown.IsKnown() {
			f.unknown = v
		}
	}
	// Unless told otherwise, these put their context in the default file.
	for _, made := range w.root.made {
		prefix := map[string]string{"kind_cluster": "kind-", "k3d_cluster": "k3d-"}[made.Type()]
		if prefix != "" && f.isRead() && context.Text() == prefix+made.Config.Get("name").Text() {
			f.writer = made
		}
	}
	f.isPinned = !w.given(configContext).IsEmpty() || !w.given(clusterName).IsEmpty()
	f.context = cmp.Or(context.Text(), f.config.CurrentContext)
	entry := cmp.Or(f.config.Contexts[f.context], &api.Context{})
	f.cluster, f.user = f.config.Clusters[cmp.Or(cluster.Text(), entry.Cluster)], f.config.AuthInfos[cmp.Or(user.Text(), entry.AuthInfo)]
	return f
}

// merge puts a file over those that come after it.
func (f *kubeconfigFile) merge(path string) bool {
	text, err := files.ReadText(path)
	if err != nil {
		return false
	}
	config, err := clientcmd.Load(text)
	if err != nil {
		return false
	}
	maps.Copy(f.config.Clusters, config.Clusters)
	maps.Copy(f.config.AuthInfos, config.AuthInfos)
	maps.Copy(f.config.Contexts, config.Contexts)
	f.config.CurrentContext = cmp.Or(config.CurrentContext, f.config.CurrentContext)
	return true
}

// writerOf returns the resource that a path comes from, or that names the same file.
func (r *Root) writerOf(path tfeval.Value) *tfeval.Resource {
	for _, o := range path.Origins {
		if o.IsManaged() {
			return o.Resource
		}
	}
	writes := func(_ *tfeval.Module, b *tfconfig.Block) bool {
		return b.Type == "resource" && (b.Has("filename") || b.Has("kubeconfig_path") || b.Has("provisioner"))
	}
	for writer := range r.eval.Resources(writes) {
		name := cmp.Or(writer.Config.Get("filename").Text(), writer.Config.Get("kubeconfig_path").Text())
		if name != "" && r.eval.Path(name) == r.eval.Path(path.Text()) {
			return writer
		}
		for _, provisioner := range writer.Block.Nested("provisioner") {
			command := string(provisioner.Arguments["command"].Source)
			if strings.Contains(command, "kubeconfig") || strings.Contains(command, "get-credentials") {
				return writer
			}
		}
	}
	return nil
}
