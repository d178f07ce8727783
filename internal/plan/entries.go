package plan

import (
	"strconv"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
)

// entryPrefix keeps our entries apart from those of aws, az and gcloud, which
// replace any entry that has the name they want.
const entryPrefix = "tfctx_"

// entryTable is a kubeconfig's cluster entries, or its user entries.
type entryTable[Entry api.Cluster | api.AuthInfo] struct {
	entries map[string]*Entry
	// uses counts the contexts that refer to each entry.
	uses       map[string]int
	extensions func(*Entry) *mark.Extensions
}

func clusterTable(config *api.Config) entryTable[api.Cluster] {
	uses := map[string]int{}
	for _, c := range config.Contexts {
		uses[c.Cluster]++
	}
	extensions := func(e *api.Cluster) *mark.Extensions { return &e.Extensions }
	return entryTable[api.Cluster]{entries: config.Clusters, uses: uses, extensions: extensions}
}

func userTable(config *api.Config) entryTable[api.AuthInfo] {
	uses := map[string]int{}
	for _, c := range config.Contexts {
		uses[c.AuthInfo]++
	}
	extensions := func(e *api.AuthInfo) *mark.Extensions { return &e.Extensions }
	return entryTable[api.AuthInfo]{entries: config.AuthInfos, uses: uses, extensions: extensions}
}

// markedID returns the ID in an entry's mark, or "" unless the entry is ours.
func (t entryTable[Entry]) markedID(name string) string {
	entry := t.entries[name]
	if entry == nil {
		return ""
	}
	m, status := mark.Read(*t.extensions(entry))
	if status != mark.Ours {
		return ""
	}
	return m.ID
}

// release ends one use of an entry, and deletes an entry of ours that has none left.
func (t entryTable[Entry]) release(name string) {
	t.uses[name]--
	if t.uses[name] <= 0 && t.markedID(name) != "" {
		delete(t.entries, name)
	}
}

// ownEntry returns the name of the entry that a context may write to, and marks
// that entry. The context keeps the one that it refers to now if that is marked
// with formerID, the ID that the context had before this sync.
func (t entryTable[Entry]) ownEntry(c *context, current, formerID string) string {
	name := current
	if formerID == "" || t.markedID(current) != formerID {
		t.uses[current]--
		name = t.freeName(c)
		t.uses[name]++
	}
	if t.entries[name] == nil {
		t.entries[name] = new(Entry)
	}
	mark.Write(t.extensions(t.entries[name]), mark.Mark{ID: c.mark.ID})
	return name
}

// freeName returns a name that no entry has, or that of an entry which a deleted
// context of the same cluster left behind.
func (t entryTable[Entry]) freeName(c *context) string {
	name := entryPrefix + c.name
	for n := 2; ; n++ {
		isFree := t.entries[name] == nil || t.markedID(name) == c.mark.ID
		if isFree && t.uses[name] <= 0 {
			return name
		}
		name = entryPrefix + c.name + "_" + strconv.Itoa(n)
	}
}
