package plan

import (
	"cmp"
	"slices"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Action is what happens to a context, or to a cluster that gets none.
type Action string

// The actions.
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

// Actions returns every action, in the order in which changes are listed.
func Actions() []Action {
	return []Action{Added, Adopted, Updated, Removed, Unchanged, Stale, OutOfDate, Skipped}
}

// Change is one line of a plan.
type Change struct {
	cluster.Identity

	Action  Action
	Context string
	// Variant is set for a second context of the cluster.
	Variant string
	ID      string
	Server  string
	// Claim is the source and the address that the change stems from.
	Claim mark.Claim
	// Sighted is set when a source of this run holds the cluster.
	Sighted bool
	// Parts names what an update changes, such as "server".
	Parts []string
	// Err says why a cluster is skipped, or why a source is out of date.
	Err error
	// Expires is when the context's inline credentials run out, if that is known.
	Expires time.Time
	// UnmanagedDuplicate is a context that another tool wrote for the same server.
	UnmanagedDuplicate string
	// WantedName is the name that the user's template would give the context, were it new.
	WantedName string
	// Unverified is set when a Google login is newly paired with a bare
	// address, which no host pattern can vouch for.
	Unverified bool
	// HasRenamedEntries is set for an unchanged context whose cluster and user entries have new names.
	HasRenamedEntries bool
	// Hint is something that the user may want to act on, though all went well.
	Hint error
}

// IsSynced reports whether this run leaves the context as a source describes it.
func (c Change) IsSynced() bool {
	return c.Sighted && slices.Contains([]Action{Added, Adopted, Updated, Unchanged}, c.Action)
}

// The parts of a context that an update can change.
const (
	partServer     = "server"
	partCA         = "CA"
	partLogin      = "login"
	partNamespace  = "namespace"
	partProxy      = "proxy"
	partProtection = "protection"
	partSources    = "sources"
	partDetails    = "details"
)

// addPart records that a part has changed, which makes an unchanged context an updated one.
func (c *Change) addPart(part string) {
	if c.Action == Unchanged {
		c.Action = Updated
	}
	if c.Action == Updated && !slices.Contains(c.Parts, part) {
		c.Parts = append(c.Parts, part)
	}
}

func sorted(changes []Change) []Change {
	order := Actions()
	slices.SortStableFunc(changes, func(a, b Change) int {
		return cmp.Or(
			cmp.Compare(slices.Index(order, a.Action), slices.Index(order, b.Action)),
			cmp.Compare(a.Context, b.Context),
			cmp.Compare(a.Claim.Key, b.Claim.Key),
			cmp.Compare(a.Claim.Address, b.Claim.Address),
		)
	})
	return changes
}
