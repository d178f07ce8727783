package doctor

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// This file gives a cluster to resources whose provider has none.

// mayHaveCluster reports whether a provider's objects may be in some cluster already, by way of the environment.
func mayHaveCluster(p *wiring.Provider) bool {
	return p.Target.Kind != wiring.Unconfigured || len(p.ObjectsInState()) > 0
}

// configure gives a provider the root's only cluster, or else the context that the user has chosen.
func (x *patch) configure(p *wiring.Provider) {
	w := p.Wiring
	switch {
	case p.Type == "flux" && !p.Block.Has("git"):
		x.leave("choose the Git repository that flux needs too")
	case !namesNoCluster(p) || !w.HasWholeCode():
		x.leave("give the values that the block reads, or choose others")
	case x.context != "" || mayHaveCluster(p) || !hasOneCluster(w):
		x.configureByContext(p)
	default:
		x.configureByResource(p, w.ClusterOf(w.ClusterResources[0]))
	}
}

// hasOneCluster reports whether the code makes or reads just one cluster, whatever its variables are.
func hasOneCluster(w *wiring.Wiring) bool {
	if len(w.ClusterResources) == 0 {
		return false
	}
	first := w.ClusterResources[0]
	hasInstances := strings.Contains(addressInRoot(first), "[")
	return isOnlyCluster(w, first) && !hasInstances
}

func (x *patch) configureByContext(p *wiring.Provider) {
	const path = "~/.kube/config"
	name := x.chosenContext(p.Module, "")
	if x.wiring.Stack.Kubeconfig([]string{x.wiring.Root.Path(path)}).Config.Contexts[name] == nil {
		x.leave("choose the kubeconfig that it reads: " + path + " has no context " + name)
	}
	x.changeProvider(p, func(code providerCode) bool {
		code.set(wiring.KubeconfigPath, quote(path))
		code.set(wiring.KubeconfigContext, quote(name))
		return p.Spec.Has(wiring.KubeconfigPath)
	})
}

func (x *patch) configureByResource(p *wiring.Provider, c wiring.Cluster) {
	fresh, obstacle := connectingSettings(p, c)
	x.leave(obstacle)
	x.leaveIfCircular(c, p.Users)
	x.changeProvider(p, func(code providerCode) bool {
		if len(p.Credentials()) > 0 {
			fresh.remove("client_certificate", "client_key", "token", "exec")
		}
		for _, setting := range fresh.children {
			code.settings.remove(setting.name)
			code.add(setting)
		}
		return true
	})
	x.caution = "its objects now go to " + c.String() + ", the only cluster in the code"
}

// leaveIfCircular gives the fix up if a cluster waits for the very objects that are to go into it.
func (x *patch) leaveIfCircular(c wiring.Cluster, objects []*tfeval.Resource) {
	if c.Resource != nil && tfeval.After(objects...).Includes(c.Resource) {
		x.leave(c.String() + " waits for these objects, so choose the cluster that they are for")
	}
}

// nameProvider gives a resource, which has only aliased providers to choose from, that of its own module's
// cluster, or else that of the context which the user has chosen.
func (x *patch) nameProvider(p *wiring.Provider, user *tfeval.Resource) {
	w := p.Wiring
	top := user.Module.Top()
	own, made := clusterModuleOf(w, user)
	hasOwnCluster := own == top && !mayHaveCluster(p) && !strings.Contains(top.Address, "[")
	isMeant := func(other *wiring.Provider) bool {
		return other.Cluster.Is(w.ClusterOf(made)) && alwaysReads(other, made)
	}
	if !hasOwnCluster {
		name := x.chosenContext(w.Root.Module, "")
		isMeant = func(other *wiring.Provider) bool { return name != "" && other.Target.Context == name }
	}
	candidates := slices.DeleteFunc(slices.Clone(w.Providers), func(other *wiring.Provider) bool {
		return other.Type != p.Type || other.Alias == "" || !other.Module.IsRoot() || other.Block.Has("for_each") || !isMeant(other)
	})

	switch {
	case len(candidates) == 0 && hasOwnCluster:
		x.passNewProvider(p, top, w.ClusterOf(made))
	case len(candidates) != 1:
		x.leave("choose which of the aliased providers it uses")
	case user.Module.IsRoot():
		changed := copyBlock(user.Block)
		changed.set("provider", candidates[0].LocalName())
		x.changeBlock(user.Block, changed)
	default:
		x.passProvider(top, p.Type, candidates[0].LocalName())
	}
}

func (x *patch) passNewProvider(p *wiring.Provider, m *tfeval.Module, c wiring.Cluster) {
	if p.Type != "kubernetes" && p.Type != "helm" || p.Name != p.Type {
		x.leave("write an aliased block for " + c.String() + " like the others, and pass it")
		return
	}
	alias := freeAlias(p.Wiring, m, p.Type)
	code, obstacle := connectingBlock(p.Wiring, c, p.Type, alias)
	x.leave(obstacle)
	x.leaveIfCircular(c, p.Users)
	x.addBlock(x.placeForProvider(c.Resource), code)
	x.passProvider(m, p.Type, p.Type+"."+alias)
}
