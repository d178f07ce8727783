package plan

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// standing is how far a sighting may be believed about an existing context.
// Of two sightings of one rank, the higher standing is taken.
type standing int

const (
	// stranger disagrees, and its source has no claim on the context.
	stranger standing = iota
	// behind disagrees with a higher rank or a later state.
	behind
	// rollback goes back to an earlier fingerprint, and is entitled to.
	rollback
	// agrees has the fingerprint that the context has.
	agrees
	// news has a new fingerprint, and is entitled to set it.
	news
)

func (p *planner) standing(c *context, s cluster.Sighting) standing {
	prints := s.Fingerprints()
	rival := cluster.Rank(c.rival(s.Source.Key).Rank)
	_, claims := c.claimBy(s.Source)
	older := slices.ContainsFunc(c.sightings, func(other cluster.Sighting) bool {
		return s.Source.Lineage != "" && other.Source.Lineage == s.Source.Lineage && other.Source.Serial > s.Source.Serial
	})

	// One familiar endpoint must not let a stranger bring in another.
	chosen := prints[0]
	if server, err := platform.Server(s, p.options(c, s)); err == nil {
		chosen = cluster.NewFingerprint(server, s.CAFor(server))
	}
	switch familiar := overlap(prints, c.mark.Fingerprints); {
	case slices.Contains(c.mark.Fingerprints, chosen), familiar && (rival > s.Rank || claims):
		return agrees
	case s.Rank == cluster.Cloud:
		return news
	case rival > s.Rank && !p.isOwnersWord(c, s), older:
		return behind
	case !familiar && overlap(prints, c.mark.Superseded):
		if p.Force || claims && s.Rank > rival {
			return rollback
		}
		return behind
	case claims || p.Force:
		return news
	default:
		return stranger
	}
}

// isOwnersWord reports whether s stands against what the cloud once said: it is
// the owner's, the cloud has not been asked in this run, and has not superseded it.
func (p *planner) isOwnersWord(c *context, s cluster.Sighting) bool {
	claim, _ := c.claimBy(s.Source)
	asked := p.absent[c.mark.ID] != "" || c.sightings[0].Rank == cluster.Cloud
	return claim.Rank == owner && s.Rank == cluster.Managed && !asked && !overlap(s.Fingerprints(), c.mark.Superseded)
}

func overlap(a, b []cluster.Fingerprint) bool {
	return slices.ContainsFunc(a, func(fp cluster.Fingerprint) bool { return slices.Contains(b, fp) })
}

// reconcile updates a context from the best sighting that may be believed.
func (p *planner) reconcile(c *context) {
	best, bestStanding := -1, behind
	for i, s := range c.sightings {
		if standing := p.standing(c, s); standing > bestStanding && (best < 0 || s.Rank == c.sightings[best].Rank) {
			best, bestStanding = i, standing
		}
	}
	if best >= 0 {
		s := c.sightings[best]
		// News that a better source shares is written in that source's words.
		if bestStanding != agrees {
			s = c.sightings[slices.IndexFunc(c.sightings, func(other cluster.Sighting) bool {
				return slices.Equal(other.Fingerprints(), s.Fingerprints())
			})]
		}
		outcome, err := p.update(c, s, bestStanding)
		if err != nil {
			p.report(Skipped, c.name, s.Identity, s.Origin, err)
			return
		}
		c.outcome, c.outcome.Claim = outcome, p.claimOf(s.Origin)
		c.revive(s, bestStanding != agrees)
	}
	p.settle(c)
}

// update writes what s says, unless a higher rank knows better and the user
// has asked for nothing new.
func (p *planner) update(c *context, s cluster.Sighting, standing standing) (Change, error) {
	if standing != agrees || cluster.Rank(c.rival(s.Source.Key).Rank) <= s.Rank || p.isOwnersWord(c, s) {
		return p.write(c, s, true)
	}
	if s.Platform == c.mark.Platform {
		s.Identity = c.mark.Identity()
	}
	server, user := p.entries(c.name)
	if s.Platform == c.mark.Platform && (server == nil || user == nil || p.options(c, s) != c.mark.Options()) {
		return p.write(c, s, false)
	}
	change := p.change(Unchanged, c)
	p.furnish(c, &change)
	return change, nil
}

// settle gives a claim to each source that agrees with the context as it now
// is, and reports the others.
func (p *planner) settle(c *context) {
	claimed, reported := map[string]bool{}, map[string]bool{}
	for _, s := range c.sightings {
		key := s.Source.Key
		switch standing := p.standing(c, s); {
		case claimed[key] && standing == agrees, reported[key]:
		case standing == agrees:
			claimed[key] = true
			c.setClaim(p.claimFor(c, s))
		case standing == stranger:
			reported[key], c.refused = true, append(c.refused, s)
			p.report(Skipped, c.name, s.Identity, s.Origin,
				problem.New("it gives context %q another server or CA, and is not a source of that context", c.name).
					Try("if the cluster was rebuilt and this is its state now, pass --force"))
		default:
			reported[key] = true
			err := problem.New("its server or CA is not the one that context %q has from a better or later source", c.name).
				Try("apply or refresh this stack; sync --refresh asks the cloud which is right")
			if c.sightings[0].Rank == cluster.Cloud {
				err = problem.New("the state is behind: the cloud gives another server or CA, which context %q now has", c.name).
					Run("terraform apply -refresh-only")
			}
			// It has lost to other news, and must not win next time.
			if standing == news || c.sightings[0].Rank == cluster.Cloud {
				c.supersede(s.Fingerprints())
			}
			p.report(OutOfDate, c.name, s.Identity, s.Origin, err)
		}
	}
}
