package plan

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// lookup returns the contexts that a sighting may be of, by one kind of evidence.
type lookup func(cluster.Sighting) []*context

// match gives each context its sightings, and notes the clusters that have no
// context yet. Every cluster is tried by the strongest evidence before any is
// tried by a weaker one.
func (p *planner) match(clusters []cluster.Cluster) {
	for _, find := range []lookup{p.byID(), p.byFingerprint(), p.byResourceAddress()} {
		var unmatched []cluster.Cluster
		for _, sighted := range clusters {
			found := contextsOf(sighted, find)
			if len(found) == 0 {
				unmatched = append(unmatched, sighted)
			}
			for _, c := range found {
				c.sightings = slices.Concat(c.sightings, sighted)
				slices.SortFunc(c.sightings, cluster.Compare)
			}
		}
		clusters = unmatched
	}

	p.newClusters = clusters
	for _, s := range slices.Concat(clusters...) {
		p.hasNewClusters[s.Source.Key] = true
	}
}

func (p *planner) byID() lookup {
	found := map[string][]*context{}
	for _, c := range p.ours {
		found[c.mark.ID] = append(found[c.mark.ID], c)
	}
	return func(s cluster.Sighting) []*context { return found[s.ID()] }
}

// byFingerprint knows earlier fingerprints too, so that an old state is seen for what it is.
func (p *planner) byFingerprint() lookup {
	found := map[cluster.Fingerprint][]*context{}
	for _, c := range p.ours {
		for _, fp := range slices.Concat(c.mark.Fingerprints, c.mark.Superseded) {
			found[fp] = append(found[fp], c)
		}
	}
	return func(s cluster.Sighting) []*context {
		var all []*context
		for _, fp := range s.Fingerprints() {
			all = append(all, found[fp]...)
		}
		return all
	}
}

// byResourceAddress follows a cluster that has no cloud address through a rebuild.
func (p *planner) byResourceAddress() lookup {
	found := map[string][]*context{}
	for _, c := range p.ours {
		for _, claim := range c.allClaims() {
			found[claim.Address] = append(found[claim.Address], c)
		}
	}
	return func(s cluster.Sighting) []*context {
		var rebuilt []*context
		for _, c := range found[s.Address] {
			if c.isRebuiltAs(s) {
				rebuilt = append(rebuilt, c)
			}
		}
		return rebuilt
	}
}

// contextsOf returns the contexts of one cluster. There is usually one, but a
// cluster may have variants, and users copy contexts.
func contextsOf(sighted cluster.Cluster, find lookup) []*context {
	var found []*context
	for _, s := range sighted {
		for _, c := range find(s) {
			if same.ID(c.cloudID(), sighted.ID()) == same.No || slices.Contains(found, c) {
				continue
			}
			if len(found) == 0 || found[0].mark.ID == c.mark.ID {
				found = append(found, c)
			}
		}
	}
	return found
}

// cloudID returns the cloud address that the mark or a sighting has, or "".
func (c *context) cloudID() string {
	if id := c.mark.Identity().ID(); id != "" {
		return id
	}
	return c.sightings.ID()
}

// isRebuiltAs reports whether a sighting is of this context's cluster, built
// again. Another cluster may take over a resource address, so the name and the
// region must not have changed.
func (c *context) isRebuiltAs(s cluster.Sighting) bool {
	claim, hasClaim := c.claimBy(s.Source)
	if !hasClaim || claim.Address != s.Address {
		return false
	}
	// If the source still has the cluster, the cluster has moved to another address.
	if _, stillThere := c.sightingFrom(s.Source.Key); stillThere {
		return false
	}
	if s.Name == "" && hasChanged(c.mark.Label, s.Label) {
		return false
	}
	return !hasChanged(c.mark.Name, s.Name) && !hasChanged(c.mark.Region, s.Region)
}

// hasChanged reports whether two values are both known, and differ.
func hasChanged(before, now string) bool { return before != "" && now != "" && before != now }
