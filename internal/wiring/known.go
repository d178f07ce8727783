package wiring

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// This file searches the clusters that are on record: in the stack's state, and
// in the user's contexts. The state comes first.

// clustersOf describes the clusters of some contexts. A context that lacks its
// cluster entry reaches none, and is left out.
func clustersOf(found []*contexts.Context) []Cluster {
	var clusters []Cluster
	for _, c := range found {
		if c.Cluster == nil {
			continue
		}
		login := c.Login()
		clusters = append(clusters, Cluster{Facts: c.Facts(), Context: c, UsesEntra: login.Access.Entra, awsProfile: login.Options.AWSProfile})
	}
	return clusters
}

func isKeptCurrent(c *contexts.Context) bool { return c.IsPrimary() && !c.IsStale() }

func only(clusters []Cluster, keep func(Cluster) bool) []Cluster {
	return slices.DeleteFunc(slices.Clone(clusters), func(c Cluster) bool { return !keep(c) })
}

// bestOf returns the cluster of the context that has a name, or else the first
// cluster that has the given CA, or else the first of all.
func bestOf(clusters []Cluster, ca []byte, contextName string) Cluster {
	for _, c := range clusters {
		if c.Context != nil && c.Context.Name == contextName {
			return c
		}
	}
	for _, c := range clusters {
		if same.CA(c.CA, ca) == same.Yes {
			return c
		}
	}
	return clusters[0]
}

// clusterAt describes the cluster at a server. The CA and the name of the context
// that lead there, if they are known, choose among the clusters with that address.
func (w *Wiring) clusterAt(server string, ca []byte, contextName string) Cluster {
	found := Cluster{Facts: same.Facts{Servers: []string{server}, CA: ca}}
	candidates := only(w.inState, func(c Cluster) bool { return c.HasServer(server) })
	candidates = append(candidates, clustersOf(w.contexts.AtServer(server))...)

	likely := only(candidates, func(c Cluster) bool { return same.CA(c.CA, ca) != same.No })
	if len(likely) == 0 {
		// A cluster that is kept up to date has this address now, so the given CA is the odd one.
		likely = only(candidates, Cluster.IsKeptCurrent)
	}
	if len(likely) == 0 {
		return found
	}
	// The state knows more of a cluster than a context does.
	if likely[0].StateAddress != "" {
		contextName = ""
	}
	found = bestOf(likely, ca, contextName)
	if len(found.CA) == 0 {
		found.CA = ca
	}
	return found
}

// clusterWithCA returns the first cluster that has a CA, or an empty one.
func (w *Wiring) clusterWithCA(ca []byte) Cluster {
	for _, c := range slices.Concat(w.inState, clustersOf(w.contexts.WithCA(ca))) {
		if same.CA(c.CA, ca) == same.Yes {
			return c
		}
	}
	return Cluster{}
}

// CurrentClustersLike returns the clusters that are kept up to date, and that have
// a cluster's name or a CA.
func (w *Wiring) CurrentClustersLike(named Cluster, ca []byte) []Cluster {
	near := slices.Concat(w.contexts.WithClusterName(named.Name), w.contexts.WithCA(ca))
	slices.SortFunc(near, func(a, b *contexts.Context) int { return strings.Compare(a.Name, b.Name) })
	return only(slices.Concat(w.inState, clustersOf(slices.Compact(near))), func(c Cluster) bool {
		return c.IsKeptCurrent() && (named.IsNamesakeOf(c) || same.CA(c.CA, ca) == same.Yes)
	})
}

// contextOf returns the user's context for a cluster, or nil. Among several it
// takes the preferred one, and else one that has the cluster's CA.
func (w *Wiring) contextOf(c Cluster, preferred string) *contexts.Context {
	near := clustersOf(w.contexts.Near(c.Facts))
	matches := only(near, c.Is)
	if len(matches) == 0 {
		matches = only(near, func(other Cluster) bool { return same.LooksRebuilt(c.Facts, other.Facts) })
	}
	if len(matches) == 0 && len(c.Servers) == 0 && c.Foreign != nil {
		matches = w.syncedFromOwner(c)
	}
	if len(matches) == 0 {
		return w.onlyNamesake(c)
	}
	return bestOf(matches, c.CA, preferred).Context
}

// syncedFromOwner returns the contexts that came from the very resource which
// makes a cluster, in this stack or in the one whose output tells of it.
func (w *Wiring) syncedFromOwner(c Cluster) []Cluster {
	var state, address string
	switch {
	case c.Foreign != nil:
		state = c.Foreign.Owner.State
		address = c.Foreign.Address
	case c.IsMade() && w.State == nil && !w.Stack.SharesState():
		// A stack without an address has no contexts.
		state, _ = w.Stack.Address()
		address = c.Resource.Address
	}
	return only(clustersOf(w.contexts.ClaimedBy(state)), func(other Cluster) bool {
		hasName := c.Name == "" || c.Name == other.Name && (!c.InCloud() || same.Namesakes(c.Identity, other.Identity))
		return hasName && slices.ContainsFunc(other.Context.Mark.Claims, func(claim mark.Claim) bool {
			// A name is enough, since an outline or an unknown count may leave the address open.
			return claim.Key == state && (claim.Address == address || c.Name != "")
		})
	})
}

// isMadeElsewhere reports whether a context's cluster is managed in another state than the one that is known to make c.
func isMadeElsewhere(other, c Cluster) bool {
	if c.Foreign == nil || !c.Foreign.IsMade || c.Foreign.Owner.State == "" {
		return false
	}
	return slices.ContainsFunc(other.Context.Mark.Claims, func(claim mark.Claim) bool {
		return claim.Rank == mark.Rank(cluster.Managed) && !source.IsPipe(claim.Key) && !strings.HasPrefix(c.Foreign.Owner.State, claim.Key)
	})
}

// lookalikeOf returns the name of a context that has a cluster's server and another
// CA, or "". The cluster may have been rebuilt, or the address may be used twice.
func (w *Wiring) lookalikeOf(c Cluster) string {
	for _, other := range clustersOf(w.contexts.Near(c.Facts)) {
		if same.CA(c.CA, other.CA) == same.No && !c.Differs(other) {
			return other.Context.Name
		}
	}
	return ""
}

// onlyNamesake returns the context for a cluster that the code reads by its name
// alone. It returns nil unless all the namesakes may be one cluster.
func (w *Wiring) onlyNamesake(c Cluster) *contexts.Context {
	// A cluster that this stack has yet to make is not the namesake that exists.
	if len(c.Servers) > 0 || c.IsMade() || c.hasUnknownPlace {
		return nil
	}
	namesakes := only(clustersOf(w.contexts.WithClusterName(c.Name)), c.IsNamesakeOf)
	namesakes = slices.DeleteFunc(namesakes, func(other Cluster) bool { return isMadeElsewhere(other, c) })
	if len(namesakes) == 0 || slices.ContainsFunc(namesakes, namesakes[0].Differs) {
		return nil
	}
	return namesakes[0].Context
}

// disagreesWithState reports whether a context has another endpoint than the state gives its cluster.
func disagreesWithState(match *contexts.Context, c Cluster) bool {
	if c.StateAddress == "" {
		return false
	}
	if isKeptCurrent(match) {
		return same.Endpoint(match.Facts(), c.Facts) == same.No
	}
	// Any other context may go through a tunnel, so only its CA counts.
	return same.CA(match.CA(), c.CA) == same.No
}

// ContextFor returns the name of the user's context for a cluster, if a provider's
// kubeconfig has that context with the same endpoint. Otherwise it returns "".
func (w *Wiring) ContextFor(c Cluster, k Kubeconfig) string {
	match := w.contextOf(c, "")
	if match == nil || k.Config.Contexts[match.Name] == nil {
		return ""
	}
	entry := k.Config.Clusters[k.Config.Contexts[match.Name].Cluster]
	if entry == nil {
		return ""
	}
	ca := contexts.ReadCA(w.Stack.Environment().Files, entry)
	there := same.Facts{Servers: []string{w.contexts.ServerBehind(entry, ca)}, CA: ca}
	if same.Endpoint(match.Facts(), there) == same.No {
		return ""
	}
	return match.Name
}
