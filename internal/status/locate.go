package status

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// locate looks each object up in its provider's cluster, and those that are not there in others.
func (c *Checker) locate(ctx context.Context, r *Report, probes map[string]*Probe) {
	for _, p := range r.Contexts {
		own := r.objects(func(o *Object) bool { return o.Context == p.Context })
		if len(own) == 0 || !p.Reachable {
			continue
		}
		found := c.find(ctx, p, own)
		for _, o := range own {
			if o.State = stateOf(o, found[o.ref]); found[o.ref].Err != nil {
				r.skip(fmt.Errorf("objects of the kind %s in %s: %w", o.Kind, p.Context, found[o.ref].Err))
			}
		}
		c.checkDaemonSets(ctx, r, p, slices.DeleteFunc(own, func(o *Object) bool { return o.Kind != "daemonset" || o.State != Present }))
	}
	if n := r.count(func(o *Object) bool {
		return o.State == Unchecked && (probes[o.Context] == nil || !probes[o.Context].Reachable)
	}); n > 0 {
		r.skip(fmt.Errorf("%s in a cluster that cannot be asked", these(n, "is", "are")))
	}
	if lost := r.objects(func(o *Object) bool { return o.State == Missing || o.State == Namesake }); len(lost) > 0 {
		gaps := len(r.Unchecked)
		c.search(ctx, r, probes, lost)
		c.reportLost(r, lost, len(r.Unchecked) == gaps)
	}
}

func (c *Checker) find(ctx context.Context, p *Probe, objects []*Object) map[kube.Ref]kube.Found {
	refs := make([]kube.Ref, len(objects))
	for i, o := range objects {
		refs[i] = o.ref
	}
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	return p.client.Find(ctx, refs)
}

func stateOf(o *Object, f kube.Found) ObjectState {
	switch {
	case f.Err != nil:
		return Unchecked
	case !f.Exists:
		return Missing
	case o.uid != "" && o.uid != f.UID:
		return Namesake
	default:
		return Present
	}
}

// search takes only a uid as proof. An object that has none is placed with those that do.
func (c *Checker) search(ctx context.Context, r *Report, probes map[string]*Probe, lost []*Object) {
	names := slices.Sorted(maps.Keys(probes))
	for _, name := range slices.Sorted(maps.Keys(c.Config.Contexts)) {
		if c.AllContexts && probes[name] == nil {
			names = append(names, name)
		}
	}
	type answer struct {
		*Probe

		found map[kube.Ref]kube.Found
	}
	for _, a := range cloud.Each(names, func(name string) (a answer) {
		if a.Probe = probes[name]; a.Probe == nil {
			a.Probe = c.probe(ctx, name, true, false)
		}
		if foreign := slices.DeleteFunc(slices.Clone(lost), func(o *Object) bool { return c.same(o.Context, name) }); a.Reachable && len(foreign) > 0 {
			a.found = c.find(ctx, a.Probe, foreign)
		}
		return a
	}) {
		if a.err != nil && probes[a.Context] == nil {
			r.skip(fmt.Errorf("the search in %s: %w", a.Context, a.err))
		}
		for _, o := range lost {
			if err := a.found[o.ref].Err; err != nil {
				r.skip(fmt.Errorf("the search in %s: %w", a.Context, err))
			}
		}
		there := slices.DeleteFunc(slices.Clone(lost), func(o *Object) bool { return stateOf(o, a.found[o.ref]) != Present })
		hasUID := func(o *Object) bool { return o.uid != "" }
		for _, o := range there {
			if o.FoundIn == "" && (slices.ContainsFunc(there, hasUID) || !slices.ContainsFunc(lost, hasUID)) {
				o.FoundIn = a.Context
			}
		}
	}
}

func (c *Checker) reportLost(r *Report, lost []*Object, thorough bool) {
	type group struct {
		context, foundIn string
		state            ObjectState
	}
	var order []group
	groups := map[group][]*Object{}
	for _, o := range lost {
		g := group{o.Context, o.FoundIn, o.State}
		if o.FoundIn != "" {
			g.state = ""
		}
		if groups[g] = append(groups[g], o); len(groups[g]) == 1 {
			order = append(order, g)
		}
	}
	for _, g := range order {
		switch objects, n := groups[g], len(groups[g]); {
		case g.foundIn != "":
			subject := these(n, "lives", "live")
			if !slices.ContainsFunc(objects, func(o *Object) bool { return o.uid != "" }) {
				subject = these(n, "has its name", "have their names")
			}
			r.add(ObjectsElsewhere, problem.New("%s in %s; Terraform now reaches %s, and kubectl points at %s", subject, g.foundIn, g.context, cmp.Or(c.Current, "nothing")).
				Try("if that is the right cluster, point the provider back at it: kubectl tfctx hcl "+plain.Shell(g.foundIn),
					"to hand them over, run in the root that reaches "+g.foundIn+":").Try(imports("terraform import", objects)...).
				Try("and then drop them here:").Try(c.removals(objects)...))
		case g.state == Namesake:
			r.add(Namesakes, problem.New("%s only a namesake in %s, with another uid: made anew, or made in another cluster", these(n, "has", "have"), g.context).
				Try(c.searchHint(thorough)...).Try("to take the namesake over:").Try(c.removals(objects)...).Try(imports(c.Terraform+" import"+c.Variables, objects)...))
		default:
			r.add(ObjectsMissing, problem.New("%s missing from %s: deleted by hand, or made in another cluster", these(n, "is", "are"), g.context).
				Try(c.searchHint(thorough)...).Try("if it was deleted, make it again: "+c.Terraform+" apply"+c.Variables))
		}
	}
}

func (c *Checker) searchHint(thorough bool) []string {
	switch {
	case !c.AllContexts:
		return []string{"to look in your other clusters, add --all-contexts"}
	case !thorough:
		return []string{"it may be in a cluster that could not be searched"}
	default:
		return nil
	}
}

// word keeps text from state from passing for a flag.
func word(text string) string { return plain.Shell(strings.TrimLeft(text, "-")) }

func imports(command string, objects []*Object) (lines []string) {
	for _, o := range objects {
		lines = append(lines, "  "+command+" "+word(o.Address)+" "+word(o.ImportID))
	}
	return lines
}

func (c *Checker) removals(objects []*Object) []string {
	lines := []string{"  " + c.Terraform + " state pull > before-rm.tfstate"}
	for _, o := range objects {
		lines = append(lines, "  "+c.Terraform+" state rm "+word(o.Address))
	}
	return lines
}

func (c *Checker) checkDaemonSets(ctx context.Context, r *Report, p *Probe, objects []*Object) {
	if len(objects) == 0 {
		return
	}
	var refs []kube.Ref
	for _, o := range objects {
		refs = append(refs, o.ref)
	}
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	homeless, err := p.client.Homeless(ctx, refs)
	if err != nil {
		r.skip(fmt.Errorf("the DaemonSets' nodes in %s: %w", p.Context, err))
	}
	for _, o := range objects {
		if o.NodeSelector = homeless[o.ref]; o.NodeSelector == "" {
			continue
		}
		e := problem.New("%s exists, and runs nowhere: no node has %s", o.Address, o.NodeSelector).Run("kubectl --context %s get nodes --show-labels", plain.Shell(p.Context))
		if strings.Contains(o.NodeSelector, "kubernetes.io/instance-type") && !strings.Contains(o.NodeSelector, "node.kubernetes.io/instance-type") {
			e = e.Try("the label for that is node.kubernetes.io/instance-type")
		}
		r.add(NoNode, e)
	}
}
