package wiring

import (
	"cmp"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Made returns the clusters that the stack has made, each with its resource as the reference.
func (w *Wiring) Made() []Target {
	var made []Target
	for _, resource := range w.ClusterResources {
		if c := w.ClusterOf(resource); c.IsMade() && c.StateAddress != "" {
			made = append(made, w.targetOfMade(c))
		}
	}
	return made
}

func (w *Wiring) targetOfMade(c Cluster) Target {
	t := Target{Identity: c.Identity, Kind: Known, Server: contexts.PrintableServer(c.Servers[0]), Reference: c.StateAddress}
	if match := w.contextOf(c, ""); match != nil {
		t.Context = match.Name
		t.IsOutdated = disagreesWithState(match, c)
	} else {
		t.Lookalike = w.lookalikeOf(c)
	}
	return t
}

// AllMade is like [Wiring.Made], with the clusters that only the code tells of, and
// those that only the state does because their module is not here.
func (w *Wiring) AllMade() []Target {
	var made []Target
	isInCode := map[string]bool{}
	for _, resource := range w.ClusterResources {
		isInCode[resource.Address] = true
		c := w.ClusterOf(resource)
		switch {
		case !resource.IsManaged() || isPartOfCluster(resource.Type()):
		case c.StateAddress != "":
			made = append(made, w.targetOfMade(c))
		default:
			made = append(made, w.targetOfCode(c))
		}
	}
	if len(w.NotInstalled) == 0 && !w.evaluation.LacksSource {
		return made
	}
	for _, c := range w.inState {
		if !isInCode[c.StateAddress] && !strings.Contains("."+c.StateAddress, ".data.") {
			made = append(made, w.targetOfMade(c))
		}
	}
	return made
}

// isPartOfCluster reports whether a resource only holds the kubeconfig of a cluster that another makes.
func isPartOfCluster(resourceType string) bool {
	return strings.Contains(resourceType, "kubeconfig") || strings.Contains(resourceType, "kube_config")
}

// ClustersMadeIn returns the clusters of a state's managed resources. The state may be nil.
func ClustersMadeIn(state *tfstate.State) []Cluster {
	if state == nil {
		return nil
	}
	isMaker := map[string]bool{}
	for _, r := range state.Resources {
		isMaker[r.Address] = !r.Data && !isPartOfCluster(r.Type)
	}
	return only(clustersIn(state), func(c Cluster) bool { return isMaker[c.StateAddress] })
}

// targetOfCode describes a cluster that the code makes. Its context is the one that was synced from the stack's state.
func (w *Wiring) targetOfCode(c Cluster) Target {
	t := Target{Identity: c.Identity, Kind: AfterApply, Reference: c.Resource.Address}
	if synced := w.syncedFromOwner(c); len(synced) > 0 {
		t.Context = synced[0].Context.Name
		t.Identity = synced[0].Identity
	}
	if t.Name == "" {
		gap := c.Resource.Config.Get("name").Gap
		t.Reason = cmp.Or(strings.TrimSpace(gap.String()), "its name is not in the code, or is sensitive")
	}
	return t
}
