package status

import (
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

// locateObjects looks each object up in its provider's cluster, and those that are not there in others.
func (c *checker) locateObjects(ctx context.Context) {
	r := c.report
	for _, p := range r.Contexts {
		own := r.objectsWhere(func(o *Object) bool { return o.Context == p.Context })
		if len(own) > 0 && p.Reachable {
			c.lookUp(ctx, p, own)
		}
	}

	outOfReach := r.objectsWhere(func(o *Object) bool {
		p := c.probes[o.Context]
		return p == nil || !p.Reachable
	})
	if len(outOfReach) > 0 {
		r.addUnchecked(fmt.Errorf("%s in a cluster that cannot be asked", these(len(outOfReach), "is", "are")))
	}

	lost := r.objectsWhere(func(o *Object) bool { return o.State == Missing || o.State == Namesake })
	if len(lost) > 0 {
		uncheckedBefore := len(r.Unchecked)
		c.searchElsewhere(ctx, lost)
		c.reportLost(lost, len(r.Unchecked) == uncheckedBefore)
	}
}

// lookUp sets the state of the objects that belong in one cluster.
func (c *checker) lookUp(ctx context.Context, p *Probe, objects []*Object) {
	found := c.find(ctx, p, objects)
	var daemonSets []*Object
	for _, o := range objects {
		o.State = stateOf(o, found[o.ref])
		if err := found[o.ref].Err; err != nil {
			c.report.addUnchecked(fmt.Errorf("objects of the kind %s in %s: %w", o.Kind, p.Context, err))
		}
		if o.Kind == "daemonset" && o.State == Present {
			daemonSets = append(daemonSets, o)
		}
	}
	if len(daemonSets) > 0 {
		c.checkDaemonSets(ctx, p, daemonSets)
	}
}

func (c *checker) find(ctx context.Context, p *Probe, objects []*Object) map[kube.Ref]kube.Found {
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	return p.client.Find(ctx, refsOf(objects))
}

func refsOf(objects []*Object) []kube.Ref {
	refs := make([]kube.Ref, len(objects))
	for i, o := range objects {
		refs[i] = o.ref
	}
	return refs
}

func stateOf(o *Object, f kube.Found) ObjectState {
	switch {
	case f.Err != nil:
		return Unchecked
	case !f.Exists:
		return Missing
	case o.hasUID() && o.uid != f.UID:
		return Namesake
	default:
		return Present
	}
}

// search is what one other cluster has under the names of the lost objects.
type search struct {
	probe *Probe
	found map[kube.Ref]kube.Found
}

// searchElsewhere looks for lost objects in the report's other contexts or, on request, in all.
func (c *checker) searchElsewhere(ctx context.Context, lost []*Object) {
	names := slices.Sorted(maps.Keys(c.probes))
	for _, other := range c.Contexts.All() {
		if c.AllContexts && c.probes[other.Name] == nil {
			names = append(names, other.Name)
		}
	}
	searches := cloud.Each(names, func(name string) search { return c.searchIn(ctx, name, lost) })
	for _, s := range searches {
		c.recordSearch(s, lost)
	}
}

func (c *checker) searchIn(ctx context.Context, name string, lost []*Object) search {
	p := c.probes[name]
	if p == nil {
		p = c.probe(ctx, c.Contexts.Named(name), probeOptions{isOneOfMany: true, skipsCloud: true})
	}
	// An object is not looked for again in the cluster that it is missing from.
	wanted := slices.DeleteFunc(slices.Clone(lost), func(o *Object) bool { return c.haveOneCluster(o.Context, name) })
	if !p.Reachable || len(wanted) == 0 {
		return search{probe: p}
	}
	return search{probe: p, found: c.find(ctx, p, wanted)}
}

func (c *checker) recordSearch(s search, lost []*Object) {
	name := s.probe.Context
	// The failure of a context that the report is about has been reported already.
	if s.probe.err != nil && c.probes[name] == nil {
		c.report.addUnchecked(fmt.Errorf("the search in %s: %w", name, s.probe.err))
	}
	var there []*Object
	for _, o := range lost {
		if err := s.found[o.ref].Err; err != nil {
			c.report.addUnchecked(fmt.Errorf("the search in %s: %w", name, err))
		}
		if stateOf(o, s.found[o.ref]) == Present {
			there = append(there, o)
		}
	}
	// Only a uid is proof. Objects without one are placed with those that have one, if any does.
	if slices.ContainsFunc(lost, (*Object).hasUID) && !slices.ContainsFunc(there, (*Object).hasUID) {
		return
	}
	for _, o := range there {
		if o.FoundIn == "" {
			o.FoundIn = name
		}
	}
}

func (c *checker) checkDaemonSets(ctx context.Context, p *Probe, daemonSets []*Object) {
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	selectors, err := p.client.UnmatchedSelectors(ctx, refsOf(daemonSets))
	if err != nil {
		c.report.addUnchecked(fmt.Errorf("the DaemonSets' nodes in %s: %w", p.Context, err))
	}
	for _, o := range daemonSets {
		o.NodeSelector = selectors[o.ref]
		if o.NodeSelector == "" {
			continue
		}
		err := problem.New("%s exists, and runs nowhere: no node has %s", o.Address, o.NodeSelector).
			Run("kubectl --context %s get nodes --show-labels", plain.Shell(p.Context))
		if strings.Contains(o.NodeSelector, "kubernetes.io/instance-type") && !strings.Contains(o.NodeSelector, "node.kubernetes.io/instance-type") {
			err = err.Try("the label for that is node.kubernetes.io/instance-type")
		}
		c.report.addProblem(NoNode, err)
	}
}
