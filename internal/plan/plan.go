// Package plan turns what sources say, and a kubeconfig, into the kubeconfig
// that should be and a list of the changes. It does no I/O.
// docs/sync.md states the rules.
package plan

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Options are the user's choices for one sync.
type Options struct {
	// Login changes those of a context's choices that the user has made anew.
	// isNew is set for a context that has none yet, and maker is who made its cluster.
	Login func(o *platform.Options, s cluster.Sighting, isNew bool, maker mark.Login)
	// Namespace, unless nil, is set on every context that is synced.
	Namespace *string
	// Name is the template for new contexts, and Filter holds for every source.
	Name   string
	Filter filter.Filter

	Settings     settings.User
	TrustServers []string

	Prune, Adopt, Force bool

	// Missing reports whether the source with this key is a file that is no longer there.
	Missing func(key string) bool
}

// Action is what happens to a context, or to a cluster that gets none.
type Action string

// The actions, in the order in which they are listed.
const (
	Added     Action = "added"
	Adopted   Action = "adopted"
	Updated   Action = "updated"
	Removed   Action = "removed"
	Unchanged Action = "unchanged"
	Stale     Action = "stale"
	OutOfDate Action = "out-of-date"
	Skipped   Action = "skipped"
)

// Actions lists every action.
func Actions() []Action {
	return []Action{Added, Adopted, Updated, Removed, Unchanged, Stale, OutOfDate, Skipped}
}

// Synced reports whether the action leaves a context as a source describes it.
func (a Action) Synced() bool { return a == Added || a == Adopted || a == Updated || a == Unchanged }

// Change is one line of a plan.
type Change struct {
	cluster.Identity

	Action  Action
	Context string
	// Variant is set for a second context of the cluster.
	Variant string
	ID      string
	Server  string
	// Claim is the source and address that the change stems from.
	Claim mark.Claim
	// Sighted is set when a source of this run holds the cluster.
	Sighted bool
	// Parts names what an update changes, such as "server".
	Parts []string
	// Err says why a cluster is skipped or a source is out of date.
	Err error
	// Expires is when the context's inline credentials do, if that is known.
	Expires time.Time
	// Twin is a context of someone else's that has the same server.
	Twin string
	// Wanted is the name that the user's template would give, were the context new.
	Wanted string
	// Unverified is set when a Google login is newly paired with a bare
	// address, which no host pattern can vouch for.
	Unverified bool
	// Hint is something that the user may want to act on, though all went well.
	Hint error
}

// InLine reports whether this run has brought the context in line with a source.
func (c Change) InLine() bool { return c.Action.Synced() && c.Sighted }

// Sync brings config in line with the sources.
func Sync(config *api.Config, sources []discover.Source, o Options) []Change {
	p := &planner{Options: o, ledger: newLedger(config), sources: map[string]discover.Source{}, absent: map[string]string{}, unready: map[string]bool{}}
	var sightings []cluster.Sighting
	for _, s := range sources {
		if s.Status != cluster.Failed {
			p.sources[s.Source.Key] = s
			sightings = append(sightings, s.Sightings...)
			for _, skip := range s.Skipped {
				p.unready[skip.ID()] = p.unready[skip.ID()] || s.IsCloud && errors.Is(skip.Err, cloud.ErrNotReady)
			}
			for _, id := range s.Absent {
				p.absent[id] = s.Source.Key
			}
		}
	}
	stored := make([]mark.Mark, len(p.contexts))
	for i, c := range p.contexts {
		stored[i] = c.mark
	}
	p.followMoves()

	p.newcomers = p.match(cluster.Merge(sightings))
	p.hasNewcomers = map[string]bool{}
	for _, s := range slices.Concat(p.newcomers...) {
		p.hasNewcomers[s.Source.Key] = true
	}
	for i, c := range p.contexts {
		if p.admits(c) {
			p.review(c)
			p.reconcile(c)
			p.conclude(c, stored[i])
		}
	}
	// Last, so that a name which has been pruned is free again.
	p.welcome()

	for _, s := range sources {
		for _, skip := range s.Skipped {
			if p.admitsSkip(s, skip) {
				p.report(Skipped, "", skip.Identity, skip.Origin, skip.Err)
			}
		}
	}
	return sorted(p.changes)
}

type planner struct {
	Options
	*ledger

	// sources has those that could be read, by key.
	sources map[string]discover.Source
	// absent maps the ID of each cluster that a cloud does not have to that cloud's key.
	absent map[string]string
	// unready has the IDs of those that a cloud says are not running.
	unready map[string]bool
	// newcomers are the clusters that have no context yet.
	newcomers []cluster.Cluster
	// hasNewcomers has the keys of their sources.
	hasNewcomers map[string]bool
	changes      []Change
}

// claimOf returns the claim that an observation makes.
func (p *planner) claimOf(o cluster.Origin) mark.Claim {
	s := p.sources[o.Source.Key]
	return mark.Claim{
		Key: o.Source.Key, Dir: s.Dir, Workspace: s.Workspace, Lineage: o.Source.Lineage, Address: o.Address, Rank: mark.Rank(o.Rank),
	}
}

func (p *planner) report(action Action, context string, id cluster.Identity, from cluster.Origin, err error) {
	p.changes = append(p.changes, Change{Action: action, Context: context, Identity: id, ID: id.ID(), Claim: p.claimOf(from), Err: err})
}

func sorted(changes []Change) []Change {
	order := Actions()
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(slices.Index(order, a.Action), slices.Index(order, b.Action)),
			cmp.Compare(a.Context, b.Context), cmp.Compare(a.Claim.Key, b.Claim.Key), cmp.Compare(a.Claim.Address, b.Claim.Address),
		)
	})
	return changes
}
