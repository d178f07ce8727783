package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Check holds a root, which may be nil, against kubectl's context and the cloud.
// stateErr says why the root has no state.
func (c *Checker) Check(ctx context.Context, root *doctor.Root, stateErr error) *Report {
	c.setUp()
	r := newReport(c.Current)
	if stateErr != nil {
		r.skip(fmt.Errorf("the state of %w", stateErr))
	}
	var names []string
	if root != nil {
		names = c.addParties(r, root)
	}
	if c.Current != "" && !slices.Contains(names, c.Current) {
		names = append(names, c.Current)
	}
	probes := map[string]*Probe{}
	for _, p := range cloud.Each(names, func(name string) *Probe { return c.probe(ctx, name, false, true) }) {
		r.judge(p)
		probes[p.Context] = p
	}
	if root != nil {
		r.Objects = objectsOf(root, r)
		c.locate(ctx, r, probes)
	}
	var with []string
	for _, party := range r.Providers {
		c.judgeParty(r, party, probes[party.Context])
	}
	if root != nil {
		with = c.compare(r, probes)
	}
	asked := false
	for _, p := range r.Contexts {
		if p.Platform == cluster.EKS && (p.Cloud.State == Matches || p.Cloud.State == Differs) {
			c.checkConsole(ctx, r, p)
			asked = true
		}
	}
	if c.Principal != "" && !asked {
		r.skip(errors.New("--console-principal: no EKS cluster has answered"))
	}
	if hasTerraform := len(r.Providers) > 0 || root != nil && len(root.Faults()) > 0; hasTerraform && with == nil {
		r.conclude("")
	} else {
		r.conclude(agreement(with, probes[c.Current]))
	}
	return r
}

// judgeParty says who is behind when a provider and its context differ.
func (c *Checker) judgeParty(r *Report, party Party, p *Probe) {
	if !party.isOutdated {
		return
	}
	e := problem.New("the provider %s has another server or CA than the context %s, so the cluster may have been rebuilt", party.Address, party.Context)
	if p.Reachable && p.Cloud.State != Differs {
		r.add(ContextStale, e.Try("the context works, so Terraform is behind: put the new values in its code, or run: "+c.Terraform+" apply -refresh-only"))
	} else {
		r.add(ContextStale, p.mendable(e.Run("kubectl tfctx sync --all --refresh")))
	}
}

// addParties returns the contexts through which Terraform's clusters can be asked.
func (c *Checker) addParties(r *Report, root *doctor.Root) (contexts []string) {
	if faults := root.Faults(); len(faults) > 0 {
		r.skip(problem.New("Terraform: %w", faults[0]).Try("mend the file"))
	}
	add := func(address string, t doctor.Target) {
		party := Party{Address: address, Cluster: t.Name, Server: t.Server, Context: t.Context, isOutdated: t.IsOutdated}
		switch why := strings.TrimSpace(t.Reference + " " + t.Reason); {
		case t.Kind == doctor.Unconfigured || t.Server == doctor.Fallback:
			party.Note = "unconfigured"
			r.add(Unconfigured, problem.New("nothing here configures the provider %s, so it dials localhost:80", address).Run("kubectl tfctx doctor"))
		case t.IsLost:
			party.Note = "unconfigured"
			r.add(Unconfigured, problem.New("the provider %s cannot start: %s", address, why).Run("kubectl tfctx doctor"))
		case t.Kind == doctor.AfterApply:
			party.Note = "known after apply"
			r.skip(problem.New("the provider %s: %s has not been applied", address, t.Reference))
		case t.Kind == doctor.Unknown || t.Server+t.Context == "":
			party.Note = "unknown"
			r.skip(problem.New("the provider %s: its cluster is not known: %s", address, why).Try("pass what the apply gets, with --var and --var-file"))
		case t.Context == "":
			party.Note = "no context has it"
			r.skip(problem.New("the cluster of %s: none of your contexts has it", address).Try("sync the stack that makes it"))
		case t.Kind == doctor.Environment:
			party.Note = "follows " + why
		}
		if r.Providers = append(r.Providers, party); t.Context != "" && !slices.Contains(contexts, t.Context) {
			contexts = append(contexts, t.Context)
		}
	}
	if len(root.Unseen) > 0 {
		r.skip(problem.New("the code of %s is not installed", problem.All(root.Unseen)).Run("%s init", c.Terraform))
	}
	inState := map[string]bool{}
	for _, resource := range cmp.Or(root.State, &tfstate.State{}).Resources {
		inState[providerAddress(resource.Provider)] = true
	}
	for _, p := range root.Providers {
		if len(p.Users) > 0 || inState[p.Address] {
			add(p.Address, c.preferCurrent(p.Target))
		}
	}
	if len(r.Providers) == 0 {
		for _, t := range root.Made() {
			add(t.Reference, c.preferCurrent(t))
		}
	}
	return contexts
}

// preferCurrent takes the context that the user has chosen, among several of one
// cluster, unless the provider goes through one itself.
func (c *Checker) preferCurrent(t doctor.Target) doctor.Target {
	if t.Context != "" && !t.IsThrough && c.Current != "" && c.same(t.Context, c.Current) {
		t.Context = c.Current
	}
	return t
}

// compare returns nil unless kubectl is known to point at one of Terraform's
// clusters. It then says, for each provider that goes elsewhere, where.
func (c *Checker) compare(r *Report, probes map[string]*Probe) (others []string) {
	known := slices.DeleteFunc(slices.Clone(r.Providers), func(p Party) bool { return p.Context == "" && (p.Server == "" || p.Server == doctor.Fallback) })
	others = []string{}
	for _, p := range known {
		if a, b := probes[p.Context], probes[c.Current]; a == nil || b == nil || !c.isOneCluster(a, b) {
			others = append(others, p.Address+" reaches "+cmp.Or(p.Context, p.Cluster, p.Server))
		}
	}
	if len(known) == 0 {
		return nil
	} else if len(others) < len(known) {
		return others
	}
	// One that is not known may be kubectl's.
	if len(known) < len(r.Providers) {
		r.skip(problem.New("whether kubectl points at one of Terraform's clusters"))
		return nil
	}
	p := known[0]
	message, remedy := "Terraform reaches "+cmp.Or(p.Context, p.Cluster, p.Server), "run: kubectl tfctx use "+plain.Shell(p.Context)
	if n := r.count(func(o *Object) bool { return o.State == Present && o.Context == p.Context }); n > 0 {
		message += fmt.Sprintf(", where %s", these(n, "lives", "live"))
	}
	if p.Context == "" {
		remedy = "in the stack that makes it, run: kubectl tfctx sync --use"
	}
	r.add(OtherContext, problem.New("%s; kubectl points at %s", message, cmp.Or(c.Current, "nothing")).Try(remedy))
	return nil
}

// isOneCluster goes by what the servers say, if both do.
func (c *Checker) isOneCluster(a, b *Probe) bool {
	if a.uid != "" && b.uid != "" {
		return a.uid == b.uid
	}
	return c.same(a.Context, b.Context)
}

// these returns "this object lives" or "these 2 objects live".
func these(n int, one, many string) string {
	if n == 1 {
		return "this object " + one
	}
	return fmt.Sprintf("these %d objects %s", n, many)
}

// agreement names only those that were checked. others is as from compare.
func agreement(others []string, current *Probe) string {
	if current == nil || !current.Reachable {
		return ""
	}
	who := []string{"kubectl"}
	if others != nil {
		who = slices.Insert(who, 0, "Terraform")
	}
	if current.Cloud.State == Matches {
		who = append(who, "the cloud")
	}
	if len(who) == 1 {
		return "kubectl reaches " + current.Context
	}
	return strings.Join(append([]string{problem.All(who) + " agree on " + current.Context}, others...), "; ")
}
