package plan

import (
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// verdict says how far a sighting may be believed about an existing context.
// Of two sightings of one rank, that with the later verdict in this list is taken.
type verdict int

const (
	// unauthorised has another fingerprint, and its source has no claim on the context.
	unauthorised verdict = iota
	// outdated disagrees with a higher rank, or with a later state.
	outdated
	// rolledBack has a fingerprint that the context had before, and may restore it.
	rolledBack
	// matching has the fingerprint that the context has.
	matching
	// rebuilt has a new fingerprint, and may set it.
	rebuilt
)

// judge applies the table in docs/sync.md, under "Which source wins".
func (p *planner) judge(c *context, s cluster.Sighting) verdict {
	hasClaim := p.isEntitled(c, s)
	otherRank := c.bestOtherRank(s.Source.Key)
	isOutranked := otherRank > s.Rank
	sharesEndpoint := overlap(s.Fingerprints(), c.mark.Fingerprints)

	switch {
	case slices.Contains(c.mark.Fingerprints, p.chosenFingerprint(c, s)):
		return matching
	case sharesEndpoint && (hasClaim || isOutranked):
		// Any other source must not use one known endpoint to bring in an unknown one.
		return matching
	case s.Rank == cluster.Cloud:
		return rebuilt
	case isOutranked && !p.ownerOverridesCloud(c, s), c.hasLaterCopyOf(s), p.hadLaterCopyOf(c, s):
		return outdated
	case !sharesEndpoint && overlap(s.Fingerprints(), c.mark.Superseded):
		if p.Force || hasClaim && s.Rank > otherRank {
			return rolledBack
		}
		return outdated
	case hasClaim || p.Force:
		return rebuilt
	default:
		return unauthorised
	}
}

// chosenFingerprint returns that of the endpoint which the context would use.
func (p *planner) chosenFingerprint(c *context, s cluster.Sighting) cluster.Fingerprint {
	server, err := platform.Server(s, p.loginOptions(c, s))
	if err != nil {
		return s.Fingerprints()[0]
	}
	return s.FingerprintOf(server)
}

// isEntitled reports whether a sighting's source has a say in a context.
func (p *planner) isEntitled(c *context, s cluster.Sighting) bool {
	claim, hasClaim := c.claimBy(s.Source)
	if hasClaim && !c.isOfOtherLineage(claim, s) {
		return true
	}
	// A context that is about to be pruned would only be added again, without its name and its login.
	wouldReplace := p.Prune && c.mark.Stale() && s.ID() == c.mark.ID
	return wouldReplace || c.isTakenOverBy(s)
}

// isTakenOverBy reports whether a state manages the context's cloud address, and
// no other source is left that knows the cluster as well.
func (c *context) isTakenOverBy(s cluster.Sighting) bool {
	if s.Rank != cluster.Managed || s.ID() != c.mark.ID {
		return false
	}
	return c.mark.Stale() || c.bestOtherRank(s.Source.Key) < cluster.Managed
}

// ownerOverridesCloud reports whether a sighting is the owner's, and stands against
// what the cloud said in an earlier sync. It never does against what the cloud
// says in this one, or with a fingerprint that the cloud has superseded.
func (p *planner) ownerOverridesCloud(c *context, s cluster.Sighting) bool {
	claim, _ := c.claimBy(s.Source)
	isOwner := claim.Rank == ownerRank && s.Rank == cluster.Managed || c.isTakenOverBy(s)
	cloudWasAsked := p.absentFrom[c.mark.ID] != "" || c.isConfirmedByCloud()
	return isOwner && !cloudWasAsked && !overlap(s.Fingerprints(), c.mark.Superseded)
}

// reconcile updates a context from the best sighting that may be believed.
func (p *planner) reconcile(c *context) {
	s, v := p.bestSighting(c)
	if v >= rolledBack {
		outcome, err := p.update(c, s, v)
		if err != nil {
			p.report(Skipped, c.name, s.Identity, s.Origin, err)
			return
		}
		outcome.Claim = p.claimOf(s.Origin)
		c.outcome = outcome
		if v != matching || p.showsItIsBack(s, c.mark.Gone) {
			c.mark.Gone = mark.Claim{}
		}
	}
	p.updateClaims(c)
	if v >= rolledBack {
		p.applyProtection(c, &c.outcome)
	}
}

// bestSighting returns the sighting of the highest rank that may be believed,
// with its verdict. The verdict is outdated if there is none.
func (p *planner) bestSighting(c *context) (cluster.Sighting, verdict) {
	var best cluster.Sighting
	bestVerdict := outdated
	for _, s := range c.sightings {
		if s.Rank < best.Rank {
			break
		}
		if v := p.judge(c, s); v > bestVerdict {
			best = s
			bestVerdict = v
		}
	}
	if bestVerdict == outdated || bestVerdict == matching {
		return best, bestVerdict
	}
	// If a better source has the same new fingerprint, its details are the ones to write.
	for _, s := range c.sightings {
		if slices.Equal(s.Fingerprints(), best.Fingerprints()) {
			return s, bestVerdict
		}
	}
	return best, bestVerdict
}

// update writes what a sighting says. If a higher rank or a later state has described
// the cluster, it writes only what the user asks for anew, or what is missing.
func (p *planner) update(c *context, s cluster.Sighting, v verdict) (Change, error) {
	isOutranked := c.bestOtherRank(s.Source.Key) > s.Rank && !p.ownerOverridesCloud(c, s)
	if v != matching || !isOutranked && !p.hadLaterCopyOf(c, s) {
		return p.writeSighting(c, s)
	}
	if s.Platform == c.mark.Platform {
		s.Identity = c.mark.Identity()
		clusterEntry, user := p.entriesOf(c.name)
		if clusterEntry == nil || user == nil || p.hasStrayEntry(c) || p.asksForOtherLogin(c, s, user) {
			return p.writeLogin(c, s)
		}
	}
	p.recordVariantFlags(c)
	p.renameEntries(c)
	change := p.describe(Unchanged, c)
	p.applyNamespaceAndProxy(c, &change)
	p.applyRoute(c, &change)
	return change, nil
}

// asksForOtherLogin reports whether the flags or the settings change a login that a context has.
func (p *planner) asksForOtherLogin(c *context, s cluster.Sighting, user *api.AuthInfo) bool {
	return p.loginOptions(c, s) != c.mark.Options() || p.hasNewCommandChoices(c, user.Exec)
}

// updateClaims gives a claim to each source that agrees with the context as it
// now is, and reports each of the others once.
func (p *planner) updateClaims(c *context) {
	claimed := map[string]bool{}
	reported := map[string]bool{}
	for _, s := range c.sightings {
		key := s.Source.Key
		if reported[key] {
			continue
		}
		switch v := p.judge(c, s); v {
		case matching:
			if !claimed[key] {
				c.setClaim(p.claimWithRecipe(c, s))
			}
			claimed[key] = true
		case unauthorised:
			reported[key] = true
			p.refuse(c, s)
		default:
			reported[key] = true
			// A fingerprint that has lost to another new one must not win the next sync.
			if v == rebuilt || c.isConfirmedByCloud() {
				c.supersede(s.Fingerprints())
			}
			p.report(OutOfDate, c.name, s.Identity, s.Origin, outOfDateError(c))
		}
	}
}

func (p *planner) refuse(c *context, s cluster.Sighting) {
	c.refused = append(c.refused, s)
	err := problem.New("it gives context %q another server or CA, and is not a source of that context", c.name).
		Try("if the cluster was rebuilt and this is its state now, pass --force")
	if _, hadClaim := c.claimBy(s.Source); hadClaim {
		err = problem.New("the state is not the one that context %q came from: it has another lineage, and another server or CA", c.name).
			Try("if this is that cluster, rebuilt, pass --force; if it is another, first run: kubectl tfctx forget " + plain.Shell(c.name))
	}
	p.report(Skipped, c.name, s.Identity, s.Origin, err)
}

func outOfDateError(c *context) error {
	if c.isConfirmedByCloud() {
		return problem.New("the state is behind: the cloud gives another server or CA, which context %q now has", c.name).
			Run("terraform apply -refresh-only")
	}
	return problem.New("its server or CA is not the one that context %q has from a better or later source", c.name).
		Try("apply or refresh this stack; sync --refresh asks the cloud which is right")
}
