package hclgen

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// location is the address at which the stack's code has a cluster.
type location struct {
	address string
	// isGuess is set if only a piped state tells, which does not say what directory it is of.
	isGuess bool
}

// locate fills in where Terraform has a context's cluster, and how the code can refer to it.
func (g *generator) locate(c *contexts.Context, t *snippet.Target) {
	found := g.locationOf(c)
	t.Address = found.address

	t.OwnerAddress = t.Address
	owner := c.Mark.Terraform()
	isMadeElsewhere := t.Address == "" || strings.HasPrefix(t.Address, "data.")
	if isMadeElsewhere && owner.Rank == mark.Rank(cluster.Managed) {
		t.OwnerAddress = owner.Address
	}

	if g.Style != snippet.Resource || t.Address == "" {
		return
	}
	if found.isGuess {
		g.warn(problem.New("context %q came through a pipe; %s is taken to be its cluster because the address is the same", c.Name, t.Address).
			Try("check that this is the directory whose state you synced"))
	}
	t.References = g.referencesTo(*t)
}

// locationOf goes by the stack's state or, if that is out of reach, by the
// context's mark. It prefers a resource of the root to one in a module.
func (g *generator) locationOf(c *contexts.Context) location {
	candidates := g.locationsInState(c)
	if g.scan.Status == cluster.Failed {
		candidates = g.locationsInMark(c)
	}
	candidates = slices.DeleteFunc(candidates, func(l location) bool { return !g.code.Root.Declares(l.address) })
	for _, l := range candidates {
		if !strings.HasPrefix(l.address, "module.") {
			return l
		}
	}
	if len(candidates) == 0 {
		return location{}
	}
	return candidates[0]
}

func (g *generator) locationsInState(c *contexts.Context) []location {
	var sightings []cluster.Sighting
	for _, s := range g.scan.Sightings {
		if s.Rank > cluster.Output && same.Cluster(same.FactsOf(s), c.Facts()) == same.Yes {
			sightings = append(sightings, s)
		}
	}
	slices.SortFunc(sightings, cluster.Compare)
	var all []location
	for _, s := range sightings {
		all = append(all, location{address: s.Address})
	}
	return all
}

func (g *generator) locationsInMark(c *contexts.Context) []location {
	var all []location
	for _, claim := range c.Mark.Claims {
		isFromStack := g.Stack.Made(claim) != same.No
		if claim.Rank > mark.Rank(cluster.Output) && (isFromStack || source.IsPipe(claim.Key)) {
			all = append(all, location{address: claim.Address, isGuess: !isFromStack})
		}
	}
	return all
}

// referencesTo finds a module's outputs for a cluster, or the attributes of a
// resource that is no cloud's. pkg/snippet knows those of the clouds' resources.
func (g *generator) referencesTo(t snippet.Target) snippet.References {
	w, err := g.wiring()
	if err != nil {
		return snippet.References{}
	}
	for _, resource := range w.Root.Clusters() {
		if resource.Address != t.Address || resource.Module.IsRoot() && t.ID() != "" {
			continue
		}
		references, areEnough := resource.References(t.Cluster.Server)
		if !areEnough {
			continue
		}
		// The certificate that is found is the user's, and not the admin's.
		if t.Options.Admin {
			references.Certificate = ""
			references.Key = ""
		}
		return references
	}
	return snippet.References{}
}
