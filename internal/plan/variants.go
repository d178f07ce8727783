package plan

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// variantKey names one context of a cluster. The primary one has no variant.
type variantKey struct {
	id      string
	variant string
}

// missingVariants returns the further contexts that are asked for, and
// that the clusters of some synced contexts lack.
func (p *planner) missingVariants(synced []*context) []*newContext {
	exists := map[variantKey]bool{}
	for _, c := range p.ours {
		exists[variantKey{id: c.mark.ID, variant: c.mark.Variant}] = true
	}
	var missing []*newContext
	for _, primary := range synced {
		sightings := primary.agreeingSightings()
		if primary.mark.Variant != "" || primary.mark.Stale() || len(sightings) == 0 {
			continue
		}
		best := sightings[0]
		for _, variant := range p.wantedVariants(best) {
			key := variantKey{id: primary.mark.ID, variant: variant}
			if exists[key] {
				continue
			}
			exists[key] = true
			n, err := p.prepareVariant(primary, variant, sightings)
			if err != nil {
				p.report(Skipped, n.baseName, best.Identity, best.Origin, err)
				continue
			}
			missing = append(missing, n)
		}
	}
	return missing
}

// agreeingSightings returns those that have one of the context's fingerprints.
func (c *context) agreeingSightings() cluster.Cluster {
	return slices.DeleteFunc(slices.Clone(c.sightings), func(s cluster.Sighting) bool {
		return !overlap(s.Fingerprints(), c.mark.Fingerprints)
	})
}

// prepareVariant starts a variant as a copy of the primary context. It returns
// the variant even with an error, for the report.
func (p *planner) prepareVariant(primary *context, variant string, sightings cluster.Cluster) (*newContext, error) {
	c := &context{sightings: sightings, mark: primary.mark, inheritedEnv: p.variablesOf(primary.name)}
	c.mark.Variant = variant
	c.mark.Claims = slices.Clone(primary.mark.Claims)
	n := &newContext{context: c, baseName: primary.name + "-" + variant}

	if _, err := p.accessFor(c, sightings[0]); err != nil {
		return n, err
	}
	template := p.variantChoices(c).Name
	if template == "" {
		return n, nil
	}
	var err error
	n.baseName, err = p.renderName(c, template)
	return n, err
}
