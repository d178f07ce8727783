package doctor

import (
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// splitProviders is asked of the provider that is inherited.
func splitProviders(w *wiring) (all []Finding) {
	otherType := map[string]string{kubernetes: helm, helm: kubernetes, kubectl: kubernetes}[w.Type]
	for _, user := range w.Users {
		for m := user.Module; m.Parent != nil && !m.IsPassed(w.Type) && user.Certain; m = m.Parent {
			if !m.IsPassed(otherType) || m.Default(w.Type) != w.Provider.Provider || m.Contains(w.Module) {
				continue
			}
			passed := w.root.wiringOf(m.Default(otherType))
			if passed == nil || !passed.cluster.differs(w.cluster) {
				continue
			}
			all = append(all, Finding{
				Severity: Error, at: m.Call.At, Terraform: "no error; the apply succeeds, partly into the wrong cluster",
				Message: fmt.Sprintf("%s is passed %s, which reaches %s, and inherits %s, which reaches %s.", m.Address, passed.Address, passed.cluster, w.Address, w.cluster),
				Advice:  "Pass it both.", Fix: w.root.supply(m, passed.cluster, w.Type),
			})
		}
	}
	return all
}

func (r *Root) wiringOf(p *tfeval.Provider) *wiring {
	if i := slices.IndexFunc(r.wirings, func(w *wiring) bool { return w.Provider.Provider == p }); i >= 0 {
		return r.wirings[i]
	}
	return nil
}
