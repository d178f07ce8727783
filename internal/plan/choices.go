package plan

import (
	"cmp"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// chosen returns what the settings say of c's cluster, and apart from that of its variant.
func (p *planner) chosen(c *context) (general, variant settings.Choices) {
	s := c.sightings[0]
	s.Account, s.Name = cmp.Or(s.Account, c.mark.Account), cmp.Or(s.Name, c.mark.Name)
	if c.mark.Variant != "" {
		variant = p.Settings.Variant(s, c.mark.Variant)
	}
	return p.Settings.For(s, p.sources[c.described().Source.Key].Project), variant
}

// described returns the best sighting from Terraform, or else the cloud's.
func (c *context) described() cluster.Sighting {
	return c.sightings[max(slices.IndexFunc(c.sightings, func(s cluster.Sighting) bool { return s.Rank != cluster.Cloud }), 0)]
}

// options returns a context's login choices after this sync. Flags beat
// settings, except in what makes a variant one.
func (p *planner) options(c *context, s cluster.Sighting) platform.Options {
	o := c.mark.Options()
	general, variant := p.chosen(c)
	general.Apply(&o)
	described := c.described()
	p.Login(&o, s, c.isNew, p.sources[described.Source.Key].Makers[described.Address])
	variant.Apply(&o)
	return o.For(s.Platform)
}

// furnish sets what is the user's to change. A namespace in the settings is
// only for a context that has none.
func (p *planner) furnish(c *context, change *Change) {
	general, variant := p.chosen(c)
	entry := p.config.Contexts[c.name]
	namespace := cmp.Or(entry.Namespace, variant.Namespace, general.Namespace)
	if p.Namespace != nil {
		namespace = *p.Namespace
	}
	if entry.Namespace != namespace {
		entry.Namespace = namespace
		change.note(partNamespace)
	}
	proxy := cmp.Or(variant.Proxy, general.Proxy)
	if server, _ := p.entries(c.name); proxy != "" && p.clusters().owner(entry.Cluster) != "" && server.ProxyURL != proxy {
		server.ProxyURL = proxy
		change.note(partProxy)
	}
}

// variants returns the further contexts that the settings ask for, and that some synced ones lack.
func (p *planner) variants(synced []*context) (wanted []*newcomer) {
	type variant struct{ id, name string }
	have := map[variant]bool{}
	for _, c := range p.contexts {
		have[variant{c.mark.ID, c.mark.Variant}] = true
	}
	for _, c := range synced {
		agreeing := slices.DeleteFunc(slices.Clone(c.sightings), func(s cluster.Sighting) bool { return !overlap(s.Fingerprints(), c.mark.Fingerprints) })
		if c.mark.Variant != "" || c.mark.Stale() || len(agreeing) == 0 {
			continue
		}
		s := agreeing[0]
		for _, name := range p.Settings.Variants(s) {
			if have[variant{c.mark.ID, name}] {
				continue
			}
			have[variant{c.mark.ID, name}] = true
			n := &newcomer{context: &context{sightings: agreeing, mark: c.mark}, base: c.name + "-" + name}
			n.mark.Variant, n.mark.Claims = name, slices.Clone(c.mark.Claims)
			_, err := p.access(n.context, s)
			if _, own := p.chosen(n.context); err == nil && own.Name != "" {
				n.base, err = p.render(n.context, own.Name)
			}
			if err != nil {
				p.report(Skipped, n.base, s.Identity, s.Origin, err)
			} else {
				wanted = append(wanted, n)
			}
		}
	}
	return wanted
}
