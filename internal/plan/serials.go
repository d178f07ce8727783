package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/history"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// This file tells a state from an earlier copy of it. Terraform raises a state's
// serial with each change, and keeps its lineage for life.

// everyClaim returns those of all our contexts.
func (p *planner) everyClaim() []mark.Claim {
	// Most contexts have one claim, and the one that is gone.
	claims := make([]mark.Claim, 0, 2*len(p.ours))
	for _, c := range p.ours {
		claims = append(claims, c.allClaims()...)
	}
	return claims
}

// withoutRolledBack returns the sources that may be believed. It reports each
// state that has gone back to a lower serial, as one restored from a backup has.
func (p *planner) withoutRolledBack(sources []source.Source, claims []mark.Claim) []source.Source {
	byLineage := map[string][]mark.Claim{}
	for _, s := range sources {
		if s.Source.Lineage != "" {
			byLineage[s.Source.Lineage] = nil
		}
	}
	for _, claim := range claims {
		if earlier, isWanted := byLineage[claim.Lineage]; isWanted {
			byLineage[claim.Lineage] = append(earlier, claim)
		}
	}
	var believed []source.Source
	for _, s := range sources {
		claim := mark.Claim{Key: s.Key(), Dir: s.Dir, Workspace: s.Workspace, Lineage: s.Source.Lineage}
		seen := p.History.Serial(claim)
		if !p.wasKnown[s.Key()] && s.Source.Lineage != "" {
			seen = max(seen, p.serialBeforeMove(byLineage[s.Source.Lineage]))
		}
		isOlder := s.Status != cluster.Failed && s.Source.Serial < seen
		if isOlder && p.Force {
			p.overruled[s.Source] = seen
		}
		if !isOlder || p.Force {
			believed = append(believed, s)
			continue
		}
		err := problem.New("the state is an older one: it has serial %d, and serial %d has been synced, so nothing is taken from it", s.Source.Serial, seen).
			Try("if it was restored on purpose, pass --force")
		p.changes = append(p.changes, Change{Action: OutOfDate, Claim: claim, Err: err})
	}
	return believed
}

// serialBeforeMove returns the lowest serial of those among some claims' states whose files are gone, or 0.
func (p *planner) serialBeforeMove(claims []mark.Claim) uint64 {
	var serials []uint64
	for _, claim := range claims {
		if p.IsMissingFile(claim.Key) {
			serials = append(serials, p.History.Serial(claim))
		}
	}
	if len(serials) == 0 {
		return 0
	}
	return slices.Min(serials)
}

// recordSerials notes how far each state that has a say in a context has come.
func (p *planner) recordSerials() {
	for _, s := range p.sources {
		if s.Source.Lineage != "" {
			p.History.SetSerial(s.Source)
		}
	}
}

// recordOverruled notes the serials that --force has overruled, where that has changed a context.
func (p *planner) recordOverruled() {
	if len(p.overruled) == 0 {
		return
	}
	now := contexts.New(p.config)
	for s, serial := range p.overruled {
		before := digestOfContexts(p.stored, s.Key)
		if before != digestOfContexts(now, s.Key) {
			p.History.SetOverruled(s, history.Overruled{Serial: serial, Contexts: before})
		}
	}
}

// digestOfContexts stands for the builds of the clusters that a source claims, whatever their contexts are named.
func digestOfContexts(set *contexts.Set, key string) string {
	var builds []string
	for _, c := range set.ClaimedBy(key) {
		builds = append(builds, fmt.Sprintln(c.Mark.ID, c.Mark.Fingerprints))
	}
	slices.Sort(builds)
	sum := sha256.Sum256([]byte(strings.Join(builds, "")))
	return hex.EncodeToString(sum[:8])
}

// hasLaterCopyOf reports whether this run has read a later state of a sighting's
// lineage, which knows the cluster at least as well.
func (c *context) hasLaterCopyOf(s cluster.Sighting) bool {
	return s.Source.Lineage != "" && slices.ContainsFunc(c.sightings, func(other cluster.Sighting) bool {
		return other.Source.Lineage == s.Source.Lineage && other.Source.Serial > s.Source.Serial && other.Rank >= s.Rank
	})
}

// hadLaterCopyOf is like [context.hasLaterCopyOf], for the states of earlier syncs. --force overrules those.
func (p *planner) hadLaterCopyOf(c *context, s cluster.Sighting) bool {
	return !p.Force && s.Source.Lineage != "" && slices.ContainsFunc(c.allClaims(), func(claim mark.Claim) bool {
		return claim.Lineage == s.Source.Lineage && claim.Rank >= mark.Rank(s.Rank) && p.History.Serial(claim) > s.Source.Serial
	})
}

// isTakenOver reports whether another state manages the cluster that an owner has
// given up. A state of the same lineage does if it was split off, which shows in
// a serial that is no lower.
func (p *planner) isTakenOver(c *context, ended mark.Claim) bool {
	return slices.ContainsFunc(c.mark.Claims, func(other mark.Claim) bool {
		if other.Rank != ownerRank || other.Lineage == "" {
			return false
		}
		return other.Lineage != ended.Lineage || ended.Serial > 0 && p.History.Serial(other) >= ended.Serial
	})
}

// doubtAboutSplit returns an error if a stale context's cluster may yet live. A
// directory that manages it in a state of the same lineage, with a lower serial,
// is either an old clone or one half of a state that was split.
func (p *planner) doubtAboutSplit(c *context) error {
	// A state that tells of another build has gained no claim, and still casts doubt.
	claims := slices.Clone(c.mark.Claims)
	for _, s := range c.sightings {
		claims = append(claims, p.claimOf(s.Origin))
	}
	for _, claim := range claims {
		isOfSameLineage := claim.Workspace != "" && claim.Lineage == c.mark.Gone.Lineage
		if claim.Rank != ownerRank || !isOfSameLineage || !p.mayStillHave(c, claim) {
			continue
		}
		return problem.New("%s is not pruned: %s still manages its cluster, in an older copy of the same state", c.name, cmp.Or(p.sources[claim.Key].Name, claim.Dir)).
			Try("if the state was split, run: kubectl tfctx sync --force " + syncArguments(claim)).
			Try("if the cluster is gone, run: kubectl tfctx forget " + plain.Shell(c.name))
	}
	return nil
}

// mayStillHave reports whether the state behind a claim may have the cluster's latest build.
func (p *planner) mayStillHave(c *context, claim mark.Claim) bool {
	s, isSighted := c.sightingFrom(claim.Key)
	if isSighted {
		return !overlap(s.Fingerprints(), c.mark.Superseded)
	}
	return !p.IsMissingFile(claim.Key)
}

// syncArguments returns those with which sync reads the directory and the workspace of a claim.
func syncArguments(claim mark.Claim) string {
	if claim.Workspace == "default" {
		return plain.Shell(claim.Dir)
	}
	return "--workspace " + plain.Shell(claim.Workspace) + " " + plain.Shell(claim.Dir)
}
