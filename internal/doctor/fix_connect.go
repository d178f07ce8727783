package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// This file writes the settings that --fix puts into a file. They refer to a cluster's
// resource, and never hold today's value of anything, so they are right in every environment.

const (
	needsLoginProgram = "wherever Terraform runs needs the login program"
	runsRemotely      = "choose how it logs in: the backend's own workers may lack a login program"
)

// byReference returns a cluster without its name, its region or its account, so that code has to refer to them.
func byReference(c wiring.Cluster) wiring.Cluster {
	facts := same.Facts{Identity: cluster.Identity{Platform: c.Platform}}
	return wiring.Cluster{Facts: facts, Resource: c.Resource, UsesEntra: c.UsesEntra}
}

// whyLoginIsNotWritten returns what keeps --fix from writing the usual login of a cluster into a module, or "".
func whyLoginIsNotWritten(w *wiring.Wiring, c wiring.Cluster, in *tfeval.Module) string {
	usesCommand := c.Platform == cluster.EKS || c.Platform == cluster.GKE || c.UsesEntra
	switch {
	case c.Resource == nil || c.Platform == "":
		return "choose how it logs in: the code does not show what kind of cluster this is"
	case usesCommand && w.IsRunRemotely():
		return runsRemotely
	case c.Platform == cluster.AKS && !c.UsesEntra && !c.Resource.LacksEntra():
		return "choose how it logs in: the code does not show whether the cluster uses Entra ID"
	case c.Platform == cluster.EKS:
		return whyAWSLoginIsNotCopied(c.Resource.Provider(), in)
	case c.Platform == cluster.GKE && wiring.LoginSettingOf(c.Resource.Provider()) != "":
		return "choose who logs in: a command cannot be given the credentials of the google provider"
	default:
		return ""
	}
}

// connectingBlock returns a provider block for the root that reads a cluster's resource, or else an obstacle.
func connectingBlock(w *wiring.Wiring, c wiring.Cluster, providerType, alias string) (code, obstacle string) {
	block := newProviderBlock(w, byReference(c), providerType, alias, true)
	if !block.readsResource {
		obstacle = "the root cannot refer to all that the block needs of " + c.String() + ", so add outputs for that"
	}
	return block.code, cmp.Or(whyLoginIsNotWritten(w, c, w.Root.Module), obstacle)
}

// connectingSettings returns the settings of [connectingBlock], for a provider that has a block.
func connectingSettings(p *wiring.Provider, c wiring.Cluster) (settings *node, obstacle string) {
	code, obstacle := connectingBlock(p.Wiring, c, string(snippet.Kubernetes), "")
	if !p.Module.IsRoot() || p.Block.Has("for_each") || !p.Spec.Has(wiring.Host) {
		obstacle = notWrittenOut
	}
	return firstProviderIn(code), obstacle
}

// firstProviderIn returns the first provider block of some new code, or nil.
func firstProviderIn(code string) *node {
	// Code that cannot be parsed has no block.
	module, _ := tfconfig.FromText([]byte(code), "")
	if len(module.Providers) == 0 {
		return nil
	}
	return copyBlock(module.Providers[0]).asNew()
}

// usualLogin returns the settings by which a provider logs in to its cluster as hcl would have it.
// There are none if they cannot even be shown, and an obstacle if they may not be written.
func usualLogin(p *wiring.Provider) (settings []*node, obstacle string) {
	c := p.Cluster
	obstacle = whyLoginIsNotWritten(p.Wiring, c, p.Module)
	if c.Resource == nil {
		return nil, obstacle
	}
	t := imagineContext(byReference(c), p.Module)
	if p.Module.IsRoot() && !p.Block.Has("for_each") && c.Resource.WaitsFor() == "" {
		t.References, _ = c.Resource.References("")
	}
	namesCluster := c.Platform != cluster.GKE && !c.UsesEntra
	if c.Platform == cluster.EKS && t.References.Name == "" {
		return nil, cmp.Or(obstacle, "the block cannot refer to the cluster's name, so pass that to it")
	}
	if namesCluster && !alwaysReads(p, c.Resource) {
		obstacle = cmp.Or(obstacle, "its cluster may differ between environments, so write a login that follows the host")
	}

	// Only the login is taken from the block, but it is not written without a host.
	t.References.Host = `""`
	code, _ := t.blocks(snippet.Options{Style: snippet.Resource})
	block := firstProviderIn(code)
	for _, name := range []string{"client_certificate", "client_key", "token", "exec"} {
		if setting := block.find(name); setting != nil {
			settings = append(settings, setting)
		}
	}
	return settings, obstacle
}

// addressInRoot returns how the root refers to a resource, or to the module that it is in.
func addressInRoot(r *tfeval.Resource) string { return cmp.Or(r.Module.Top().Address, r.Address) }

// alwaysReads reports whether a provider's host is a resource's in every environment, and not only in this one.
func alwaysReads(p *wiring.Provider, r *tfeval.Resource) bool {
	if host := codeOf(p).find(wiring.Host); host != nil && strings.Contains(host.value, addressInRoot(r)+".") {
		return !strings.Contains(host.value, "?")
	}
	return isOnlyCluster(p.Wiring, r) && !p.Given(wiring.Host).IsFromVariable
}

// isOnlyCluster reports whether the code makes or reads no other cluster, and no variable chooses among instances of this one.
func isOnlyCluster(w *wiring.Wiring, r *tfeval.Resource) bool {
	c := w.ClusterOf(r)
	isOther := func(other *tfeval.Resource) bool {
		return !c.Is(w.ClusterOf(other)) && (other.IsManaged() || !c.IsNamesakeOf(w.ClusterOf(other)))
	}
	return !slices.ContainsFunc(w.ClusterResources, isOther) && !strings.Contains(addressInRoot(r), `["`)
}

// offerLogin has the usual login take the place of some of a provider's settings.
func (f *Finding) offerLogin(p *wiring.Provider, inPlaceOf ...wiring.Setting) {
	login, obstacle := usualLogin(p)
	f.offer(p, obstacle, func(code providerCode) bool {
		code.remove(inPlaceOf...)
		code.add(login...)
		return len(login) > 0
	})
	if len(login) > 0 && login[0].name == "exec" {
		f.caution(needsLoginProgram)
	}
}

// replaceConnection returns the change that puts a fresh block's settings in the place of a provider's host, CA, login and kubeconfig.
func replaceConnection(fresh *node) func(providerCode) bool {
	return func(code providerCode) bool {
		if fresh == nil || !code.spec.Has(wiring.Host) {
			return false
		}
		code.remove(staticSettings()...)
		code.remove(wiring.Exec, wiring.KubeconfigPath, wiring.KubeconfigPaths, wiring.KubeconfigContext, wiring.KubeconfigCluster, wiring.KubeconfigUser)
		if code.spec.HasDefaultKubeconfig() && code.spec.Has(wiring.LoadKubeconfig) {
			code.set(wiring.LoadKubeconfig, "false")
		}
		for _, setting := range fresh.children {
			if setting.value != "" {
				code.settings.set(setting.name, setting.value)
			} else {
				code.add(setting)
			}
		}
		return true
	}
}
