package plan

import (
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// index is the kubeconfig that a plan edits, seen as our contexts and everything else.
type index struct {
	config *api.Config
	// stored describes the contexts as they were before the plan.
	stored *contexts.Set
	// ours has the contexts that sync wrote, in the order of their names.
	ours []*context
	// adopted has the names of the other tools' contexts that this plan takes over.
	adopted map[string]bool

	clusters entryTable[api.Cluster]
	users    entryTable[api.AuthInfo]
}

func newIndex(config *api.Config) *index {
	x := &index{
		config:   config,
		stored:   contexts.New(config),
		adopted:  map[string]bool{},
		clusters: clusterTable(config),
		users:    userTable(config),
	}
	for _, c := range x.stored.Ours() {
		x.ours = append(x.ours, &context{name: c.Name, mark: c.Mark, storedMark: c.Mark, storedCluster: c.Entry.Cluster})
	}
	return x
}

// unreadableContext returns a context of a cluster whose mark is damaged, or is
// of a later version. It returns "" if there is none.
func (x *index) unreadableContext(id string) string {
	for _, c := range x.stored.WithID(id) {
		if c.MarkStatus == mark.Unreadable && c.Mark.ID == id {
			return c.Name
		}
	}
	return ""
}

// unmanagedDuplicate returns a context that another tool wrote for a cluster, or
// "". Among several it prefers the current one.
func (x *index) unmanagedDuplicate(s cluster.Sighting) string {
	facts := same.FactsOf(s)
	var sure, unsure []*contexts.Context
	for _, c := range x.stored.Near(facts) {
		if c.MarkStatus != mark.Unmarked || x.adopted[c.Name] || !facts.HasServer(c.Server()) {
			continue
		}
		switch same.Cluster(facts, c.Facts()) {
		case same.Yes:
			sure = append(sure, c)
		case same.CannotTell:
			unsure = append(unsure, c)
		case same.No:
			// Private clusters share addresses, and this is another one's context.
		}
	}
	// A context at the cluster's address may be from before a rebuild. If the
	// address has several CAs, there is no telling which of them that would be.
	hasOtherCA := func(c *contexts.Context) bool { return same.CA(c.CA(), unsure[0].CA()) == same.No }
	found := sure
	if len(sure) == 0 && !slices.ContainsFunc(unsure, hasOtherCA) {
		found = unsure
	}
	switch {
	case len(found) == 0:
		return ""
	case slices.Contains(found, x.stored.Named(x.config.CurrentContext)):
		return x.config.CurrentContext
	default:
		return found[0].Name
	}
}

// entriesOf returns the cluster and the user that a context refers to now. Either may be nil.
func (x *index) entriesOf(name string) (*api.Cluster, *api.AuthInfo) {
	entry := x.config.Contexts[name]
	if entry == nil {
		return nil, nil
	}
	return x.config.Clusters[entry.Cluster], x.config.AuthInfos[entry.AuthInfo]
}

// describe returns the change that says what has happened to a context.
func (x *index) describe(action Action, c *context) Change {
	change := Change{
		Action:   action,
		Context:  c.name,
		Variant:  c.mark.Variant,
		Identity: c.mark.Identity(),
		ID:       c.mark.ID,
		Claim:    c.mark.Terraform(),
		Sighted:  len(c.sightings) > 0,
	}
	if clusterEntry, _ := x.entriesOf(c.name); clusterEntry != nil {
		change.Server = c.mark.ServerOf(clusterEntry)
	}
	return change
}

func (x *index) saveMark(c *context) { mark.Write(&x.config.Contexts[c.name].Extensions, c.mark) }

// remove deletes a context, and those of its entries that are ours and that no
// other context uses.
func (x *index) remove(c *context) {
	entry := x.config.Contexts[c.name]
	delete(x.config.Contexts, c.name)
	if x.config.CurrentContext == c.name {
		x.config.CurrentContext = ""
	}
	x.clusters.release(entry.Cluster)
	x.users.release(entry.AuthInfo)
}
