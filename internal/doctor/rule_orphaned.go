package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// switchedOffCluster returns the address of the cluster that leaves a provider without a host by having no instance, or "".
func switchedOffCluster(p *wiring.Provider) string {
	host := p.Effective(wiring.Host)
	lacksName := func(o tfeval.Origin) bool {
		name := o.Config.Get("name")
		return o.IsDataSource() && o.IsCluster() && (name.IsEmpty() || name.IsFailure())
	}
	lacksHost := host.IsEmpty() || host.IsFailure() || host.Text() == "https://" || slices.ContainsFunc(host.Origins, lacksName)
	// A kubeconfig may be the very way to reach a cluster that is made elsewhere.
	if !lacksHost || p.Kubeconfig.IsRead() || !codeOf(p).has(wiring.Host) {
		return ""
	}
	return p.SwitchedOffCluster()
}

func orphanedObjects(p *wiring.Provider) []Finding {
	off := switchedOffCluster(p)
	if off == "" {
		return nil
	}
	f := Finding{
		Severity:  Error,
		Terraform: p.Spec.NoHostError,
		Advice:    "Destroy the objects while the cluster is on, then switch both off. If the cluster is gone, use terraform state rm.",
	}
	var inCode []string
	for _, user := range p.Users {
		if user.Certain {
			inCode = append(inCode, user.Address)
		}
	}
	inState := objectsToRefresh(p)
	const message = "%s is switched off, so %s has no host, and the %s still has %s."
	switch {
	case len(inCode) > 0:
		f.Message = fmt.Sprintf(message, off, p.Address, "code", problem.All(inCode))
	case len(inState) > 0:
		f.Message = fmt.Sprintf(message, off, p.Address, "state", problem.All(inState))
	default:
		return nil
	}
	return []Finding{f}
}

// objectsToRefresh returns those in the state, apart from what the root's removed blocks forget.
func objectsToRefresh(p *wiring.Provider) []string {
	isForgotten := map[string]bool{}
	for _, address := range p.Wiring.Root.Code.Forgotten {
		isForgotten[address] = true
	}
	return slices.DeleteFunc(p.ObjectsInState(), func(address string) bool {
		// A removed block may name the object, or any module that it is in.
		words := strings.Split(withoutIndexes(address), ".")
		for i := range words {
			if isForgotten[strings.Join(words[:i+1], ".")] {
				return true
			}
		}
		return false
	})
}
