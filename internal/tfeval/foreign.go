package tfeval

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// This file makes one stack's outputs fit to be another's inputs. What it returns
// no longer refers to the root that it came from, and is safe for concurrent use.

// Foreign is a cluster that another stack makes or reads.
type Foreign struct {
	Place

	Owner Owner
	// Address is that of its resource there.
	Address string
	// IsMade is set if that stack makes the cluster.
	IsMade bool
	// Servers and CA are known if that stack's state has been read.
	Servers []string
	CA      []byte
}

// Owner is the stack that some outputs come from. Any part may be missing.
type Owner struct {
	// Dir is the real path of its directory, and Env the name of its environment.
	Dir, Env string
	// State is the address of its state.
	State string
}

// NamedForeign returns the cluster of another stack whose very name a data source is given, or nil.
func (r *Resource) NamedForeign() *Foreign {
	name := r.Config.Get("name")
	if r.IsManaged() || len(name.Foreign) != 1 || len(name.parts) > 1 {
		return nil
	}
	f := name.Foreign[0]
	if name.IsKnown() && name.Text() != f.Name {
		return nil
	}
	return f
}

// ExportOutputs works out all of a root's outputs. Each that it lacks is unknown, under a reference.
func (r *Root) ExportOutputs(owner Owner, reference string) Value {
	e := &exporter{root: r, owner: owner, reference: reference, clusters: map[*Resource]*Foreign{}}
	outputs := openOutputs(reference, "has no such output that can be seen in its code")
	all := r.Outputs()
	for _, name := range all.Keys() {
		outputs.fields[name] = ready(e.export(all.attribute(name)))
	}
	return outputs
}

// openOutputs returns an object that is sure of the fields which it is given, and of no other.
func openOutputs(reference, reason string) Value {
	outputs := Unknown(reference, reason)
	outputs.fields = map[string]lazyValue{}
	return outputs
}

type exporter struct {
	root      *Root
	owner     Owner
	reference string
	clusters  map[*Resource]*Foreign
}

func (e *exporter) export(v Value) Value {
	return e.root.step(func() Value {
		exported := Value{kind: v.kind, scalar: v.scalar, Gap: v.Gap, Trace: e.exportTrace(v)}
		switch {
		case v.kind == openObject:
			return e.exportOpenObject(v, exported.Trace)
		case !v.IsKnown():
			exported.kind = unknown
			exported.Gap = e.exportGap(v.Gap)
		}
		for _, item := range v.Items() {
			exported.items = append(exported.items, ready(e.export(item)))
		}
		if v.fields != nil {
			exported.fields = map[string]lazyValue{}
		}
		for name := range v.fields {
			exported.fields[name] = ready(e.export(v.attribute(name)))
		}
		return exported
	})
}

// exportOpenObject keeps, of a whole resource or module, the fields that it lists and the cluster's name.
func (e *exporter) exportOpenObject(v Value, trace Trace) Value {
	exported := unknownValue(e.reference, "has not been read").with(trace)
	exported.fields = map[string]lazyValue{}
	names := v.Keys()
	if len(v.Origins) > 0 {
		names = append(names, "name")
	}
	for _, name := range names {
		exported.fields[name] = ready(e.export(v.attribute(name)))
	}
	return exported
}

// exportGap puts a gap in terms of the stack that reads the output.
func (e *exporter) exportGap(gap Gap) Gap {
	if gap.AfterApply {
		return Gap{Reference: e.reference, Reason: "has not been read"}
	}
	// In a chain of stacks, only the first is named.
	if !strings.Contains(gap.Reason, ", in ") {
		gap.Reason += ", in " + e.reference
	}
	gap.IsVoid = false
	return gap
}

func (e *exporter) exportTrace(v Value) Trace {
	exported := Value{}.with(Trace{Sensitive: v.Sensitive || slices.ContainsFunc(v.Origins, holdsSecret), IsPrivate: v.IsPrivate, Foreign: v.Foreign})
	for _, origin := range v.Origins {
		if origin.IsCluster() {
			exported = exported.with(Trace{Foreign: []*Foreign{e.foreign(origin.Named())}})
		}
	}
	return exported.Trace
}

func (e *exporter) foreign(r *Resource) *Foreign {
	if further := r.NamedForeign(); further != nil {
		return further
	}
	if e.clusters[r] == nil {
		e.clusters[r] = &Foreign{Place: r.Place(), Owner: e.owner, Address: r.Address, IsMade: r.IsManaged()}
	}
	return e.clusters[r]
}

// OutputsOfState returns a state's outputs. One that is the server or the name of one of the state's clusters comes from that cluster.
func OutputsOfState(state *tfstate.State, owner Owner, reference string) Value {
	byText := map[string][]*Foreign{}
	for _, sighted := range cluster.Merge(platform.Scan(state, owner.State).Sightings) {
		s := sighted[0]
		f := &Foreign{Place: Place{Identity: s.Identity}, Owner: owner, Address: s.Address, IsMade: s.Rank == cluster.Managed, Servers: s.Servers(), CA: s.CA}
		byText[s.Name] = append(byText[s.Name], f)
		for _, server := range f.Servers {
			byText[server] = append(byText[server], f)
		}
	}
	delete(byText, "")

	outputs := openOutputs(reference, "has no such output")
	outputs.Gap.IsVoid = true
	for name, output := range state.Outputs.All() {
		outputs.fields[name] = func() Value {
			return withClusters(fromState(output), byText).with(Trace{IsPrivate: true, Sensitive: MayNameSecret(name)})
		}
	}
	return outputs
}

func withClusters(v Value, byText map[string][]*Foreign) Value {
	// GKE's endpoint has no scheme.
	if found := slices.Concat(byText[v.Text()], byText["https://"+v.Text()]); len(found) == 1 {
		v.Foreign = found
	}
	for i, item := range v.items {
		v.items[i] = func() Value { return withClusters(item(), byText) }
	}
	for name, field := range v.fields {
		v.fields[name] = func() Value { return withClusters(field(), byText) }
	}
	return v
}

// Agreed returns the exported outputs on which two stacks agree, as copies of one folder may.
func Agreed(a, b Value, reference string) Value {
	isSamePlace := func(x, y *Foreign) bool { return x.Identity == y.Identity }
	if a.kind != b.kind || a.Text() != b.Text() || len(a.items) != len(b.items) || !slices.EqualFunc(a.Foreign, b.Foreign, isSamePlace) {
		return Unknown(reference, "is the state of several stacks, which disagree")
	}
	agreed := a
	agreed.items = nil
	for i := range a.items {
		agreed.items = append(agreed.items, ready(Agreed(a.items[i](), b.items[i](), reference)))
	}
	agreed.fields = maps.Clone(a.fields)
	for name := range a.fields {
		agreed.fields[name] = ready(Agreed(a.attribute(name), b.attribute(name), reference))
	}
	return agreed
}
