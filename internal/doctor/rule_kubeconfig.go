package doctor

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func followsCurrentContext(p *wiring.Provider) []Finding {
	k := p.Kubeconfig
	hasContext := k.IsPinned || p.VariableFor(wiring.KubeconfigContext) != ""
	// A path that may turn out to be null may mean that no file is read.
	if !kubeconfigChoosesCluster(p) || k.Gap.Optional || configuredFork(p) != nil {
		return nil
	}
	if hasContext {
		return unpinnedUser(p)
	}
	today := ""
	if k.Context != "" {
		today = fmt.Sprintf(", today %q", k.Context)
	}
	f := Finding{
		Severity:  Warning,
		Message:   fmt.Sprintf("%s goes to whichever context is current in %s%s.", p.Address, k.Paths[0], today),
		Terraform: "no error; the apply succeeds, and the objects are missing from the cluster that you look at",
		Advice:    "Pin the context that you mean.",
		Fix: edit(p, func(code providerCode) bool {
			pinContext(p, code, contextMeantFor(p))
			return true
		}),
		mend: func(x *patch) { x.pinChosenContext(p, contextMeantFor(p)) },
	}
	if p.Mode.Route == wiring.ByCurrentContext {
		f.Advice = fmt.Sprintf("With %s no context can be pinned. Forward a port instead, or run Terraform under kubectl tfctx exec.", p.Mode.Name)
		f.Fix = ""
		f.mend = nil
		f.Manual = "choose another way to reach Argo CD"
	}
	return []Finding{f}
}

// unpinnedUser is for a provider that names an entry for its cluster, and leaves its user to the current context.
func unpinnedUser(p *wiring.Provider) []Finding {
	namesUser := !p.Effective(wiring.KubeconfigContext).IsEmpty() || !p.Effective(wiring.KubeconfigUser).IsEmpty()
	if namesUser || !p.Given(wiring.KubeconfigCluster).IsSet() || len(p.Credentials()) > 0 {
		return nil
	}
	var contexts []string
	for name, entry := range p.Kubeconfig.Config.Contexts {
		if entry.Cluster == p.Given(wiring.KubeconfigCluster).Text() {
			contexts = append(contexts, name)
		}
	}
	meant := ""
	if len(contexts) == 1 {
		meant = contexts[0]
	}
	return []Finding{{
		Severity: Warning,
		at:       placeOf(p, wiring.KubeconfigCluster),
		Message: fmt.Sprintf("%s names its cluster, and takes its user from whichever context is current in %s. "+
			"After a switch, another cluster's login is sent here.", p.Address, p.Kubeconfig.Paths[0]),
		Terraform: unauthorized,
		Advice:    "Pin the context that you mean.",
		Fix: edit(p, func(code providerCode) bool {
			pinContext(p, code, meant)
			return true
		}),
		mend: func(x *patch) {
			x.pinChosenContext(p, meant)
			chosen := p.Kubeconfig.Config.Contexts[x.context]
			if chosen != nil && p.Kubeconfig.Cluster != nil && !slices.Contains(contexts, x.context) {
				x.leave("the context " + x.context + " is for another cluster than the one that the block names")
			}
		},
	}}
}

// pinChosenContext pins the context that the user has chosen, if the provider's own kubeconfig has it.
func (x *patch) pinChosenContext(p *wiring.Provider, suggestion string) {
	name := x.chosenContext(p.Module, suggestion)
	k := p.Kubeconfig
	if k.IsKnown() && k.Config.Contexts[name] == nil {
		x.leave("the provider reads " + k.Paths[0] + ", which has no context " + name)
	}
	x.changeProvider(p, func(code providerCode) bool {
		// A file that a variable names is this machine's, and stays out of the code.
		if k.Variable == "" {
			pinContext(p, code, name)
		}
		code.set(wiring.KubeconfigContext, quote(name))
		return true
	})
}

// contextMeantFor returns the context of the one cluster that the code makes or
// reads for a provider, or "". Which context is current today is no evidence.
func contextMeantFor(p *wiring.Provider) string {
	w := p.Wiring
	var names []string
	isAsked := map[*tfeval.Module]bool{}
	for _, user := range p.Users {
		if !isAsked[user.Module] {
			isAsked[user.Module] = true
			names = append(names, w.ContextFor(likeliestCluster(w, user, w.ClusterResources), p.Kubeconfig))
		}
	}
	if len(slices.Compact(names)) != 1 {
		return ""
	}
	return names[0]
}

// kubeconfigChoosesCluster reports whether the cluster comes from a kubeconfig that the stack does not write.
func kubeconfigChoosesCluster(p *wiring.Provider) bool {
	return p.Effective(wiring.Host).IsEmpty() && p.Kubeconfig.IsRead() && p.Kubeconfig.Writer == nil
}

// pinContext sets the context, and also the file if the block leaves that to the environment.
func pinContext(p *wiring.Provider, code providerCode, name string) {
	namesFile := code.has(wiring.KubeconfigPath) || code.has(wiring.KubeconfigPaths)
	needsFile := p.Kubeconfig.Variable != "" || !namesFile
	if needsFile && p.Spec.Has(wiring.KubeconfigPath) {
		code.set(wiring.KubeconfigPath, quote(p.Kubeconfig.Paths[0]))
	}
	code.set(wiring.KubeconfigContext, quote(cmp.Or(name, "NAME")))
}

func missingKubeconfig(p *wiring.Provider) []Finding {
	k := p.Kubeconfig
	if !k.IsRead() || k.Writer != nil || !k.IsKnown() {
		return nil
	}
	if k.Unreadable != "" {
		return unreadableKubeconfig(p)
	}
	pinned := p.Given(wiring.KubeconfigContext)
	if pinned.Text() == "" || k.Config.Contexts[pinned.Text()] != nil {
		return nil
	}
	f := Finding{
		Severity:  Warning,
		at:        placeOf(p, wiring.KubeconfigContext),
		Message:   fmt.Sprintf("%s has no context %q.", k.Paths[0], wiring.Printable(pinned)),
		Terraform: fmt.Sprintf("context %q does not exist", wiring.Printable(pinned)),
		Advice:    "Write it with sync, or do without a kubeconfig.",
		Fix:       withoutKubeconfig(p),
	}
	if near := k.ContextNames.Nearest(pinned.Text()); len(near) > 0 {
		f.Message += " It has " + problem.All(near) + "."
	}
	return []Finding{f}
}

func unreadableKubeconfig(p *wiring.Provider) []Finding {
	// A provider with a host of its own does without a default file that is not there.
	if p.Spec.HasDefaultKubeconfig() && !kubeconfigChoosesCluster(p) {
		return nil
	}
	f := Finding{
		Severity:  Warning,
		at:        placeOf(p, wiring.KubeconfigPath),
		Message:   fmt.Sprintf("%s reads %s, which cannot be read here, and which this root does not write.", p.Address, p.Kubeconfig.Unreadable),
		Terraform: "Invalid attribute in provider configuration: 'config_path' refers to an invalid path",
		Advice:    "Write the file with sync, or do without one.",
		Fix:       withoutKubeconfig(p),
	}
	// The others have other words for it.
	if len(p.Spec.Publishers) > 0 {
		f.Terraform = ""
	}
	return []Finding{f}
}

// withoutKubeconfig returns the provider's block with the settings of the cluster that it is probably for.
func withoutKubeconfig(p *wiring.Provider) string {
	if len(p.Users) == 0 {
		return rewire(p, wiring.Cluster{})
	}
	return rewire(p, likeliestCluster(p.Wiring, p.Users[0], p.Wiring.ClusterResources))
}
