package plan

import (
	"cmp"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

const (
	// ownerRank is the rank of a state that manages the cluster.
	ownerRank = mark.Rank(cluster.Managed)
	cloudRank = mark.Rank(cluster.Cloud)
)

// claimOf returns the claim that an observation makes.
func (p *planner) claimOf(o cluster.Origin) mark.Claim {
	from := p.sources[o.Source.Key]
	return mark.Claim{
		Key:       o.Source.Key,
		Dir:       from.Dir,
		Workspace: from.Workspace,
		Env:       from.Env,
		Lineage:   o.Source.Lineage,
		Address:   o.Address,
		Rank:      mark.Rank(o.Rank),
	}
}

// allClaims returns the context's claims, and the one whose end made it stale.
func (c *context) allClaims() []mark.Claim {
	return slices.Concat(c.mark.Claims, []mark.Claim{c.mark.Gone})
}

func findClaim(claims []mark.Claim, key string) (mark.Claim, bool) {
	for _, claim := range claims {
		if claim.Key == key {
			return claim, true
		}
	}
	return mark.Claim{}, false
}

// claimBy returns the claim that entitles a source to change the context. The
// source whose cluster was destroyed keeps the right to bring it back.
func (c *context) claimBy(from cluster.Source) (mark.Claim, bool) {
	if from.Key == source.Stdin {
		return mark.Claim{}, false
	}
	for _, claim := range c.allClaims() {
		// A state that is piped in is the state of its lineage, wherever that is kept.
		isPipedCopy := source.IsPipe(from.Key) && claim.Lineage == from.Lineage
		if claim.Key == from.Key || isPipedCopy {
			return claim, true
		}
	}
	return mark.Claim{}, false
}

// isOfOtherLineage reports whether the place of a claim now holds another state
// altogether, and no cloud address shows that its cluster is the context's.
func (c *context) isOfOtherLineage(claim mark.Claim, s cluster.Sighting) bool {
	return hasChanged(claim.Lineage, s.Source.Lineage) && s.ID() != c.mark.ID
}

// bestOtherRank returns the highest rank at which any other source claims the
// context. The owner's or the cloud's word that the cluster is gone counts as a claim.
func (c *context) bestOtherRank(key string) cluster.Rank {
	claims := c.mark.Claims
	if c.mark.Gone.Rank >= ownerRank {
		claims = c.allClaims()
	}
	var best mark.Rank
	for _, claim := range claims {
		if claim.Key != key || key == source.Stdin {
			best = max(best, claim.Rank)
		}
	}
	return cluster.Rank(best)
}

func (c *context) dropClaim(key string) {
	c.mark.Claims = slices.DeleteFunc(slices.Clone(c.mark.Claims), func(claim mark.Claim) bool { return claim.Key == key })
}

// setClaim adds a claim, in place of any earlier one of the same source.
func (c *context) setClaim(claim mark.Claim) {
	old, hadClaim := findClaim(c.mark.Claims, claim.Key)
	if hadClaim && claim.Key == source.Stdin && old.Rank >= claim.Rank {
		return
	}
	// Syncing a state by its file keeps what was learned by syncing its directory.
	if hadClaim && claim.Workspace == "" && old.Workspace != "" {
		claim.Dir = old.Dir
		claim.Workspace = old.Workspace
		claim.Env = old.Env
		claim.Recipe.Reading = old.Recipe.Reading
	}
	c.mark.Claims = slices.DeleteFunc(slices.Clone(c.mark.Claims), func(other mark.Claim) bool {
		return other.Key == claim.Key || isMigration(other, claim)
	})
	c.mark.Claims = append(c.mark.Claims, claim)
	slices.SortFunc(c.mark.Claims, func(a, b mark.Claim) int { return cmp.Compare(a.Key, b.Key) })
}

// isMigration reports whether a directory now manages the cluster from another
// state. Terraform leaves the old state behind, and gives the new one another lineage.
func isMigration(old, now mark.Claim) bool {
	return now.Rank == ownerRank && now.Workspace != "" && old.Dir == now.Dir && old.Workspace == now.Workspace && old.Env == now.Env
}

// withdrawClaims ends the claims that their sources no longer make, and lowers
// those that they now make at a lower rank. It comes before any sighting is
// weighed against the claims.
func (p *planner) withdrawClaims(c *context) {
	if cloudKey := p.absentFrom[c.mark.ID]; cloudKey != "" {
		earlier, _ := findClaim(c.allClaims(), cloudKey)
		p.endClaim(c, mark.Claim{Key: cloudKey, Address: c.mark.Name, Rank: cloudRank, Recipe: earlier.Recipe})
	}
	for _, claim := range c.mark.Claims {
		s, sighted := c.sightingFrom(claim.Key)
		if !sighted {
			p.withdrawUnsighted(c, claim)
		} else if mark.Rank(s.Rank) < claim.Rank {
			claim.Rank = mark.Rank(s.Rank)
			c.setClaim(claim)
		}
	}
}

// withdrawUnsighted ends a claim whose source did not sight the cluster, if that proves it gone.
func (p *planner) withdrawUnsighted(c *context, claim mark.Claim) {
	from, wasRead := p.sources[claim.Key]
	// What could not be interpreted may be this very cluster.
	mayBeThisCluster := func(skip cluster.Skip) bool {
		if skip.ID() == "" && skip.Platform == c.mark.Platform {
			return true
		}
		return skip.Address == claim.Address || skip.ID() == c.mark.ID
	}
	if !wasRead || slices.ContainsFunc(from.Skipped, mayBeThisCluster) {
		return
	}
	if from.Status == cluster.Complete && from.Source.Lineage == claim.Lineage {
		claim.Serial = from.Source.Serial
		p.endClaim(c, claim)
		return
	}
	if len(c.sightings) == 0 && claim.Key != source.Stdin && !from.IsCloud {
		c.hint = problem.New("%s is not in %s now; a pipe, a doubtful backend or a state of another lineage does not prove it gone", c.name, from.Name).
			Try("if it is gone, run: kubectl tfctx forget " + plain.Shell(c.name))
	}
}

// endClaim drops a claim, and records it as the reason if that makes the context stale.
func (p *planner) endClaim(c *context, claim mark.Claim) {
	c.dropClaim(claim.Key)
	if claim.Lineage != "" {
		c.dropClaim(source.PipeKey(claim.Lineage))
	}
	// A cloud that was only asked to confirm the cluster does not hold it alone.
	holdsAlone := func(other mark.Claim) bool { return other.Rank <= ownerRank || other.Recipe.Scope == mark.Listed }
	if !slices.ContainsFunc(c.mark.Claims, holdsAlone) {
		c.mark.Claims = nil
	}
	if p.isGoneWithout(c, claim) {
		c.mark.Gone = claim
	}
}

// isGoneWithout reports whether the end of a claim is the reason that the cluster is gone.
func (p *planner) isGoneWithout(c *context, ended mark.Claim) bool {
	if len(c.mark.Claims) == 0 && c.mark.Gone.Key == "" {
		return true
	}
	switch ended.Rank {
	case cloudRank:
		// An owner that has destroyed the cluster stays on record, so that it may bring it back.
		return c.mark.Gone.Rank != ownerRank
	case ownerRank:
		return !p.isTakenOver(c, ended)
	default:
		return false
	}
}
