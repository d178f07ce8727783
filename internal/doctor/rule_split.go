package doctor

import (
	"fmt"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// splitProviders is asked of the provider that a module inherits, while it is passed the companion.
func splitProviders(p *wiring.Provider) []Finding {
	var all []Finding
	for _, user := range p.Users {
		if !user.Certain {
			continue
		}
		for m := user.Module; !m.IsRoot() && !m.IsPassed(p.Type); m = m.Parent {
			passed := passedCompanion(p, m)
			if passed == nil || !passed.Cluster.Differs(p.Cluster) {
				continue
			}
			all = append(all, Finding{
				Severity: Error,
				at:       m.Call.At,
				Subject:  m.Call.Address(),
				Message: fmt.Sprintf("%s is passed %s, which reaches %s, and inherits %s, which reaches %s.",
					m.Address, passed.Address, passed.Cluster, p.Address, p.Cluster),
				Terraform: "no error; the apply succeeds, partly into the wrong cluster",
				Advice:    "Pass it both.",
				Fix:       supplyProvider(p.Wiring, m, passed.Cluster, p.Type),
			})
		}
	}
	return all
}

// passedCompanion returns the companion that a module is passed, if it inherits p. Otherwise it returns nil.
func passedCompanion(p *wiring.Provider, m *tfeval.Module) *wiring.Provider {
	inherits := m.Default(p.Type) == p.Provider && !m.Contains(p.Module)
	if !inherits || !m.IsPassed(p.Spec.Companion) {
		return nil
	}
	return p.Wiring.ProviderOf(m.Default(p.Spec.Companion))
}
