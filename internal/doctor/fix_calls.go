package doctor

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// supplyProvider returns the code that gives a module's call a provider for a
// cluster: one that is there, or else a new one.
func supplyProvider(w *wiring.Wiring, m *tfeval.Module, c wiring.Cluster, providerType string) string {
	for _, p := range w.Providers {
		if p.Module == m.Parent && p.Type == providerType && p.Cluster.Is(c) {
			return callPassing(m, providerType, p.LocalName())
		}
	}
	// A whole block cannot be written for every type of provider.
	if !slices.Contains(snippet.AllProviders(), snippet.Provider(providerType)) {
		return ""
	}
	alias := freeAlias(w, m, providerType)
	return newProviderBlock(w, c, providerType, alias, false).code + "\n" + callPassing(m, providerType, providerType+"."+alias)
}

// freeAlias returns an alias for a module's provider that the root does not have yet.
func freeAlias(w *wiring.Wiring, m *tfeval.Module, providerType string) string {
	alias := m.Call.Labels[0]
	hasAlias := func(p *wiring.Provider) bool { return p.Module.IsRoot() && p.Type == providerType && p.Alias == alias }
	for slices.ContainsFunc(w.Providers, hasAlias) {
		alias += "_cluster"
	}
	return alias
}

// callPassing returns a module's call with one provider set in its providers map.
func callPassing(m *tfeval.Module, providerType, provider string) string {
	pairs := []string{m.Code.NameOf(providerType) + " = " + provider}
	for _, pair := range tfconfig.Pairs(m.Call.Arguments["providers"].Expr) {
		key := strings.Join(tfconfig.Words(pair.KeyExpr), ".")
		if m.Code.TypeOf(key) != providerType {
			pairs = append(pairs, key+" = "+strings.Join(tfconfig.Words(pair.ValueExpr), "."))
		}
	}
	slices.Sort(pairs)
	return blockWith(m.Call, "providers = {\n"+strings.Join(pairs, "\n")+"\n}")
}

// blockWith returns a block with one argument, and a comment that stands for its others.
func blockWith(b *tfconfig.Block, argument string) string {
	return format(copyBlock(b).header + " {\n# ...\n" + argument + "\n}\n")
}

// likeliestCluster returns the cluster that a resource is probably meant for: the
// one that its own module makes, or else the only one among some candidates.
func likeliestCluster(w *wiring.Wiring, user *tfeval.Resource, candidates []*tfeval.Resource) wiring.Cluster {
	if _, made := clusterModuleOf(w, user); made != nil {
		return w.ClusterOf(made)
	}
	if len(candidates) == 0 {
		return wiring.Cluster{}
	}
	first := w.ClusterOf(candidates[0])
	for _, other := range candidates[1:] {
		if !first.Is(w.ClusterOf(other)) {
			return wiring.Cluster{}
		}
	}
	return first
}

// clusterModuleOf returns the nearest module around a resource, short of the root,
// that makes exactly one cluster, and that cluster. Both are nil if there is none.
func clusterModuleOf(w *wiring.Wiring, user *tfeval.Resource) (*tfeval.Module, *tfeval.Resource) {
	for m := user.Module; !m.IsRoot(); m = m.Parent {
		var made []*tfeval.Resource
		for _, resource := range w.ClusterResources {
			if resource.IsManaged() && resource.Certain && m.Contains(resource.Module) {
				made = append(made, resource)
			}
		}
		if len(made) == 1 {
			return m, made[0]
		}
		if len(made) > 1 {
			break
		}
	}
	return nil, nil
}
