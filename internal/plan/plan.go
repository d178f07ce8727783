// Package plan turns what sources say, and a kubeconfig, into the kubeconfig
// that should be and a list of the changes. It writes no file and asks no
// server. docs/sync.md states the rules.
//
// A sync has four steps, each with its files:
//
//  1. moves.go and match.go give each of our contexts the sightings of its cluster.
//  2. claims.go withdraws the claims that sources no longer make.
//  3. reconcile.go updates each context from the sighting that may be believed.
//  4. add.go gives a context to each cluster that has none.
//
// Along the way, serials.go knows an old copy of a state for what it is, and
// stale.go deals with the contexts whose clusters are gone.
package plan

import (
	"cmp"
	"errors"
	"reflect"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/history"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Options are the user's choices for one sync.
type Options struct {
	// Namespace, unless it is nil, is set on every context that is synced.
	Namespace *string
	// Name is the template for the names of new contexts.
	Name string
	// Variant, if it is set, names a second context for each cluster. The login flags and the namespace are for that alone.
	Variant string
	// LoginFlags has those of [LoginFlagNames] that are given.
	LoginFlags []string
	// Filter holds for every source.
	Filter filter.Filter

	Settings     settings.User
	TrustServers []string

	Prune, Adopt, Force bool

	// History is what earlier syncs have seen. This sync adds to it.
	History *history.History

	// ChooseLogin applies the user's login flags to one context.
	ChooseLogin func(LoginQuestion) platform.Options
	// IsMissingFile reports whether a source's key is the path of a file that is no longer there.
	IsMissingFile func(key string) bool
	// ReadKubeconfig, if it is set, returns one file of the kubeconfig alone. That is empty if it cannot be read.
	ReadKubeconfig func(path string) *api.Config
}

// LoginQuestion asks how one context is to log in.
type LoginQuestion struct {
	// Options has the choices so far: the context's own, under those of the settings.
	Options  platform.Options
	Sighting cluster.Sighting
	// IsNew is set for a context that has no earlier choices to keep.
	IsNew bool
	// IgnoresFlags is set if the login flags are for another context of the cluster.
	IgnoresFlags bool
	// Creator is the AWS login that made the cluster, if the code tells.
	Creator mark.Login
	// SearchDir is the directory in or below which its state was found among others, or "".
	SearchDir string
}

// planner holds one sync while it is worked out.
type planner struct {
	Options
	*index

	// sources has those that could be read, by key.
	sources map[string]source.Source
	// wasKnown has the keys of the sources that had a claim before this sync.
	wasKnown map[string]bool
	// absentFrom maps the ID of each cluster that a cloud does not have to that cloud's key.
	absentFrom map[string]string
	// notReady has the IDs of the clusters that a cloud says are not running.
	notReady map[string]bool
	// newClusters are those that have no context yet.
	newClusters []cluster.Cluster
	// hasNewClusters has the keys of their sources.
	hasNewClusters map[string]bool
	// overruled maps each state that --force has accepted at a lower serial to the serial that it had.
	overruled map[cluster.Source]uint64

	changes []Change
}

// Sync brings config in line with the sources, and returns what it changed.
func Sync(config *api.Config, sources []source.Source, o Options) []Change {
	p := &planner{
		Options:        o,
		index:          newIndex(config),
		sources:        map[string]source.Source{},
		wasKnown:       map[string]bool{},
		absentFrom:     map[string]string{},
		notReady:       map[string]bool{},
		hasNewClusters: map[string]bool{},
		overruled:      map[cluster.Source]uint64{},
	}
	claims := p.everyClaim()
	for _, claim := range claims {
		p.wasKnown[claim.Key] = true
	}
	p.History.KeepSerialsOf(claims)
	p.History.FollowUndo(func(key string) string { return digestOfContexts(p.stored, key) })
	sources = p.withoutRolledBack(sources, claims)
	var sightings []cluster.Sighting
	for _, s := range sources {
		if s.Status != cluster.Failed {
			p.addSource(s)
			sightings = append(sightings, s.Sightings...)
		}
	}

	p.recordSerials()
	p.followMoves()
	p.match(cluster.Merge(sightings))
	for _, c := range p.ours {
		if p.passesFilters(c) {
			p.withdrawClaims(c)
			p.reconcile(c)
			p.finish(c)
		}
	}
	// New contexts come last, so that a name which has been pruned is free again.
	p.addContexts()
	p.recordOverruled()
	p.reportSkips(sources)
	return sorted(p.changes)
}

func (p *planner) addSource(s source.Source) {
	p.sources[s.Key()] = s
	for _, skip := range s.Skipped {
		if s.IsCloud && errors.Is(skip.Err, cloud.ErrNotReady) {
			p.notReady[skip.ID()] = true
		}
	}
	for _, id := range s.Absent {
		p.absentFrom[id] = s.Key()
	}
}

// finish stores the mark of an existing context, and records what became of it.
func (p *planner) finish(c *context) {
	change := p.describe(Unchanged, c)
	if c.isSynced() {
		change = c.outcome
	}
	if c.isSynced() && c.mark.Variant == "" {
		change.WantedName = p.wantedName(c)
		if p.Adopt {
			change.UnmanagedDuplicate = p.unmanagedDuplicate(c.sightings[0])
		}
	}

	stored := c.storedMark
	if !reflect.DeepEqual(stored, c.mark) {
		p.saveMark(c)
		reportMarkChanges(&change, withoutSearches(stored), withoutSearches(c.mark))
	}

	if c.mark.Stale() {
		p.finishStale(c)
		return
	}
	change.Hint = cmp.Or(c.hint, change.Hint, p.replacedRoleHint(c))
	change.HasRenamedEntries = change.Action == Unchanged && c.storedCluster != p.config.Contexts[c.name].Cluster
	if p.hasStrayEntry(c) {
		change.Hint = problem.New("context %q reaches another cluster than its own: two files of KUBECONFIG have an entry of one name", c.name).
			Try("sync its source, which gives it entries of its own; for every context, run: kubectl tfctx sync --all")
	}
	// A context that this sync has nothing to do with gets no line.
	if c.isSynced() || change.Action != Unchanged || change.Hint != nil {
		p.changes = append(p.changes, change)
	}
}

func reportMarkChanges(change *Change, before, after mark.Mark) {
	if !reflect.DeepEqual(before.Claims, after.Claims) || !reflect.DeepEqual(before.Gone, after.Gone) {
		change.addPart(partSources)
	}
	if change.Action == Unchanged && !reflect.DeepEqual(before, after) {
		change.addPart(partDetails)
	}
}

// withoutSearches leaves out how a context's states were found, which is no news about the context.
func withoutSearches(m mark.Mark) mark.Mark {
	m.Claims = slices.Clone(m.Claims)
	for i := range m.Claims {
		m.Claims[i].Search = mark.Search{}
	}
	return m
}

// reportSkips records what the sources hold that may be a cluster, and cannot be used.
func (p *planner) reportSkips(sources []source.Source) {
	for _, s := range sources {
		for _, skip := range s.Skipped {
			if p.skipPassesFilters(s, skip) {
				p.report(Skipped, "", skip.Identity, skip.Origin, skip.Err)
			}
		}
	}
}

// report records why a cluster is skipped, or why a source is out of date.
func (p *planner) report(action Action, contextName string, id cluster.Identity, from cluster.Origin, err error) {
	p.changes = append(p.changes, Change{
		Action:   action,
		Context:  contextName,
		Identity: id,
		ID:       id.ID(),
		Claim:    p.claimOf(from),
		Err:      err,
	})
}
