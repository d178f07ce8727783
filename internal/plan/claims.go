package plan

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// claimBy returns the claim that entitles a source to change c. The source
// whose cluster was destroyed keeps the right to bring it back, and a state
// that is piped in is the state of its lineage, wherever that is kept.
func (c *context) claimBy(source cluster.Source) (mark.Claim, bool) {
	for _, claim := range c.claims() {
		piped := source.Lineage != "" && claim.Lineage == source.Lineage && discover.IsPipe(source.Key)
		if piped || claim.Key == source.Key && source.Key != discover.Anonymous {
			return claim, true
		}
	}
	return mark.Claim{}, false
}

// rival returns the best claim of any other source. The owner's or the cloud's word that the
// cluster is gone counts as one.
func (c *context) rival(key string) mark.Claim {
	claims := slices.Clone(c.mark.Claims)
	if c.mark.Gone.Rank >= owner {
		claims = append(claims, c.mark.Gone)
	}
	return mark.Mark{Claims: slices.DeleteFunc(claims, func(claim mark.Claim) bool { return claim.Key == key && key != discover.Anonymous })}.Best()
}

// owner is the rank of a source that manages the cluster.
const owner = mark.Rank(cluster.Managed)

func (c *context) dropClaim(key string) {
	c.mark.Claims = slices.DeleteFunc(slices.Clone(c.mark.Claims), func(claim mark.Claim) bool { return claim.Key == key })
}

func (c *context) setClaim(claim mark.Claim) {
	if i := slices.IndexFunc(c.mark.Claims, func(old mark.Claim) bool { return old.Key == claim.Key }); i >= 0 {
		old := c.mark.Claims[i]
		if claim.Key == discover.Anonymous && old.Rank >= claim.Rank {
			return
		}
		// Naming the file takes nothing from what its directory told.
		if claim.Workspace == "" && old.Workspace != "" {
			claim.Dir, claim.Workspace, claim.Recipe.Reading = old.Dir, old.Workspace, old.Recipe.Reading
		}
	}
	// A directory that manages the cluster from another state has migrated. Terraform
	// leaves the old state behind, and gives the new one another lineage.
	c.mark.Claims = slices.DeleteFunc(slices.Clone(c.mark.Claims), func(old mark.Claim) bool {
		return old.Key == claim.Key || claim.Rank == owner && claim.Workspace != "" && old.Dir == claim.Dir && old.Workspace == claim.Workspace
	})
	c.mark.Claims = append(c.mark.Claims, claim)
	slices.SortFunc(c.mark.Claims, func(a, b mark.Claim) int { return cmp.Compare(a.Key, b.Key) })
}

// revive ends c's staleness, unless s only remembers what the owner has
// destroyed: another stack's data source, or an older copy of the same state.
func (c *context) revive(s cluster.Sighting, rebuilt bool) {
	gone := c.mark.Gone
	newOwner := s.Rank == cluster.Managed && gone.Rank == owner && (s.Source.Lineage != gone.Lineage || s.Source.Serial > gone.Serial)
	if rebuilt || newOwner || s.Rank == cluster.Cloud || gone.Key == s.Source.Key || gone.Rank < owner {
		c.mark.Gone = mark.Claim{}
	}
}

// review withdraws the claims that their sources no longer make, and lowers
// those that they make at a lower rank. It comes before any sighting is
// weighed against them.
func (p *planner) review(c *context) {
	if key := p.absent[c.mark.ID]; key != "" {
		claim := mark.Claim{Key: key, Address: c.mark.Name, Rank: mark.Rank(cluster.Cloud)}
		if i := slices.IndexFunc(c.claims(), func(old mark.Claim) bool { return old.Key == key }); i >= 0 {
			claim.Recipe = c.claims()[i].Recipe
		}
		c.retract(claim)
	}
	for _, claim := range c.mark.Claims {
		i := slices.IndexFunc(c.sightings, func(s cluster.Sighting) bool { return s.Source.Key == claim.Key })
		switch {
		case i < 0 && p.lacks(c, claim):
			source := p.sources[claim.Key]
			if source.Status == cluster.Complete && source.Source.Lineage == claim.Lineage {
				claim.Serial = source.Source.Serial
				c.retract(claim)
			} else if len(c.sightings) == 0 && claim.Key != discover.Anonymous && !source.IsCloud {
				c.hint = problem.New("%s is not in %s now; a pipe, a doubtful backend or a state of another lineage does not prove it gone", c.name, source.Name).
					Try("if it is gone, run: kubectl tfctx forget " + plain.Shell(c.name))
			}
		case i >= 0 && mark.Rank(c.sightings[i].Rank) < claim.Rank:
			claim.Rank = mark.Rank(c.sightings[i].Rank)
			c.setClaim(claim)
		}
	}
}

// conclude stores c's mark and says what has become of c, pruning it if it is stale.
func (p *planner) conclude(c *context, before mark.Mark) {
	change := c.outcome
	if change.Action == "" {
		change = p.change(Unchanged, c)
	} else if c.mark.Variant == "" {
		if change.Wanted = p.wantedName(c, before); p.Adopt {
			change.Twin = p.twin(c.sightings[0])
		}
	}
	if !reflect.DeepEqual(before.Claims, c.mark.Claims) || !reflect.DeepEqual(before.Gone, c.mark.Gone) {
		change.note(partSources)
	}
	if !reflect.DeepEqual(before, c.mark) {
		if p.saveMark(c); change.Action == Unchanged {
			change.note(partDetails)
		}
	}

	switch {
	case c.mark.Stale():
		change = p.change(Stale, c)
		if change.Claim = c.mark.Gone; p.Prune {
			change.Action = Removed
			p.remove(c)
			// What was refused the old context may now have one of its own.
			if len(c.refused) > 0 {
				p.changes = slices.DeleteFunc(p.changes, func(other Change) bool { return other.Action == Skipped && other.Context == c.name })
				p.newcomers = append(p.newcomers, c.refused)
			}
		}
	case c.hint != nil:
		change.Hint = c.hint
	case change.Action == Unchanged && c.outcome.Action == "":
		return
	}
	p.changes = append(p.changes, change)
}

// lacks reports whether a source that did not sight the cluster was read, and
// has nothing that may be it.
func (p *planner) lacks(c *context, claim mark.Claim) bool {
	source, read := p.sources[claim.Key]
	// What could not be interpreted may be this very cluster.
	return read && !slices.ContainsFunc(source.Skipped, func(s cluster.Skip) bool {
		return s.Address == claim.Address || s.ID() == c.mark.ID || s.ID() == "" && s.Platform == c.mark.Platform
	})
}

// retract drops a claim. If it was the cloud's, or that of an owner whose
// cluster no other state has taken over, the cluster is gone whatever the rest say.
func (c *context) retract(claim mark.Claim) {
	c.dropClaim(claim.Key)
	if claim.Lineage != "" {
		c.dropClaim(discover.PipeKey(claim.Lineage))
	}
	// A cloud that only confirmed the cluster does not hold it alone.
	if !slices.ContainsFunc(c.mark.Claims, func(other mark.Claim) bool { return other.Rank <= owner || other.Recipe.Scope == mark.Listed }) {
		c.mark.Claims = nil
	}
	takenOver := slices.ContainsFunc(c.mark.Claims, func(other mark.Claim) bool {
		return other.Rank == owner && other.Lineage != "" && other.Lineage != claim.Lineage
	})
	// An owner that has destroyed it stays on record, and may bring it back.
	if claim.Rank > owner && c.mark.Gone.Rank != owner || claim.Rank == owner && !takenOver || len(c.mark.Claims) == 0 && c.mark.Gone.Key == "" {
		c.mark.Gone = claim
	}
}
