package plan

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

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
	uses map[string]int

	extensions func(*Entry) *mark.Extensions
	// origin returns the name of the file that has an entry.
	origin func(*Entry) *string
	clone  func(*Entry) *Entry
}

func clusterTable(config *api.Config) entryTable[api.Cluster] {
	uses := map[string]int{}
	for _, c := range config.Contexts {
		uses[c.Cluster]++
	}
	return entryTable[api.Cluster]{
		entries:    config.Clusters,
		uses:       uses,
		extensions: func(e *api.Cluster) *mark.Extensions { return &e.Extensions },
		origin:     func(e *api.Cluster) *string { return &e.LocationOfOrigin },
		clone:      (*api.Cluster).DeepCopy,
	}
}

func userTable(config *api.Config) entryTable[api.AuthInfo] {
	uses := map[string]int{}
	for _, c := range config.Contexts {
		uses[c.AuthInfo]++
	}
	return entryTable[api.AuthInfo]{
		entries:    config.AuthInfos,
		uses:       uses,
		extensions: func(e *api.AuthInfo) *mark.Extensions { return &e.Extensions },
		origin:     func(e *api.AuthInfo) *string { return &e.LocationOfOrigin },
		clone:      (*api.AuthInfo).DeepCopy,
	}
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
// that entry. The entry that the context refers to now is its own if it is marked
// with formerID, the ID that the context had before this sync.
func (t entryTable[Entry]) ownEntry(c *context, home, current, formerID string) string {
	isOwn := formerID != "" && t.markedID(current) == formerID
	name := current
	if !isOwn || !strings.Contains(current, c.entrySuffix()) {
		name = t.freeName(c)
		entry := new(Entry)
		if isOwn {
			entry = t.clone(t.entries[current])
			t.release(current)
		} else {
			t.uses[current]--
		}
		// An entry goes into its context's file, so that the file still works alone.
		*t.origin(entry) = home
		t.entries[name] = entry
		t.uses[name]++
	}
	mark.Write(t.extensions(t.entries[name]), mark.Mark{ID: c.mark.ID})
	return name
}

// freeName returns a name that no entry has, or that of an entry which a deleted
// context of the same cluster left behind.
func (t entryTable[Entry]) freeName(c *context) string {
	wanted := entryPrefix + c.name + c.entrySuffix()
	name := wanted
	for n := 2; ; n++ {
		isFree := t.entries[name] == nil || t.markedID(name) == c.mark.ID
		if isFree && t.uses[name] <= 0 {
			return name
		}
		name = wanted + "_" + strconv.Itoa(n)
	}
}

// entrySuffix stands for a context's cluster and login. kubectl merges the files
// of KUBECONFIG by name, so entries that differ must never share one, even if
// they were written into different files.
func (c *context) entrySuffix() string {
	login := c.mark.Login
	parts := []string{
		c.mark.ID, c.mark.Variant,
		login.AWSProfile, login.AWSRoleARN, login.AzureLogin, login.Credentials, string(login.Endpoint), login.Auth,
	}
	// These count only where they are set, so that other entries keep the names that they have.
	if login.GCPAccount != "" || login.GCPImpersonate != "" {
		parts = append(parts, login.GCPAccount, login.GCPImpersonate)
	}
	parts = slices.Concat(parts, c.mark.Wrapper, c.mark.LoginEnv)
	// An ID that is no cloud address is only a place in a state, which another cluster may take.
	if c.mark.Identity().ID() == "" && len(c.mark.Fingerprints) > 0 {
		parts = append(parts, string(c.mark.Fingerprints[0]))
	}
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return "_" + hex.EncodeToString(sum[:digestSize])
}

// IsUniqueEntryName reports whether the name of an entry of ours ends as [context.entrySuffix] makes it.
func IsUniqueEntryName(name string) bool {
	digest, err := hex.DecodeString(name[strings.LastIndex(name, "_")+1:])
	return err == nil && len(digest) == digestSize && strings.Count(name, "_") > 1
}

const digestSize = 4

// renameEntries gives the entries that are a context's own the names that they should have.
func (x *index) renameEntries(c *context) {
	entry := x.config.Contexts[c.name]
	if x.clusters.markedID(entry.Cluster) == c.mark.ID {
		entry.Cluster = x.clusters.ownEntry(c, entry.LocationOfOrigin, entry.Cluster, c.mark.ID)
	}
	if x.users.markedID(entry.AuthInfo) == c.mark.ID {
		entry.AuthInfo = x.users.ownEntry(c, entry.LocationOfOrigin, entry.AuthInfo, c.mark.ID)
	}
}

// hasStrayEntry reports whether a context refers to an entry that was written for
// another cluster. That happens when an earlier file of KUBECONFIG has one of the same name.
func (x *index) hasStrayEntry(c *context) bool {
	entry := x.config.Contexts[c.name]
	isStray := func(id string) bool { return id != "" && id != c.storedMark.ID && id != c.mark.ID }
	return isStray(x.clusters.markedID(entry.Cluster)) || isStray(x.users.markedID(entry.AuthInfo))
}
