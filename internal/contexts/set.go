package contexts

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/batch"
	"github.com/tfctx/kubectl-tfctx/internal/same"
)

// Set has the contexts of one kubeconfig, and finds them in constant time. It is
// safe for concurrent use, and does not follow later changes to the kubeconfig.
//
// A search returns the best contexts first: those that sync wrote as their
// cluster's primary one, and then the rest, each in the order of their names.
// Callers must not change the slices that they get.
type Set struct {
	// Config is the kubeconfig that the set describes.
	Config *api.Config

	all    []*Context
	byName map[string]*Context
	// routed has the contexts of ours that have a forwarded port or a tunnel.
	routed []*Context

	// Most commands need few of the indexes, so each is built when it is first used.
	byID          func() map[string][]*Context
	byClusterName func() map[string][]*Context
	bySource      func() map[string][]*Context
	byServer      func() map[same.Key][]*Context
	byCA          func() map[same.Key][]*Context
}

// Loader gives a merged kubeconfig. It is a store, or an outline that has been read from one.
type Loader interface {
	Load() (*api.Config, error)
}

// Load reads a kubeconfig, and describes its contexts.
func Load(from Loader) (*Set, error) {
	config, err := from.Load()
	if err != nil {
		return nil, err
	}
	return New(config), nil
}

// New describes the contexts of a merged kubeconfig.
func New(config *api.Config) *Set {
	s := &Set{Config: config, byName: map[string]*Context{}}
	s.all = describeAll(config)
	for _, c := range s.all {
		s.byName[c.Name] = c
	}
	s.shareRoutes()
	s.byID = indexBy(s.all, idKeys)
	s.byClusterName = indexBy(s.all, clusterNameKeys)
	s.bySource = indexBy(s.all, sourceKeys)
	s.byServer = indexBy(s.all, serverKeys)
	s.byCA = indexBy(s.all, caKeys)
	return s
}

// describeAll decodes the marks on every core, and returns the contexts in the order of their names.
func describeAll(config *api.Config) []*Context {
	describe := func(names []string) ([]*Context, error) {
		var described []*Context
		for _, name := range names {
			described = append(described, newContext(config, name))
		}
		return described, nil
	}
	all, _ := batch.Map(slices.Sorted(maps.Keys(config.Contexts)), describe) // describe never fails
	return all
}

// All returns every context, in the order of their names.
func (s *Set) All() []*Context { return s.all }

// Ours returns the contexts that sync wrote, in the order of their names.
func (s *Set) Ours() []*Context {
	var ours []*Context
	for _, c := range s.all {
		if c.IsOurs() {
			ours = append(ours, c)
		}
	}
	return ours
}

// Named returns the context that has a name, or nil.
func (s *Set) Named(name string) *Context { return s.byName[name] }

// WithID returns the contexts of the cluster that has an ID.
func (s *Set) WithID(id string) []*Context { return s.byID()[id] }

// WithClusterName returns the contexts whose clusters have a name.
func (s *Set) WithClusterName(name string) []*Context { return s.byClusterName()[name] }

// AtServer returns the contexts that have a server, however they spell it.
func (s *Set) AtServer(server string) []*Context { return s.byServer()[same.ServerKey(server)] }

// WithCA returns the contexts that have a CA.
func (s *Set) WithCA(ca []byte) []*Context { return s.byCA()[same.CAKey(ca)] }

// ClaimedBy returns the contexts that a source claims. The source is named by
// its key, such as a state's address, or by the directory that it was read through.
func (s *Set) ClaimedBy(keyOrDir string) []*Context { return s.bySource()[keyOrDir] }

// Near returns the contexts that share an ID or a server with a cluster. Only
// these can be sure to reach it; [same.Cluster] says which do.
func (s *Set) Near(facts same.Facts) []*Context {
	near := slices.Clone(s.WithID(facts.ID()))
	for _, server := range facts.Servers {
		near = append(near, s.AtServer(server)...)
	}
	slices.SortFunc(near, bestFirst)
	return slices.Compact(near)
}

func bestFirst(a, b *Context) int {
	switch {
	case a.IsPrimary() == b.IsPrimary():
		return cmp.Compare(a.Name, b.Name)
	case a.IsPrimary():
		return -1
	default:
		return 1
	}
}

// indexBy returns a function that builds an index once. An empty key is left out.
func indexBy[Key ~string](all []*Context, keysOf func(*Context) []Key) func() map[Key][]*Context {
	return sync.OnceValue(func() map[Key][]*Context {
		index := map[Key][]*Context{}
		for _, c := range slices.SortedFunc(slices.Values(all), bestFirst) {
			keys := keysOf(c)
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				if key != "" {
					index[key] = append(index[key], c)
				}
			}
		}
		return index
	})
}

func idKeys(c *Context) []string { return []string{c.Mark.ID, c.Identity.ID()} }

func clusterNameKeys(c *Context) []string { return []string{c.Identity.Name} }

func sourceKeys(c *Context) []string {
	var keys []string
	for _, claim := range c.Mark.Claims {
		keys = append(keys, claim.Key, claim.Dir)
	}
	return keys
}

func serverKeys(c *Context) []same.Key {
	if c.Cluster == nil {
		return nil
	}
	return []same.Key{same.ServerKey(c.Server())}
}

func caKeys(c *Context) []same.Key {
	if !same.IsPEM(c.CA()) {
		return nil
	}
	return []same.Key{same.CAKey(c.CA())}
}
