package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// usualSources has the providers that HashiCorp does not publish, with those who do.
func usualSources() map[string][]string {
	return map[string][]string{
		"kubectl":       {"alekc/kubectl", "gavinbunney/kubectl"},
		"flux":          {"fluxcd/flux"},
		"argocd":        {"argoproj-labs/argocd"},
		"kustomization": {"kbst/kustomization"},
	}
}

func providerSource(w *wiring.Wiring) []Finding {
	if len(w.Faults()) > 0 {
		return nil
	}
	var all []Finding
	// As for init, a module counts even if it has no instance.
	for _, m := range w.Code.Modules() {
		if m != w.Code.Root || w.HasWholeCode() {
			all = append(all, impliedSources(w, m)...)
		}
	}
	return append(all, inEachProvider(w, otherFork)...)
}

// impliedSources reports each provider that a module uses, and for which init would look among HashiCorp's in vain.
func impliedSources(w *wiring.Wiring, m *tfconfig.Module) []Finding {
	uses := slices.Clone(m.Providers)
	for _, address := range m.Resources {
		uses = append(uses, m.Named[address])
	}
	var all []Finding
	isReported := map[string]bool{}
	for _, use := range uses {
		name := tfconfig.ProviderName(use)
		if lacksSource(m, name) && !isReported[name] {
			isReported[name] = true
			all = append(all, impliedSource(w, m, name, use))
		}
	}
	// An entry of required_providers is looked for even if nothing uses it.
	for _, name := range slices.Sorted(maps.Keys(m.Required)) {
		if lacksSource(m, name) && !isReported[name] {
			all = append(all, impliedSource(w, m, name, &tfconfig.Block{At: m.Required[name].At}))
		}
	}
	return all
}

func lacksSource(m *tfconfig.Module, name string) bool {
	providerType := m.TypeOf(name)
	implied := tfconfig.ImpliedSource(providerType)
	return usualSources()[providerType] != nil && cmp.Or(m.Required[name].Source, implied) == implied
}

func impliedSource(w *wiring.Wiring, m *tfconfig.Module, name string, use *tfconfig.Block) Finding {
	providerType := m.TypeOf(name)
	sources := namedSources(w, providerType)
	if len(sources) == 0 {
		sources = usualSources()[providerType]
	}
	f := Finding{
		Severity:  Error,
		at:        cmp.Or(m.Required[name].At, use.At),
		Subject:   name,
		Message:   fmt.Sprintf("Here %s means %s, which does not exist. Each module has to name the source itself.", name, tfconfig.ImpliedSource(providerType)),
		Terraform: "Failed to query available provider packages",
		Advice:    "Add " + problem.Choices(sources) + " to this module's required_providers.",
		Fix:       requirementBlock(name, sources[0]),
	}
	f.mend = func(x *patch) {
		if len(sources) > 1 || m.Required[name].Source != "" {
			x.leave("choose the provider's source: " + problem.Choices(sources))
		}
		x.requireSource(m, name, sources[0], use)
	}
	return f
}

// namedSources returns those that the root names for a type of provider or, if it names none, those that its modules do.
func namedSources(w *wiring.Wiring, providerType string) []string {
	var sources []string
	for _, m := range w.Code.Modules() {
		for _, required := range m.Required {
			exists := required.Source != tfconfig.ImpliedSource(providerType) || usualSources()[providerType] == nil
			if required.Type == providerType && required.Source != "" && exists {
				sources = append(sources, required.Source)
			}
		}
		if m == w.Code.Root && len(sources) > 0 {
			break
		}
	}
	slices.Sort(sources)
	return slices.Compact(sources)
}

// configuredFork returns, for a provider that has no block, one of the same type from another source that has. Otherwise it returns nil.
func configuredFork(p *wiring.Provider) *wiring.Provider {
	for _, other := range p.Wiring.Providers {
		if p.Block == nil && other.Block != nil && p.IsForkOf(other.Provider) {
			return other
		}
	}
	return nil
}

func otherFork(p *wiring.Provider) []Finding {
	configured := configuredFork(p)
	if configured == nil || len(p.Users) == 0 {
		return nil
	}
	user := p.Users[0]
	name := tfconfig.ProviderName(user.Block)
	wanted := cmp.Or(configured.Source, tfconfig.ImpliedSource(p.Type))
	f := Finding{
		Severity: Warning,
		Subject:  name,
		Message: fmt.Sprintf("%s asks for %s, and the block of %s is for %s. To Terraform these are two providers, so the first is left unconfigured.",
			cmp.Or(user.Module.Address, "The root"), p.Source, configured.Address, wanted),
		Terraform: "no error; the apply succeeds, into whichever cluster is current",
		Advice:    "Use one source in both. If objects exist, run terraform state replace-provider, and check which cluster they are in.",
		Fix:       requirementBlock(name, wanted),
		Manual:    "choose one of the two sources; the objects may be in another cluster than the block's",
	}
	if user.Module.IsRoot() || user.Module.Parent.IsRoot() && tfconfig.IsLocalSource(user.Module.Call.Literal("source")) {
		f.at = user.Module.Code.Required[name].At
	}
	if !p.IsUsed() {
		f.Severity = Note
	}
	return []Finding{f}
}
