package plan

import (
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// followMoves hands a claim to the source that has its lineage, when the file
// that made the claim is no longer where it was.
func (p *planner) followMoves() {
	byLineage := map[string]discover.Source{}
	for _, key := range slices.Sorted(maps.Keys(p.sources)) {
		if s := p.sources[key]; s.Source.Lineage != "" && s.Status == cluster.Complete {
			byLineage[s.Source.Lineage] = s
		}
	}
	for _, c := range p.contexts {
		for _, claim := range slices.Clone(c.mark.Claims) {
			s, ok := byLineage[claim.Lineage]
			if !ok || claim.Key == s.Source.Key || discover.IsPipe(claim.Key) || !p.Missing(claim.Key) {
				continue
			}
			c.dropClaim(claim.Key)
			claim.Key, claim.Dir, claim.Workspace = s.Source.Key, s.Dir, s.Workspace
			c.setClaim(claim)
		}
	}
}

// match gives each context its sightings, and returns the clusters that have
// no context yet. A cluster is known by its ID, else by its fingerprint, else,
// having been rebuilt, by its source and address.
func (p *planner) match(clusters []cluster.Cluster) (newcomers []cluster.Cluster) {
	byID, byPrint, byAddress := map[string][]*context{}, map[cluster.Fingerprint][]*context{}, map[string][]*context{}
	for _, c := range p.contexts {
		byID[c.mark.ID] = append(byID[c.mark.ID], c)
		for _, fp := range slices.Concat(c.mark.Fingerprints, c.mark.Superseded) {
			byPrint[fp] = append(byPrint[fp], c)
		}
		for _, claim := range c.claims() {
			byAddress[claim.Address] = append(byAddress[claim.Address], c)
		}
	}

	steps := []func(cluster.Sighting) []*context{
		func(s cluster.Sighting) []*context { return byID[s.ID()] },
		func(s cluster.Sighting) (found []*context) {
			for _, fp := range s.Fingerprints() {
				found = append(found, byPrint[fp]...)
			}
			return found
		},
		func(s cluster.Sighting) []*context {
			return slices.DeleteFunc(slices.Clone(byAddress[s.Address]), func(c *context) bool { return !c.rebuiltAs(s) })
		},
	}
	for _, step := range steps {
		clusters = slices.DeleteFunc(clusters, func(seen cluster.Cluster) bool {
			found := find(seen, step)
			for _, c := range found {
				c.sightings = slices.SortedFunc(slices.Values(slices.Concat(c.sightings, seen)), cluster.Compare)
			}
			return len(found) > 0
		})
	}
	return clusters
}

// find returns the contexts of one cluster: usually one, but users copy them.
func find(seen cluster.Cluster, step func(cluster.Sighting) []*context) (found []*context) {
	for _, s := range seen {
		for _, c := range step(s) {
			id := c.mark.Identity().ID()
			if id == "" {
				id = c.sightings.ID()
			}
			otherID := id != "" && seen.ID() != "" && id != seen.ID()
			if !otherID && !slices.Contains(found, c) && (len(found) == 0 || found[0].mark.ID == c.mark.ID) {
				found = append(found, c)
			}
		}
	}
	return found
}

// rebuiltAs reports whether s is c's cluster built again. An address is only a
// slot, which another cluster may fill, so the name must not have changed.
func (c *context) rebuiltAs(s cluster.Sighting) bool {
	claim, ok := c.claimBy(s.Source)
	moved := slices.ContainsFunc(c.sightings, func(other cluster.Sighting) bool { return other.Source.Key == s.Source.Key })
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return ok && claim.Address == s.Address && !moved &&
		agree(c.mark.Name, s.Name) && agree(c.mark.Region, s.Region) && (s.Name != "" || agree(c.mark.Label, s.Label))
}
