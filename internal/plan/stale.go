package plan

import (
	"cmp"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/history"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// finishStale reports a stale context or, under --prune, removes it.
func (p *planner) finishStale(c *context) {
	change := p.describe(Stale, c)
	change.Claim = c.mark.Gone
	change.Hint = p.doubtAboutSplit(c)
	if p.Prune && change.Hint == nil {
		change.Action = Removed
		p.prune(c)
	}
	p.changes = append(p.changes, change)
}

func (p *planner) prune(c *context) {
	p.rememberIfGone(c, p.History)
	p.remove(c)
	// The sightings that this context refused may now have a context of their own.
	if len(c.refused) > 0 {
		p.changes = slices.DeleteFunc(p.changes, func(other Change) bool {
			return other.Action == Skipped && other.Context == c.name
		})
		p.newClusters = append(p.newClusters, c.refused)
	}
}

// rememberIfGone notes a context that is about to be removed, if its owner or its cloud has said that
// the cluster is gone. Other stacks may remember the cluster until their next apply, and must not bring it back.
func (x *index) rememberIfGone(c *context, past *history.History) {
	gone := c.mark.Gone
	if gone.Rank < ownerRank {
		return
	}
	gone.Recipe = mark.Recipe{}
	gone.Search = mark.Search{}
	past.AddPruned(history.Pruned{
		Fingerprints: slices.Concat(c.mark.Fingerprints, c.mark.Superseded),
		Gone:         gone,
		Kubeconfig:   x.config.Contexts[c.name].LocationOfOrigin,
	})
}

// showsItIsBack reports whether a sighting with a fingerprint that a cluster had
// shows that the cluster lives, against the claim whose end said that it was gone.
// It does not if it only remembers what the owner has destroyed, as another
// stack's data source or an older copy of the state does.
func (p *planner) showsItIsBack(s cluster.Sighting, gone mark.Claim) bool {
	isGoneSource := gone.Key == s.Source.Key && mark.Rank(s.Rank) >= gone.Rank
	if s.Rank == cluster.Cloud || isGoneSource || gone.Rank < ownerRank {
		return true
	}
	isOlderCopy := s.Source.Lineage == gone.Lineage && s.Source.Serial < gone.Serial
	return s.Rank == cluster.Managed && gone.Rank == ownerRank && (!isOlderCopy || p.Force)
}

// checkNotPruned returns an error if the best sighting of a cluster that has no
// context only remembers one which has been pruned.
func (p *planner) checkNotPruned(s cluster.Sighting) error {
	pruned, wasPruned := p.History.FindPruned(s.Fingerprints())
	if !wasPruned || p.Force || p.showsItIsBack(s, pruned.Gone) {
		return nil
	}
	return problem.New("it remembers a cluster that is no longer in %s, and whose context was removed", cmp.Or(pruned.Gone.Dir, pruned.Gone.Key)).
		Try("apply or refresh this stack; if the cluster does exist, pass --force")
}
