package plan

import (
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// followMoves hands each claim to the source that now stands for the state which made it.
func (p *planner) followMoves() {
	byLineage := map[string][]source.Source{}
	for _, key := range slices.Sorted(maps.Keys(p.sources)) {
		s := p.sources[key]
		if s.Source.Lineage != "" && s.Status == cluster.Complete {
			byLineage[s.Source.Lineage] = append(byLineage[s.Source.Lineage], s)
		}
	}
	for _, c := range p.ours {
		for _, claim := range slices.Clone(c.mark.Claims) {
			followed := p.follow(c, claim, byLineage[claim.Lineage])
			if followed.Key != claim.Key {
				c.dropClaim(claim.Key)
				c.setClaim(followed)
			}
		}
		c.mark.Gone = p.follow(c, c.mark.Gone, byLineage[c.mark.Gone.Lineage])
	}
}

// follow returns a claim as one of some states of its lineage makes it now, or else unchanged.
func (p *planner) follow(c *context, claim mark.Claim, states []source.Source) mark.Claim {
	if _, wasRead := p.sources[claim.Key]; wasRead || source.IsPipe(claim.Key) {
		return claim
	}
	candidates := slices.DeleteFunc(slices.Clone(states), func(s source.Source) bool { return !p.mayStandFor(c, claim, s) })
	// The halves of a split state share a lineage. Only the one that has the cluster is sure to be the claim's.
	hasAddress := func(sighted cluster.Sighting) bool { return sighted.Address == claim.Address }
	i := slices.IndexFunc(candidates, func(s source.Source) bool {
		return c.isIn(s) || slices.ContainsFunc(s.Sightings, hasAddress)
	})
	if i < 0 && len(candidates) == 1 && !p.wasKnown[candidates[0].Key()] {
		i = 0
	}
	if i < 0 {
		return claim
	}
	claim.Key = candidates[i].Key()
	claim.Dir = candidates[i].Dir
	claim.Workspace = candidates[i].Workspace
	claim.Env = candidates[i].Env
	return claim
}

// mayStandFor reports whether a state of a claim's lineage may be the one that made it.
func (p *planner) mayStandFor(c *context, claim mark.Claim, s source.Source) bool {
	// A state with a lower serial is an old copy, and not the state itself.
	if s.Source.Serial < p.History.Serial(claim) && !p.Force {
		return false
	}
	// The first release stored a key without its S3 endpoint. Two endpoints may have one key and
	// even one lineage, so the state must also be read through the claim's directory, or have the cluster.
	hasShortKey := claim.Key == s.ShortKey && (claim.Dir == s.Dir || c.isIn(s))
	return hasShortKey || p.IsMissingFile(claim.Key)
}

// isIn reports whether a source has the context's cluster.
func (c *context) isIn(s source.Source) bool {
	return slices.ContainsFunc(s.Sightings, func(sighted cluster.Sighting) bool {
		return sighted.ID() == c.mark.ID || overlap(sighted.Fingerprints(), c.mark.Fingerprints)
	})
}
