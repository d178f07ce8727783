package status

import (
	"errors"
	"fmt"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// addParties adds the providers that are in use or, if there is none, the clusters that the stack makes.
func (c *checker) addParties(w *wiring.Wiring) {
	if faults := w.Faults(); len(faults) > 0 {
		c.report.addUnchecked(problem.New("Terraform: %w", faults[0]).Try("mend the file"))
	}
	if len(w.NotInstalled) > 0 {
		c.report.addUnchecked(problem.New("the code of %s is not installed", problem.All(w.NotInstalled)).Run("%s init", c.terraform))
	}
	for _, gap := range w.Gaps() {
		c.report.addUnchecked(fmt.Errorf("%s: %w", w.Stack.Label(), gap))
	}
	if w.Root.Exhausted() {
		c.report.addUnchecked(errors.New("the code is too large, and was evaluated only in part"))
	}
	hasObjects := map[string]bool{}
	for _, resource := range resourcesInState(w) {
		hasObjects[providerAddress(resource.Provider)] = true
	}
	for _, p := range w.Providers {
		if p.MayBeUsed() || hasObjects[p.Address] {
			c.addParty(p.Address, p.Target, p)
		}
	}
	c.addDefects(w)
	if len(c.report.Providers) > 0 {
		return
	}
	for _, made := range w.Made() {
		c.addParty(made.Reference, made, nil)
	}
}

// addDefects reports what is sure to keep a provider from working, unless its party has said why already.
func (c *checker) addDefects(w *wiring.Wiring) {
	defects := c.FindDefects(w)
	for i := range c.report.Providers {
		party := &c.report.Providers[i]
		for _, defect := range defects {
			if defect.Provider == party.Address && party.Note != noteUnconfigured {
				party.hasProblem = true
				c.report.addProblem(ProviderError, defect.Err)
			}
		}
	}
}

const noteUnconfigured = "unconfigured"

// addParty takes nil for the provider of a cluster that the stack makes.
func (c *checker) addParty(address string, t wiring.Target, provider *wiring.Provider) {
	// Among several contexts of one cluster, the user's choice is taken, unless the provider has its own.
	if t.Context != "" && !t.UsesContext && c.Current != "" && c.haveOneCluster(t.Context, c.Current) {
		t.Context = c.Current
	}
	// A context with the cluster's address and another CA is probed too, to tell which of the two is behind.
	if t.Lookalike != "" {
		t.Context = t.Lookalike
		t.IsOutdated = true
	}
	r := c.report
	party := Party{
		Address: address, Cluster: t.Name, Server: t.Server, Context: t.Context,
		provider: provider, identity: t.Identity, isOutdated: t.IsOutdated,
	}
	switch {
	case t.Kind == wiring.Unconfigured && t.Server == "":
		party.Note = noteUnconfigured
		r.addProblem(Unconfigured, problem.New("nothing here configures the provider %s", address).Run("kubectl tfctx doctor"))
	case t.Kind == wiring.Unconfigured || t.Server == wiring.Fallback:
		party.Note = noteUnconfigured
		r.addProblem(Unconfigured, problem.New("nothing here configures the provider %s, so it dials localhost:80", address).Run("kubectl tfctx doctor"))
	case t.LacksContext:
		party.Note = noteUnconfigured
		r.addProblem(Unconfigured, problem.New("the provider %s cannot start: %s", address, t.Why()).Run("kubectl tfctx doctor"))
	case t.Kind == wiring.AfterApply:
		party.Note = "known after apply"
		r.addUnchecked(problem.New("the provider %s: %s has not been applied", address, t.Reference))
	case t.Kind == wiring.Unknown || t.Server == "" && t.Context == "":
		party.Note = "unknown"
		r.addUnchecked(problem.New("the provider %s: its cluster is not known: %s", address, t.Why()).Try("pass what the apply gets, with --var and --var-file"))
	case t.Context == "":
		party.Note = "no context has it"
		r.addUnchecked(problem.New("the cluster of %s: none of your contexts has it", address).Try("sync the stack that makes it"))
	case t.Kind == wiring.FollowsEnvironment:
		party.Note = "follows " + t.Why()
	}
	party.hasProblem = party.Note == noteUnconfigured || party.isOutdated
	if provider != nil && provider.CopyDoubt() != nil {
		r.addUnchecked(provider.CopyDoubt())
	}
	r.Providers = append(r.Providers, party)
}

// reportOutdatedParties says who is behind wherever a provider and its context differ.
func (c *checker) reportOutdatedParties() {
	for _, party := range c.report.Providers {
		if !party.isOutdated {
			continue
		}
		p := c.probes[party.Context]
		err := problem.New("the provider %s has another server or CA than the context %s, so the cluster may have been rebuilt", party.Address, party.Context)
		if p.Reachable && p.Cloud.State != Differs {
			c.report.addProblem(ContextStale, err.Try("the context works, so Terraform is behind: put the new values in its code, or run: "+c.terraform+" apply -refresh-only"))
		} else {
			c.report.addProblem(ContextStale, p.withFittingRemedy(err.Run("kubectl tfctx sync --all --refresh")))
		}
	}
}
