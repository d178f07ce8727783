package status

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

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
	case len(c.Contexts.All()) == 0:
		// A CI job has no kubectl to disagree with.
		c.report.addUnchecked(errors.New("kubectl: there is no kubeconfig with a context"))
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

// agreementWithoutKubectl says that every provider can log in, or is "" unless that is known.
func (c *checker) agreementWithoutKubectl() string {
	var clauses []string
	for _, party := range c.report.Providers {
		if party.Login != LoginWorks {
			return ""
		}
		clauses = append(clauses, "Terraform "+party.Address+" reaches "+party.destination())
	}
	return strings.Join(clauses, "; ")
}
