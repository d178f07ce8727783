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
	inState := indexScan(scan, known)

	for _, c := range candidates {
		if !c.IsPrimary() {
			continue
		}
		for _, claim := range c.Mark.Claims {
			answer := s.Made(claim)
			hasLostCluster := scan.Status != cluster.Failed && !inState.stillHas(c, claim)
			if answer == same.No || hasLostCluster {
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

// scanIndex tells what a state has of a context, without a search through a whole fleet.
type scanIndex struct {
	lineage string
	// hasClusterOf is keyed by a context's name, and the other two by a resource's address.
	hasClusterOf map[string]bool
	sightingsAt  map[string][]cluster.Sighting
	isSkipped    map[string]bool
}

func indexScan(scan cluster.Scan, known *contexts.Set) scanIndex {
	index := scanIndex{
		lineage:      scan.Source.Lineage,
		hasClusterOf: map[string]bool{},
		sightingsAt:  map[string][]cluster.Sighting{},
		isSkipped:    map[string]bool{},
	}
	for _, s := range scan.Sightings {
		index.sightingsAt[s.Address] = append(index.sightingsAt[s.Address], s)
		for _, c := range known.Near(same.FactsOf(s)) {
			if isSighted(c, s) {
				index.hasClusterOf[c.Name] = true
			}
		}
	}
	for _, skip := range scan.Skipped {
		index.isSkipped[skip.Address] = true
	}
	return index
}

// stillHas reports whether the state has the cluster that it once gave a context, though it may have been rebuilt.
func (index scanIndex) stillHas(c *contexts.Context, claim mark.Claim) bool {
	if index.hasClusterOf[c.Name] {
		return true
	}
	if index.lineage != claim.Lineage {
		return false
	}
	for _, s := range index.sightingsAt[claim.Address] {
		hasOtherID := same.ID(s.ID(), c.Identity.ID()) == same.No
		hasOtherName := s.Name != "" && s.Name != c.Identity.Name
		if !hasOtherID && !hasOtherName {
			return true
		}
	}
	return index.isSkipped[claim.Address]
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
