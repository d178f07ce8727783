package wiring

import (
	"path"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// checkPublisher returns a gap if the provider only has the same name as the one that its row describes.
func (p *Provider) checkPublisher() tfeval.Gap {
	if len(p.Spec.Publishers) == 0 {
		return tfeval.Gap{}
	}
	// A module may name the source of a provider that the root says nothing of.
	modules := []*tfeval.Module{p.Module}
	for _, user := range p.Users {
		if !slices.Contains(modules, user.Module) {
			modules = append(modules, user.Module)
		}
	}
	for _, m := range modules {
		name := m.Code.NameOf(p.Type)
		if m == p.Module {
			name = p.Name
		}
		source := m.Code.Required[name].Source
		publisher := path.Base(path.Dir(source))
		// HashiCorp has none of these, which is for the rule provider-source to say.
		if source != "" && source != tfconfig.ImpliedSource(p.Type) && !slices.Contains(p.Spec.Publishers, publisher) {
			return tfeval.Gap{Reference: source, Reason: "is not " + p.Spec.Publishers[0] + "/" + p.Type + ", and may have other settings"}
		}
	}
	return tfeval.Gap{}
}
