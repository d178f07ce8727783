package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/planfile"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// This file finds which providers an apply uses, and for what.

// use is a provider, with what the apply does through it.
type use struct {
	*wiring.Provider

	// target is the provider's, with what only the plan tells.
	target  wiring.Target
	changes []planfile.Change
	counts  Counts
	// objects are those that it had at the last apply.
	objects []object
	// isMiswired is set once a fault in its code has been reported.
	isMiswired bool
}

func (u *use) addresses() []string {
	addresses := []string{}
	for _, user := range u.Users {
		addresses = append(addresses, user.Address)
	}
	for _, change := range u.changes {
		addresses = append(addresses, change.Address)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func (u *use) add(change planfile.Change) {
	u.changes = append(u.changes, change)
	if change.Action == planfile.Create || change.Action == planfile.Replace {
		u.counts.Add++
	}
	if change.Action == planfile.Update {
		u.counts.Change++
	}
	if change.Action == planfile.Delete || change.Action == planfile.Replace {
		u.counts.Destroy++
	}
}

// KeepsType reports whether the state's resources of a type are needed, beside those that the wiring needs.
func KeepsType(resourceType string) bool {
	providerType, _, _ := strings.Cut(resourceType, "_")
	return wiring.TalksToCluster(providerType, resourceType)
}

// usesIndex finds the provider of a resource.
type usesIndex struct {
	*checker

	byProvider map[*wiring.Provider]*use
	byResource map[string]*wiring.Provider
	// lost has the providers that the plan names and the code does not show.
	lost map[planfile.Provider]bool
}

func (c *checker) findUses() {
	x := usesIndex{checker: c, byProvider: map[*wiring.Provider]*use{}, byResource: map[string]*wiring.Provider{}, lost: map[planfile.Provider]bool{}}
	for _, p := range c.Providers {
		for _, user := range p.Users {
			x.byResource[user.Address] = p
		}
		// A module that is not installed uses the root's default providers, if any.
		mayServeModule := len(c.NotInstalled) > 0 && p.Block != nil && p.Alias == ""
		if p.IsUsed() || c.plan == nil && (p.MayBeUsed() || mayServeModule) {
			x.useOf(p)
		}
	}
	if c.plan != nil {
		x.addPlan()
	}
	for _, p := range c.Providers {
		c.report.declared = append(c.report.declared, p.Address)
		if u := x.byProvider[p]; u != nil {
			c.uses = append(c.uses, u)
		}
	}
	for lost := range x.lost {
		c.report.declared = append(c.report.declared, lost.String())
	}
}

func (x usesIndex) useOf(p *wiring.Provider) *use {
	if x.byProvider[p] == nil {
		x.byProvider[p] = &use{Provider: p, target: p.Target}
	}
	return x.byProvider[p]
}

// otherProviders are known to talk to a cluster, and the wiring cannot tell which.
var otherProviders = []string{"argocd", "carvel", "flux", "k8s", "kubernetes-alpha", "kustomization"}

func (x usesIndex) addPlan() {
	// The plan says best which provider a resource has. The state is asked only about one that the plan lacks.
	owners := map[string]*use{}
	others := map[string]bool{}
	for _, change := range x.plan.Changes {
		if u := x.find(change.Address, change.Type, change.Provider); u != nil {
			u.add(change)
			owners[change.Address] = u
		}
		if slices.Contains(otherProviders, change.Provider.Type) && !others[change.Provider.Type] {
			others[change.Provider.Type] = true
			x.leaveUnchecked("which cluster the provider %s reaches is not checked", change.Provider.Type)
		}
	}

	refreshed := map[string]tfstate.Resource{}
	for _, r := range x.plan.Refreshed.Resources {
		refreshed[r.Address] = r
		// A data source that has been read is no change.
		if r.Data {
			x.find(r.Address, r.Type, providerOf(r))
		}
	}
	for _, r := range x.plan.Previous.Resources {
		if r.Data {
			continue
		}
		u := owners[r.Address]
		if u == nil {
			u = x.find(r.Address, r.Type, providerOf(r))
		}
		if u != nil && isLasting(r) {
			u.objects = append(u.objects, newObject(r, refreshed[r.Address]))
		}
	}
}

// providerOf goes by the resource's type where the state does not tell, as in JSON.
func providerOf(r tfstate.Resource) planfile.Provider {
	if provider, isKnown := planfile.ParseProvider(r.Provider); isKnown {
		return provider
	}
	providerType, _, _ := strings.Cut(r.Type, "_")
	return planfile.Provider{Type: providerType, IsVague: true}
}

// find returns the use of a resource's provider, or nil if that talks to no cluster. If
// it may be one of several, each of them counts as used, and the first is returned.
func (x usesIndex) find(address, resourceType string, named planfile.Provider) *use {
	if p := x.byResource[address]; p != nil {
		return x.useOf(p)
	}
	if !wiring.TalksToCluster(named.Type, resourceType) {
		return nil
	}
	var found *use
	for _, p := range x.Providers {
		isNamed := p.Alias == named.Alias && planfile.BlockAddress(p.Module.Address) == named.Module
		if p.Type == named.Type && (isNamed || named.IsVague) {
			found = cmp.Or(found, x.useOf(p))
		}
	}
	if found != nil {
		return found
	}
	if p := x.rootDefault(named); p != nil {
		return x.useOf(p)
	}
	if !x.lost[named] {
		x.lost[named] = true
		x.stop(Unknown, hcl.Range{}, problem.New("%s goes through %s, whose block is not known", address, named).
			Try("check the saved plan itself, or name its initialised code with --dir"))
	}
	return nil
}

func (x usesIndex) rootDefault(named planfile.Provider) *wiring.Provider {
	if named.Module != "" || named.Alias != "" {
		return nil
	}
	return x.DefaultProvider(named.Type)
}
