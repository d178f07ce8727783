package wiring

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// syncedFrom returns the contexts that have come from a stack's state, and whether
// that state manages one of their clusters.
func syncedFrom(ctx context.Context, s *stack.Stack, known *contexts.Set) (found StackContexts, makesCluster bool) {
	// The scan fails unless the state is in a local file.
	var scan cluster.Scan
	if s.Kind != stack.Pipe {
		scan, _ = s.Scan(ctx)
	}
	address, _ := s.Address()
	candidates := slices.Concat(known.ClaimedBy(address), known.ClaimedBy(files.RealPath(s.Name)))

	for _, c := range candidates {
		for _, claim := range c.Mark.Claims {
			answer := s.Made(claim)
			if !c.IsPrimary() || answer == same.No || scan.Status != cluster.Failed && !stillHas(scan, c, claim) {
				continue
			}
			found.Names = append(found.Names, c.Name)
			makesCluster = makesCluster || claim.Rank == mark.Rank(cluster.Managed)
			if answer == same.CannotTell && len(found.Doubts) == 0 {
				found.Doubts = append(found.Doubts, fmt.Errorf("%s is taken to have the state that it had at its last sync, %s; that cannot be checked here", s.Name, claim.Key))
			}
		}
	}
	if len(found.Names) == 0 {
		found.Names, makesCluster = syncedFromCopy(scan, s, known)
	}
	slices.Sort(found.Names)
	found.Names = slices.Compact(found.Names)
	return found, makesCluster
}

// stillHas reports whether a state has the cluster that it once gave a context, though it may have been rebuilt.
func stillHas(scan cluster.Scan, c *contexts.Context, claim mark.Claim) bool {
	isSameLineage := scan.Source.Lineage == claim.Lineage
	for _, s := range scan.Sightings {
		isOtherCluster := same.ID(s.ID(), c.Identity.ID()) == same.No || s.Name != c.Identity.Name && s.Name != ""
		if isSighted(c, s) || isSameLineage && s.Address == claim.Address && !isOtherCluster {
			return true
		}
	}
	return isSameLineage && slices.ContainsFunc(scan.Skipped, func(skip cluster.Skip) bool { return skip.Address == claim.Address })
}

func isSighted(c *contexts.Context, s cluster.Sighting) bool {
	return same.Cluster(c.Facts(), same.FactsOf(s)) == same.Yes
}

// syncedFromCopy returns the contexts of a local state's clusters that came from
// another copy of it: that in a second clone, or a file that was saved beside it.
func syncedFromCopy(scan cluster.Scan, s *stack.Stack, known *contexts.Set) (names []string, makesCluster bool) {
	isFromCopy := func(claim mark.Claim) bool {
		return claim.Lineage != "" && claim.Lineage == scan.Source.Lineage || claim.Dir != "" && claim.Dir == s.Dir
	}
	for _, sighted := range scan.Sightings {
		for _, c := range known.Near(same.FactsOf(sighted)) {
			if c.IsPrimary() && isSighted(c, sighted) && slices.ContainsFunc(c.Mark.Claims, isFromCopy) {
				names = append(names, c.Name)
				makesCluster = makesCluster || sighted.Rank == cluster.Managed
			}
		}
	}
	return names, makesCluster
}
