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
	f.offerClusterOfFile(p, writer.Config.Get("content"))
	return []Finding{f}
}

// offerClusterOfFile connects the provider to the cluster whose kubeconfig is a file's whole content.
func (f *Finding) offerClusterOfFile(p *wiring.Provider, content tfeval.Value) {
	r, path := attributeBehind(content)
	isKubeconfig := slices.Contains([]string{"kube_config_raw", "kube_admin_config_raw", "kube_config.raw_config"}, path)
	if !isKubeconfig || content.Origins[0].Via != "" {
		f.Fix = withoutKubeconfig(p)
		f.Manual = "choose the cluster and the login that the file stands for"
		return
	}
	fresh, obstacle := connectingSettings(p, p.Wiring.ClusterOf(r))
	if path == "kube_admin_config_raw" {
		fresh, obstacle = adminSettings(p, r)
	}
	isChosenByVariable := content.IsFromVariable && !isOnlyCluster(p.Wiring, r)
	isChosenByKey := strings.Contains(addressInRoot(r), `["`)
	if isChosenByVariable || isChosenByKey {
		obstacle = "its cluster may differ between environments, so take the settings from the resource by hand"
	}
	f.offer(p, obstacle, replaceConnection(fresh))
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
	return slices.ContainsFunc(p.Kubeconfig.Paths, func(path string) bool { return p.Wiring.IsWrittenByProvisioner(r, path) })
}
