package upkeep

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Search says how to look for what is dead.
type Search struct {
	Store kubeconfig.Store
	Pool  *cloud.Pool
	// Timeout is how long the clouds have to answer. With NoCloud they are not asked.
	Timeout time.Duration
	NoCloud bool
}

// FindDead plans to remove what is known to be of no more use. It changes nothing.
func FindDead(ctx context.Context, search Search) (*Plan, error) {
	p, err := newPlan(search.Store)
	if err != nil {
		return nil, err
	}
	answers := askClouds(ctx, search, p.set)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	var dead []Item
	for _, c := range p.set.All() {
		item := p.examine(c, answers)
		if item.Reason != "" {
			dead = append(dead, item)
		}
	}
	p.addContexts(p.setAsideKeys(dead))
	p.addUnused()
	return p, nil
}

// examine returns an item that has a reason if the context is dead, and notes what could not be checked.
func (p *Plan) examine(c *contexts.Context, answers map[string]answer) Item {
	item := Item{Entry: Entry{Kind: Context, Name: c.Name}}
	if c.MarkStatus == mark.Unreadable {
		p.addUnchecked(c.Name, problem.New("the mark is damaged, or is a later tfctx's").Try("upgrade tfctx, or name the context to remove it"))
		return item
	}
	if c.Cluster == nil {
		return p.examineClusterless(c, item)
	}

	said, isInCloud := answers[c.Name]
	if said.evidence != "" {
		item.Reason = Gone
		item.Evidence = said.evidence
		return item
	}
	for _, synced := range p.set.AtServer(c.Server()) {
		if answers[synced.Name].evidence == "" && isDuplicate(c, synced) {
			item.Reason = Duplicate
			item.DuplicateOf = synced.Name
			item.Evidence = "same server, login and namespace as the synced context " + synced.Name
			return item
		}
	}
	if said.err != nil {
		p.addUnchecked(c.Name, said.err)
	}
	if !isInCloud {
		p.Cloudless++
	}
	return item
}

func (p *Plan) examineClusterless(c *contexts.Context, item Item) Item {
	for _, path := range p.store.Paths {
		if !files.Exists(path) {
			p.addUnchecked(c.Name, problem.New("the cluster entry may be in %s, which is missing", path).Try("bring that file back, or take it out of KUBECONFIG"))
			return item
		}
	}
	item.Reason = NoCluster
	item.Evidence = fmt.Sprintf("its cluster entry %q is missing", c.Entry.Cluster)
	return item
}

// addUnchecked gathers the contexts that share a cause, so that an expired login is told once.
func (p *Plan) addUnchecked(name string, err error) {
	i := slices.IndexFunc(p.Unchecked, func(u Unchecked) bool { return u.Err.Error() == err.Error() })
	if i < 0 {
		p.Unchecked = append(p.Unchecked, Unchecked{Contexts: []string{name}, Err: err})
		return
	}
	p.Unchecked[i].Contexts = append(p.Unchecked[i].Contexts, name)
}

// setAsideKeys keeps the dead contexts that would take inline keys with them, and returns the others.
func (p *Plan) setAsideKeys(dead []Item) []Item {
	used := p.usesWithout(dead)
	wouldLoseKeys := func(e Entry) bool { return used[e] == "" && e.contentIn(p.set.Config).holdsSecret() }
	var rest []Item
	for _, item := range dead {
		if slices.ContainsFunc(entriesOf(p.set.Named(item.Name).Entry), wouldLoseKeys) {
			p.Kept = append(p.Kept, item)
		} else {
			rest = append(rest, item)
		}
	}
	return rest
}

// addUnused adds the clusters and users that no context in any of the files refers to.
func (p *Plan) addUnused() {
	config := p.set.Config
	var all []Entry
	for _, name := range sortedNames(config.Clusters) {
		all = append(all, Entry{Kind: Cluster, Name: name})
	}
	for _, name := range sortedNames(config.AuthInfos) {
		all = append(all, Entry{Kind: User, Name: name})
	}

	used := usesIn(config, p.hidden)
	for _, entry := range all {
		held := entry.contentIn(config)
		if used[entry] != "" || held.hasUnreadableMark() {
			continue
		}
		item := Item{Entry: entry, Reason: Unused, Evidence: "no context uses it"}
		if held.holdsSecret() {
			p.Kept = append(p.Kept, item)
		} else {
			p.Remove = append(p.Remove, item)
		}
	}
}
