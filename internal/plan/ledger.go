package plan

import (
	"maps"
	"slices"
	"strconv"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// ledger is a kubeconfig seen as our contexts and everything else.
type ledger struct {
	config *api.Config
	// contexts has ours, by name.
	contexts []*context
	// unreadable maps an ID to a context whose mark we must keep our hands off.
	unreadable map[string]string
	// unmarked maps a server to the other contexts that use it.
	unmarked map[cluster.Fingerprint][]string
	// clusterUses and userUses count the contexts that refer to each entry.
	clusterUses, userUses map[string]int
}

// context is one of our contexts.
type context struct {
	name string
	mark mark.Mark
	// sightings are this run's, best first.
	sightings cluster.Cluster
	// outcome is what the sightings did to it, if any was accepted.
	outcome Change
	// refused has the sightings that disagree and have no claim.
	refused cluster.Cluster
	hint    error
	// isNew is set until a context that is not adopted has been stored.
	isNew bool
}

func newLedger(config *api.Config) *ledger {
	l := &ledger{
		config: config, unreadable: map[string]string{}, unmarked: map[cluster.Fingerprint][]string{},
		clusterUses: map[string]int{}, userUses: map[string]int{},
	}
	for _, name := range slices.Sorted(maps.Keys(config.Contexts)) {
		entry := config.Contexts[name]
		l.clusterUses[entry.Cluster]++
		l.userUses[entry.AuthInfo]++
		switch m, status := mark.Read(entry.Extensions); status {
		case mark.Ours:
			l.contexts = append(l.contexts, &context{name: name, mark: m})
		case mark.Unreadable:
			l.unreadable[m.ID] = name
		case mark.Unmarked:
			if c := config.Clusters[entry.Cluster]; c != nil {
				l.unmarked[serverKey(c.Server)] = append(l.unmarked[serverKey(c.Server)], name)
			}
		}
	}
	return l
}

func serverKey(server string) cluster.Fingerprint { return cluster.NewFingerprint(server, nil) }

// twin returns an unmarked context that has one of s's servers, for choice the
// current one.
func (l *ledger) twin(s cluster.Sighting) string {
	var names []string
	for _, server := range s.Servers() {
		names = append(names, l.unmarked[serverKey(server)]...)
	}
	if slices.Contains(names, l.config.CurrentContext) {
		return l.config.CurrentContext
	}
	return append(names, "")[0]
}

// entries returns the cluster and user that a context refers to, or nil.
func (l *ledger) entries(name string) (*api.Cluster, *api.AuthInfo) {
	entry := l.config.Contexts[name]
	if entry == nil {
		return nil, nil
	}
	return l.config.Clusters[entry.Cluster], l.config.AuthInfos[entry.AuthInfo]
}

// change describes what has happened to c.
func (l *ledger) change(action Action, c *context) Change {
	change := Change{
		Action: action, Context: c.name, Variant: c.mark.Variant, Identity: c.mark.Identity(), ID: c.mark.ID, Claim: c.mark.Terraform(), Sighted: len(c.sightings) > 0,
	}
	if server, _ := l.entries(c.name); server != nil {
		change.Server = server.Server
	}
	return change
}

func (l *ledger) saveMark(c *context) { mark.Write(&l.config.Contexts[c.name].Extensions, c.mark) }

// remove deletes a context, and those of its entries that are ours and that no
// other context uses.
func (l *ledger) remove(c *context) {
	entry := l.config.Contexts[c.name]
	delete(l.config.Contexts, c.name)
	if l.config.CurrentContext == c.name {
		l.config.CurrentContext = ""
	}
	l.clusters().release(entry.Cluster)
	l.users().release(entry.AuthInfo)
}

// shelf is the cluster entries or the user entries.
type shelf[E api.Cluster | api.AuthInfo] struct {
	entries    map[string]*E
	uses       map[string]int
	extensions func(*E) *mark.Extensions
}

func (l *ledger) clusters() shelf[api.Cluster] {
	return shelf[api.Cluster]{l.config.Clusters, l.clusterUses, func(e *api.Cluster) *mark.Extensions { return &e.Extensions }}
}

func (l *ledger) users() shelf[api.AuthInfo] {
	return shelf[api.AuthInfo]{l.config.AuthInfos, l.userUses, func(e *api.AuthInfo) *mark.Extensions { return &e.Extensions }}
}

// owner returns the ID in an entry's mark, or "" unless the entry is ours.
func (s shelf[E]) owner(name string) string {
	if e := s.entries[name]; e != nil {
		if m, status := mark.Read(*s.extensions(e)); status == mark.Ours {
			return m.ID
		}
	}
	return ""
}

func (s shelf[E]) release(name string) {
	if s.uses[name]--; s.uses[name] <= 0 && s.owner(name) != "" {
		delete(s.entries, name)
	}
}

// entryPrefix keeps our entries apart from those of aws, az and gcloud, which
// replace any that has the name they want.
const entryPrefix = "tfctx_"

// claim returns c's own entry and makes *ref name it. That is the entry which
// *ref names already if it is marked with the given ID, else one that a deleted
// context of this cluster left behind, else a new one.
func (s shelf[E]) claim(c *context, formerID string, ref *string) *E {
	if formerID == "" || s.owner(*ref) != formerID {
		s.uses[*ref]--
		*ref = entryPrefix + c.name
		for n := 2; s.uses[*ref] > 0 || s.entries[*ref] != nil && s.owner(*ref) != c.mark.ID; n++ {
			*ref = entryPrefix + c.name + "_" + strconv.Itoa(n)
		}
		s.uses[*ref]++
	}
	if s.entries[*ref] == nil {
		s.entries[*ref] = new(E)
	}
	mark.Write(s.extensions(s.entries[*ref]), mark.Mark{ID: c.mark.ID})
	return s.entries[*ref]
}
