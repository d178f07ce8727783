package plan

import (
	"cmp"

	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// sourceOf returns the source whose directory and project describe a context.
func (p *planner) sourceOf(c *context) source.Source {
	return p.sources[c.terraformSighting().Source.Key]
}

// ruleSubject returns the cluster as the rules of the settings see it.
func (c *context) ruleSubject() cluster.Sighting {
	s := c.sightings[0]
	s.Account = cmp.Or(s.Account, c.mark.Account)
	s.Name = cmp.Or(s.Name, c.mark.Name)
	return s
}

// clusterChoices returns what the settings say of every context of a cluster.
func (p *planner) clusterChoices(c *context) settings.Choices {
	return p.Settings.For(c.ruleSubject(), p.sourceOf(c).Project)
}

// variantChoices returns what the settings say of a variant alone.
func (p *planner) variantChoices(c *context) settings.Choices {
	if c.mark.Variant == "" {
		return settings.Choices{}
	}
	return p.Settings.Variant(c.ruleSubject(), c.mark.Variant)
}

// loginOptions returns a context's login choices after this sync. From the
// weakest, they come from its mark, the settings, the flags, and the flags or
// the rule that make it a variant.
func (p *planner) loginOptions(c *context, s cluster.Sighting) platform.Options {
	options := c.mark.Options()
	p.clusterChoices(c).Apply(&options)
	copyChoices(&options, c.mark.Options(), c.mark.VariantFlags)
	options = p.ChooseLogin(LoginQuestion{
		Options:      options,
		Sighting:     s,
		IsNew:        c.isNew,
		IgnoresFlags: !p.takesFlags(c),
		Creator:      p.sourceOf(c).CreatorLogins[c.terraformSighting().Address],
		SearchDir:    p.sourceOf(c).Search.Dir,
	})
	if !p.isNamedVariant(c) {
		copyChoices(&options, c.mark.Options(), c.mark.VariantFlags)
	}
	p.variantChoices(c).Apply(&options)
	return options.For(s.Platform)
}

// applyNamespaceAndProxy sets the two parts that the user may also change by
// hand. A namespace in the settings is only for a context that has none.
func (p *planner) applyNamespaceAndProxy(c *context, change *Change) {
	general := p.clusterChoices(c)
	variant := p.variantChoices(c)
	entry := p.config.Contexts[c.name]

	namespace := cmp.Or(entry.Namespace, variant.Namespace, general.Namespace)
	if p.Namespace != nil && p.takesFlags(c) {
		namespace = *p.Namespace
	}
	if entry.Namespace != namespace {
		entry.Namespace = namespace
		change.addPart(partNamespace)
	}

	proxy := cmp.Or(variant.Proxy, general.Proxy)
	if proxy == "" || p.hasVia(c) || p.clusters.markedID(entry.Cluster) == "" {
		return
	}
	if clusterEntry := p.config.Clusters[entry.Cluster]; clusterEntry.ProxyURL != proxy {
		clusterEntry.ProxyURL = proxy
		change.addPart(partProxy)
	}
}
