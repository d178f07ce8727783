package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func generatedKubeconfig(p *wiring.Provider) []Finding {
	if !p.Effective(wiring.Host).IsEmpty() {
		return nil
	}
	i := slices.IndexFunc(p.Kubeconfig.Writers, func(r *tfeval.Resource) bool { return writesKubeconfigOf(p, r) })
	if i < 0 {
		return nil
	}
	writer := p.Kubeconfig.Writers[i]
	f := Finding{
		Severity: Warning,
		at:       placeOf(p, wiring.KubeconfigPath),
		Message: fmt.Sprintf("%s reads a kubeconfig that %s writes in this same root. A plan in a fresh checkout does not have it, though the objects are in state.",
			p.Address, writer.Address),
		Terraform: p.Spec.NoHostError + "; or 'config_path' refers to an invalid path",
		Advice:    "Take the host and the credentials from the cluster itself.",
	}

	r, path := attributeBehind(writer.Config.Get("content"))
	isWholeFile := slices.Contains([]string{"kube_config_raw", "kube_admin_config_raw", "kube_config.raw_config"}, path)
	if !isWholeFile || writer.Config.Get("content").Origins[0].Via != "" {
		f.Fix = withoutKubeconfig(p)
		f.Manual = "choose the cluster and the login that the file stands for"
		return []Finding{f}
	}
	c := p.Wiring.ClusterOf(r)
	isAdmin := path == "kube_admin_config_raw"
	fresh, obstacle := connectingSettings(p, c)
	if isAdmin {
		fresh, obstacle = adminSettings(p, r)
	}
	if !isOnlyCluster(p.Wiring, r) && writer.Config.Get("content").IsFromVariable || strings.Contains(addressInRoot(r), `["`) {
		obstacle = "its cluster may differ between environments, so take the settings from the resource by hand"
	}
	f.offer(p, obstacle, replaceConnection(fresh))
	return []Finding{f}
}

// adminSettings returns those that an AKS cluster's admin kubeconfig has.
func adminSettings(p *wiring.Provider, r *tfeval.Resource) (settings *node, obstacle string) {
	if !r.Module.IsRoot() || !p.Module.IsRoot() {
		return nil, "the block cannot refer to the cluster's kube_admin_config, so pass that to it"
	}
	config := r.Address + ".kube_admin_config[0]."
	settings = &node{}
	settings.set("host", config+"host")
	for _, name := range []string{"cluster_ca_certificate", "client_certificate", "client_key"} {
		settings.set(name, "base64decode("+config+name+")")
	}
	return settings, ""
}

// writesKubeconfigOf reports whether a resource is sure to write the very file that a provider reads.
// A cluster on this machine, such as kind's, does not count: where there is no file, there is no cluster either.
func writesKubeconfigOf(p *wiring.Provider, r *tfeval.Resource) bool {
	if r.Block.Has("filename") {
		return true
	}
	for _, run := range localExecsOf(r) {
		readsOwnFile := slices.ContainsFunc(p.Kubeconfig.Paths, func(path string) bool { return strings.HasSuffix(path, "/.kube/config") })
		isNamed := func(path string) bool { return strings.Contains(run.command, strings.TrimPrefix(path, "./")) }
		if run.script.WritesDefault && readsOwnFile || run.script.Fetches && slices.ContainsFunc(p.Kubeconfig.Paths, isNamed) {
			return true
		}
	}
	return false
}
