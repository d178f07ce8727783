package stackmap

import (
	"cmp"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Cluster is one cluster, with the stacks around it.
type Cluster struct {
	cluster.Identity

	Server, Context string
	// Maker is nil if no stack on the map makes it. Made is then nil too.
	Maker *Stack
	Made  *Made
	Users []User
}

// User is a stack that reaches a cluster, with the providers by which it does.
type User struct {
	*Stack

	Providers []string
}

// Label names the cluster as well as it is known.
func (c *Cluster) Label() string { return cmp.Or(c.Name, c.Context, c.Server, "(name unknown)") }

// clusterIndex finds a cluster by what a provider knows of it.
type clusterIndex struct {
	byStack   map[*Stack][]*Cluster
	byState   map[string][]*Cluster
	byDir     map[Ref][]*Cluster
	byName    map[string][]*Cluster
	byContext map[string]*Cluster
	// others has those that no stack makes, by all that is known of them.
	others map[wiring.Target]*Cluster
}

func (m *Map) groupByCluster() {
	index := clusterIndex{
		byStack:   map[*Stack][]*Cluster{},
		byState:   map[string][]*Cluster{},
		byDir:     map[Ref][]*Cluster{},
		byName:    map[string][]*Cluster{},
		byContext: map[string]*Cluster{},
		others:    map[wiring.Target]*Cluster{},
	}
	for _, s := range m.Stacks {
		for _, made := range s.Makes {
			c := &Cluster{Identity: made.Identity, Server: made.Server, Context: made.Context, Maker: s, Made: made}
			m.Clusters = append(m.Clusters, c)
			index.add(c)
		}
	}
	for _, s := range m.Stacks {
		for _, reach := range s.Reaches {
			reach.Cluster = index.find(s, reach)
			if reach.Cluster == nil {
				reach.Cluster = m.otherCluster(index, reach)
			}
			if reach.Cluster != nil {
				reach.Cluster.addUser(s, reach.Provider)
			}
		}
	}
	slices.SortStableFunc(m.Clusters, func(a, b *Cluster) int {
		// Those without a name come last.
		return cmp.Or(min(len(b.Name), 1)-min(len(a.Name), 1), cmp.Compare(a.Label(), b.Label()))
	})
}

func (x clusterIndex) add(c *Cluster) {
	s := c.Maker
	dir := Ref{Path: s.dir, Env: s.Env}
	x.byStack[s] = append(x.byStack[s], c)
	x.byDir[dir] = append(x.byDir[dir], c)
	x.byName[c.Name] = append(x.byName[c.Name], c)
	if s.key != "" {
		x.byState[s.key] = append(x.byState[s.key], c)
	}
	if c.Context != "" {
		x.byContext[c.Context] = c
	}
}

// find returns the cluster on the map that a provider reaches, or nil. It goes by the strongest evidence that there is.
func (x clusterIndex) find(s *Stack, reach *Reach) *Cluster {
	f := reach.foreign
	switch {
	case reach.madeAt != "":
		return onlyOne(x.byStack[s], func(c *Cluster) bool { return c.Made.Address == reach.madeAt })
	case x.byContext[reach.Context] != nil:
		return x.byContext[reach.Context]
	case f != nil && f.IsMade:
		near := x.byDir[Ref{Path: f.Owner.Dir, Env: f.Owner.Env}]
		if len(near) == 0 {
			near = x.byState[f.Owner.State]
		}
		return onlyOne(near, func(c *Cluster) bool {
			return c.Name == f.Name && (c.Name != "" || c.Made.Address == f.Address)
		})
	case reach.Kind == wiring.Known:
		// A data source has only a name, which is enough if no other cluster here has it.
		return onlyOne(x.byName[reach.Name], func(c *Cluster) bool {
			hasOtherContext := c.Context != "" && reach.Context != ""
			return same.Namesakes(c.Identity, reach.Identity) && !hasOtherContext
		})
	default:
		return nil
	}
}

func onlyOne(clusters []*Cluster, fits func(*Cluster) bool) *Cluster {
	found := slices.DeleteFunc(slices.Clone(clusters), func(c *Cluster) bool { return !fits(c) })
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// otherCluster returns a cluster that no stack is known to make, or nil if the provider's is not known.
func (m *Map) otherCluster(index clusterIndex, reach *Reach) *Cluster {
	if reach.Kind != wiring.Known || reach.Name+reach.Server+reach.Context == "" {
		return nil
	}
	key := wiring.Target{Identity: reach.Identity, Server: reach.Server}
	if reach.Context != "" {
		key = wiring.Target{Context: reach.Context}
	}
	if index.others[key] == nil {
		index.others[key] = &Cluster{Identity: reach.Identity, Server: reach.Server, Context: reach.Context}
		m.Clusters = append(m.Clusters, index.others[key])
	}
	return index.others[key]
}

func (c *Cluster) addUser(s *Stack, provider string) {
	if len(c.Users) == 0 || c.Users[len(c.Users)-1].Stack != s {
		c.Users = append(c.Users, User{Stack: s})
	}
	user := &c.Users[len(c.Users)-1]
	user.Providers = append(user.Providers, provider)
}
