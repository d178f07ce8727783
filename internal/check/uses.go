package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/planfile"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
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
	// withoutBlock has the uses of the providers that the plan names and the code does not show.
	withoutBlock map[planfile.Provider]*use
	// guessed has the resources that may go through any of several providers.
	guessed map[string]bool
}

func (c *checker) findUses() {
	x := usesIndex{
		checker:      c,
		byProvider:   map[*wiring.Provider]*use{},
		byResource:   map[string]*wiring.Provider{},
		withoutBlock: map[planfile.Provider]*use{},
		guessed:      map[string]bool{},
	}
	for _, p := range slices.Concat(c.Providers, c.WithoutCluster) {
		for _, user := range p.Users {
			x.byResource[user.Address] = p
		}
		if c.isUsedByCode(p) {
			x.useOf(p)
		}
	}
	if c.plan != nil {
		x.addChanges()
	}
	for _, p := range c.Providers {
		c.report.declared = append(c.report.declared, p.Address)
		if u := x.byProvider[p]; u != nil {
			c.uses = append(c.uses, u)
		}
	}
	for _, p := range c.WithoutCluster {
		c.report.declared = append(c.report.declared, p.Address)
	}
}

// isUsedByCode reports whether the code alone shows that the apply uses a provider.
func (c *checker) isUsedByCode(p *wiring.Provider) bool {
	if c.plan != nil {
		// A plan may cover only a part of the code. It lists all that it uses, except ephemeral resources.
		return slices.ContainsFunc(p.Users, func(r *tfeval.Resource) bool { return !r.IsManaged() && !r.IsDataSource() })
	}
	// A module that is not installed uses the root's default providers, if any.
	mayServeModule := len(c.NotInstalled) > 0 && p.Block != nil && p.Alias == ""
	return p.MayBeUsed() || mayServeModule
}

// useOf returns nil for a provider that needs no cluster.
func (x usesIndex) useOf(p *wiring.Provider) *use {
	if !p.NeedsCluster() {
		return nil
	}
	if x.byProvider[p] == nil {
		x.byProvider[p] = &use{Provider: p, target: p.Target}
	}
	return x.byProvider[p]
}

// noteOtherProviders lists, as not checked, the providers that talk to a cluster which the wiring cannot tell.
func (c *checker) noteOtherProviders() {
	others := []string{"carvel", "k8s", "kubernetes-alpha"}
	isUsed := map[string]bool{}
	if c.plan != nil {
		for _, change := range c.plan.Changes {
			isUsed[change.Provider.Type] = true
		}
	} else {
		isOfOther := func(m *tfeval.Module, b *tfconfig.Block) bool { return slices.Contains(others, m.ProviderType(b)) }
		for r := range c.Root.Resources(isOfOther) {
			isUsed[r.Module.ProviderType(r.Block)] = true
		}
	}
	for _, providerType := range others {
		if isUsed[providerType] {
			c.leaveUnchecked("which cluster the provider %s reaches", providerType)
		}
	}
}

// addChanges gives each provider the plan's changes, and then the objects of its states.
func (x usesIndex) addChanges() {
	owners := map[string]*use{}
	for _, change := range x.plan.Changes {
		if u := x.find(change.Address, change.Type, change.Provider); u != nil {
			u.add(change)
			owners[change.Address] = u
			if x.guessed[change.Address] {
				x.leaveUnchecked("which provider %s goes through: the plan does not say, and it is counted for %s", change.Address, u.Address)
			}
		}
	}
	x.addObjects(owners)
}

// addObjects asks the state for an object's provider only if the plan's changes have not told.
func (x usesIndex) addObjects(owners map[string]*use) {
	refreshed := map[string]tfstate.Resource{}
	for _, r := range x.plan.Refreshed.Resources {
		refreshed[r.Address] = r
		// A data source that has been read is no change, and still uses its provider.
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
		// An object that the plan forgets is not refreshed, and is no longer the provider's.
		isForgotten := x.changes[r.Address].Action == planfile.Forget
		if u == nil || isForgotten || !isLasting(r) {
			continue
		}
		o := object{address: r.Address, fate: fateOf(r, refreshed[r.Address]), mayBeAnothers: x.guessed[r.Address]}
		// A plan that only refreshes has no changes at all, and leaves nothing out.
		isLeftOut := len(u.changes) > 0 && owners[r.Address] == nil && !x.plan.Drifted[r.Address]
		if isLeftOut && o.fate != vanished {
			o.fate = notRefreshed
		}
		u.objects = append(u.objects, o)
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
	hasBlock := false
	for _, p := range slices.Concat(x.Providers, x.WithoutCluster) {
		if p.Type != named.Type {
			continue
		}
		isNamed := p.Alias == named.Alias && planfile.BlockAddress(p.Module.Address) == named.Module && strings.HasSuffix(p.Address, named.Key)
		if isNamed || named.IsVague {
			x.guessed[address] = hasBlock
			hasBlock = true
			found = cmp.Or(found, x.useOf(p))
		}
	}
	if hasBlock {
		return found
	}
	if p := x.rootDefault(named); p != nil {
		return x.useOf(p)
	}
	return x.useWithoutBlock(address, named)
}

// useWithoutBlock stops the apply once for each provider that the plan names and the code does not show.
func (x usesIndex) useWithoutBlock(address string, named planfile.Provider) *use {
	if u := x.withoutBlock[named]; u != nil {
		return u
	}
	u := &use{
		Provider: &wiring.Provider{Provider: &tfeval.Provider{Address: named.String(), Type: named.Type}},
		target:   wiring.Target{Kind: wiring.Unknown, Reference: "its block", Reason: "is not known"},
	}
	x.withoutBlock[named] = u
	x.usesWithoutBlock = append(x.usesWithoutBlock, u)
	x.report.declared = append(x.report.declared, u.Address)
	x.stop(Unknown, hcl.Range{}, problem.New("%s goes through %s, whose block is not known", address, named).
		Try("check the saved plan itself, or name its initialised code with --dir"))
	return u
}

func (x usesIndex) rootDefault(named planfile.Provider) *wiring.Provider {
	if named.Module != "" || named.Alias != "" {
		return nil
	}
	return x.DefaultProvider(named.Type)
}
