package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func noProviderConfig(p *wiring.Provider) []Finding {
	isUnconfigured := p.Target.Kind == wiring.Unconfigured
	isEmptyHere := isUnconfigured && !p.Kubeconfig.IsRead()
	if len(p.Users) == 0 || !namesNoCluster(p) && !isEmptyHere || switchedOffCluster(p) != "" {
		return nil
	}
	w := p.Wiring
	clusters := slices.DeleteFunc(slices.Clone(w.ClusterResources), func(r *tfeval.Resource) bool { return !r.Certain })
	aliased := firstAliased(p)
	hasOnlyAliased := p.Block == nil && aliased != nil

	f := Finding{
		Severity:  Error,
		Message:   fmt.Sprintf("Nothing in the code configures %s, which is used by %s.", p.Address, problem.All(userAddresses(p))),
		Terraform: cmp.Or(p.Spec.NoSettingsError, p.Spec.NoHostError),
		Advice:    "Configure it in the root.",
	}
	// The root shows that it means to configure the provider by having a cluster, or an aliased provider.
	wasForgotten := hasOnlyAliased || len(clusters) > 0 && isUnconfigured
	if !wasForgotten || !namesNoCluster(p) || looksReusable(p) {
		f.Severity = Note
		f.Message += " That is sound in a reusable module, in a pod, or where Terragrunt or variables configure it."
	}
	if !hasOnlyAliased {
		f.Message += whatTheEnvironmentDoes(p)
		f.Fix = rewire(p, likeliestCluster(w, p.Users[0], clusters))
		f.mend = func(x *patch) { x.configure(p) }
		return []Finding{f}
	}

	// Each call or resource has to be told which provider to use.
	var all []Finding
	for _, user := range p.Users {
		if user.Certain || f.Severity == Note {
			f.at = wiring.PlaceInRoot(user)
			f.Message = fmt.Sprintf("%s uses the default %s provider, and only aliased ones are configured.", user.Address, p.Type) + whatTheEnvironmentDoes(p)
			f.mend = func(x *patch) { x.nameProvider(p, user) }
			f.Advice, f.Fix = nameProvider(user, aliased)
			all = append(all, f)
		}
	}
	return all
}

// whatTheEnvironmentDoes returns a sentence on why this machine's own cluster is no help, after a space, or "".
func whatTheEnvironmentDoes(p *wiring.Provider) string {
	env := p.Wiring.Stack.Environment()
	switch {
	case p.Target.Kind != wiring.Unconfigured:
		return ""
	case env.Get("KUBERNETES_SERVICE_HOST") != "" && p.Spec.NoSettingsError == "":
		return " This is a pod, so the provider would act on the pod's own cluster, as its service account."
	case env.Get("KUBECONFIG") != "":
		return " KUBECONFIG is set, and the provider ignores it."
	default:
		return ""
	}
}

// namesNoCluster reports whether the code has no word of where to go, not even one that a variable could fill.
func namesNoCluster(p *wiring.Provider) bool {
	if p.Obstacle != (tfeval.Gap{}) {
		return false
	}
	code := codeOf(p)
	if !code.settings.isEditable() || p.Block.Has("dynamic") || p.Spec.HasDefaultKubeconfig() {
		return false
	}
	return !slices.ContainsFunc([]wiring.Setting{wiring.Host, wiring.KubeconfigPath, wiring.KubeconfigPaths, wiring.KubeconfigText}, code.has)
}

// firstAliased returns the root's first aliased provider of p's type, or nil.
func firstAliased(p *wiring.Provider) *wiring.Provider {
	for _, other := range p.Wiring.Providers {
		if other.Type == p.Type && other.Alias != "" && other.Module.IsRoot() {
			return other
		}
	}
	return nil
}

// looksReusable reports whether the root looks like a module for others to call. It
// does if it expects aliases, or has a variable with no value and nothing that a root has.
func looksReusable(p *wiring.Provider) bool {
	w := p.Wiring
	code := w.Root.Code
	if code.Required[p.Name].HasAliases {
		return true
	}
	return w.Root.LacksInput() && len(code.Providers) == 0 && code.Backend == nil && w.State == nil
}

// nameProvider returns how to give a resource, or the module that it is in, an aliased provider.
func nameProvider(user *tfeval.Resource, aliased *wiring.Provider) (advice, fix string) {
	const takeFirst = "Name the provider of its cluster; this takes the first."
	if user.Module.IsRoot() {
		return takeFirst, blockWith(user.Block, "provider = "+aliased.LocalName())
	}
	w := aliased.Wiring
	top := user.Module.Top()
	_, made := clusterModuleOf(w, user)
	if made == nil {
		return takeFirst, callPassing(top, aliased.Type, aliased.LocalName())
	}
	return "Pass the module the provider of its cluster.", supplyProvider(w, top, w.ClusterOf(made), aliased.Type)
}
