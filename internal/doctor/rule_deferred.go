package doctor

import (
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

func deferredProviderConfig(w *wiring) []Finding {
	pending := []tfeval.Value{w.settings}
	var seen []*tfeval.Resource
	for i := 0; i < len(pending) && i < 1000; i++ {
		v := pending[i]
		for _, key := range v.Keys() {
			pending = append(pending, v.Get(key))
		}
		pending = append(pending, v.Items()...)
		for _, o := range v.Origins {
			if o.Block.Type != "data" || slices.Contains(seen, o.Resource) {
				continue
			}
			if waits := o.WaitsFor(); waits != "" {
				return []Finding{w.deferred(o.Resource, waits)}
			}
			// One that reads another waits with it.
			seen, pending = append(seen, o.Resource), append(pending, o.Config.Get("name"))
		}
	}
	return nil
}

func (w *wiring) deferred(source *tfeval.Resource, waits string) Finding {
	f := Finding{
		Severity: Error, Terraform: w.symptom(),
		Message: fmt.Sprintf("%s reads %s, which waits for %s. Whenever that has a change pending, the read is put off until the apply, "+
			"and the provider plans without it. depends_on does not help.", w.Address, source.Address, waits),
		Advice: "Read the cluster's resource itself, or give the data source literal names and no depends_on.",
	}
	c := w.cluster
	if !c.isMade() {
		if i := slices.IndexFunc(w.root.made, func(r *tfeval.Resource) bool { return r.IsManaged() && c.isNamed(w.root.refTo(r)) }); i >= 0 {
			c = w.root.refTo(w.root.made[i])
		}
	}
	f.Fix = w.rewire(c)
	return f
}
