package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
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
	hasObjects := map[string]bool{}
	for _, resource := range resourcesInState(w) {
		hasObjects[providerAddress(resource.Provider)] = true
	}
	for _, p := range w.Providers {
		if len(p.Users) > 0 || hasObjects[p.Address] {
			c.addParty(p.Address, p.Target)
		}
	}
	if len(c.report.Providers) > 0 {
		return
	}
	for _, made := range w.Made() {
		c.addParty(made.Reference, made)
	}
}

func (c *checker) addParty(address string, t wiring.Target) {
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
	party := Party{Address: address, Cluster: t.Name, Server: t.Server, Context: t.Context, isOutdated: t.IsOutdated}
	switch {
	case t.Kind == wiring.Unconfigured || t.Server == wiring.Fallback:
		party.Note = "unconfigured"
		r.addProblem(Unconfigured, problem.New("nothing here configures the provider %s, so it dials localhost:80", address).Run("kubectl tfctx doctor"))
	case t.LacksContext:
		party.Note = "unconfigured"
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

// comparison is the result of holding Terraform's clusters against kubectl's.
type comparison struct {
	// agrees is set if kubectl is known to point at one of Terraform's clusters.
	agrees bool
	// elsewhere then says where each provider goes that goes to another.
	elsewhere []string
}

func (p Party) isKnown() bool {
	return p.Context != "" || p.Server != "" && p.Server != wiring.Fallback
}

// destination names the party's cluster as well as it is known.
func (p Party) destination() string { return cmp.Or(p.Context, p.Cluster, p.Server) }

// compareWithKubectl reports it if kubectl points at none of Terraform's clusters.
func (c *checker) compareWithKubectl() comparison {
	known := slices.DeleteFunc(slices.Clone(c.report.Providers), func(p Party) bool { return !p.isKnown() })
	var result comparison
	for _, party := range known {
		if c.reachOneCluster(c.probes[party.Context], c.probes[c.Current]) {
			result.agrees = true
		} else {
			result.elsewhere = append(result.elsewhere, party.Address+" reaches "+party.destination())
		}
	}
	switch {
	case result.agrees:
		return result
	case len(known) == 0:
		// Each party has said why its cluster is not known.
	case len(known) < len(c.report.Providers):
		// A cluster that is not known may be kubectl's.
		c.report.addUnchecked(problem.New("whether kubectl points at one of Terraform's clusters"))
	default:
		c.reportKubectlElsewhere(known[0])
	}
	return comparison{}
}

// reachOneCluster goes by what the two servers say, if both do. Either probe may be nil.
func (c *checker) reachOneCluster(a, b *Probe) bool {
	if a == nil || b == nil {
		return false
	}
	if a.uid != "" && b.uid != "" {
		return a.uid == b.uid
	}
	return c.haveOneCluster(a.Context, b.Context)
}

func (c *checker) reportKubectlElsewhere(party Party) {
	message := "Terraform reaches " + party.destination()
	present := c.report.objectsWhere(func(o *Object) bool { return o.State == Present && o.Context == party.Context })
	if len(present) > 0 {
		message += ", where " + these(len(present), "lives", "live")
	}
	remedy := "run: kubectl tfctx use " + plain.Shell(party.Context)
	if party.Context == "" {
		remedy = "in the stack that makes it, run: kubectl tfctx sync --use"
	}
	c.report.addProblem(OtherContext, problem.New("%s; kubectl points at %s", message, cmp.Or(c.Current, "nothing")).Try(remedy))
}

// these returns "this object lives" or "these 2 objects live".
func these(n int, one, many string) string {
	if n == 1 {
		return "this object " + one
	}
	return fmt.Sprintf("these %d objects %s", n, many)
}

// agreement says who is known to agree on kubectl's cluster, or is "" if kubectl does not reach it.
func (c *checker) agreement(compared comparison) string {
	current := c.probes[c.Current]
	if current == nil || !current.Reachable {
		return ""
	}
	who := []string{"kubectl"}
	if compared.agrees {
		who = []string{"Terraform", "kubectl"}
	}
	if current.Cloud.State == Matches {
		who = append(who, "the cloud")
	}
	if len(who) == 1 {
		return "kubectl reaches " + current.Context
	}
	clauses := append([]string{problem.All(who) + " agree on " + current.Context}, compared.elsewhere...)
	return strings.Join(clauses, "; ")
}
