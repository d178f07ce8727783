package tfeval

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// This file is about the data sources that read another stack's outputs. What a
// state holds of one is a copy, made at the last apply.

const remoteStateType = "terraform_remote_state"

// Upstream is the state that a terraform_remote_state block names.
type Upstream struct {
	Backend

	Workspace string
}

// Upstreams supplies the outputs of the stacks that a root reads.
type Upstreams interface {
	// Read returns them from the stack's state.
	Read(Upstream) UpstreamReading
	// Infer works them out from the stack's code. It returns false if that cannot be found.
	Infer(Upstream) (Value, bool)
}

// UpstreamReading is the outcome of asking for an upstream state. The zero one means that it has not been asked.
type UpstreamReading struct {
	IsRead  bool
	Outputs Value
	// IsMissing is set if the backend has no such state, and Err says why it could not be asked.
	IsMissing bool
	Err       error
}

// ReadsUpstream reports whether r gives the outputs of another stack.
func (r *Resource) ReadsUpstream() bool {
	return r.IsDataSource() && (r.Type() == remoteStateType || r.Type() == "tfe_outputs")
}

// IsUpstreamRead reports whether r's values come from the other stack's state as
// it is now, and not from a copy. The error says why that could not be read, if it was tried.
func (r *Resource) IsUpstreamRead() (bool, error) {
	reading := r.readUpstream()
	return reading.IsRead || reading.IsMissing, reading.Err
}

func (r *Resource) readUpstream() UpstreamReading {
	if r.upstream != nil {
		return *r.upstream
	}
	// This also ends a block whose settings depend on its own outputs.
	r.upstream = &UpstreamReading{}
	upstreams := r.Module.root.inputs.Upstreams
	if upstream, isKnown := r.Upstream(); isKnown && upstreams != nil {
		*r.upstream = upstreams.Read(upstream)
	}
	return *r.upstream
}

// Upstream returns the state that r names. It returns false for any other kind of
// resource, and unless the backend and the workspace are known.
func (r *Resource) Upstream() (Upstream, bool) {
	if !r.IsDataSource() || r.Type() != remoteStateType {
		return Upstream{}, false
	}
	workspace := r.Config.Get("workspace")
	backend, isKnown := NewBackend(r.Config.Get("backend").Text(), r.Config.Get("config"))
	// Any variable may be the user's own.
	backend.HasPrivateParts = true
	upstream := Upstream{Backend: backend, Workspace: cmp.Or(workspace.Text(), tfconfig.DefaultWorkspace)}
	return upstream, isKnown && workspace.IsKnown() && !workspace.Sensitive
}

// whyUnread returns the reason that a data source's attributes are unknown, with what hides the state that it names.
func (r *Resource) whyUnread() string {
	const reason = "has not been read"
	if r.Type() != remoteStateType {
		return reason
	}
	config := r.Config.Get("config")
	parts := []Value{config, r.Config.Get("workspace")}
	for _, name := range config.Keys() {
		if isPartOfAddress(name) {
			parts = append(parts, config.Get(name))
		}
	}
	if address := combine(parts...); !address.IsKnown() {
		return reason + ", as " + address.Gap.String()
	}
	return reason
}

// UpstreamReaders returns the data sources in and below m that give the outputs of another stack.
func (m *Module) UpstreamReaders() []*Resource {
	return slices.Collect(m.Resources(func(_ *Module, b *tfconfig.Block) bool { return b.Type == "data" && b.Labels[0] == remoteStateType }))
}

// upstreamOutputs returns the other stack's outputs: from its state, or else from
// its code. It returns false if the copy in this root's state is the best there is.
func (r *Resource) upstreamOutputs() (Value, bool) {
	reading := r.readUpstream()
	if reading.IsRead {
		return withDefaults(reading.Outputs, r.Config.Get("defaults")), true
	}
	if !r.State().IsNull() && !reading.IsMissing {
		return Value{}, false
	}
	upstreams := r.Module.root.inputs.Upstreams
	if upstream, isKnown := r.Upstream(); isKnown && upstreams != nil {
		if outputs, isFound := upstreams.Infer(upstream); isFound {
			return voidWhereUnknown(outputs, reading.IsMissing || r.whyVoid().IsVoid), true
		}
	}
	return voidValue(r.Address, "reads a state that does not exist"), reading.IsMissing
}

func withDefaults(outputs, defaults Value) Value {
	outputs.fields = maps.Clone(outputs.fields)
	for _, name := range defaults.Keys() {
		if !outputs.Has(name) {
			outputs.fields[name] = func() Value { return defaults.Get(name) }
		}
	}
	return outputs
}

// voidWhereUnknown keeps a void copy's dependents void, where the code does not tell what they are now.
func voidWhereUnknown(outputs Value, isVoid bool) Value {
	if !isVoid {
		return outputs
	}
	outputs.Gap.IsVoid = true
	outputs.fields = maps.Clone(outputs.fields)
	for name, field := range outputs.fields {
		outputs.fields[name] = func() Value {
			v := field()
			v.Gap.IsVoid = !v.IsKnown()
			return v
		}
	}
	return outputs
}

// namesOtherState reports whether the block is known to name another state than its copy was made of.
func (r *Resource) namesOtherState(copied tfstate.Value) bool {
	if r.Type() != remoteStateType || copied.Get("backend").IsNull() {
		return false
	}
	if r.hasChanged("backend", copied) {
		return true
	}
	workspace := r.Config.Get("workspace")
	formerWorkspace := cmp.Or(copied.Get("workspace").Text(), tfconfig.DefaultWorkspace)
	if workspace.IsKnown() && cmp.Or(workspace.Text(), tfconfig.DefaultWorkspace) != formerWorkspace {
		return true
	}
	return differs(r.Config.Get("config"), fromState(copied.Get("config").Dynamic()))
}

// differs reports whether any part of a value is known to be other than it was.
func differs(now, before Value) bool {
	switch {
	case !now.IsKnown():
		return now.Gap.IsVoid
	case now.isSequence() || before.isSequence() && len(before.items) > 0:
		return !slices.EqualFunc(now.Items(), before.Items(), func(a, b Value) bool { return !differs(a, b) })
	case now.kind == object || before.kind == object:
		names := slices.Concat(now.Keys(), before.Keys())
		return slices.ContainsFunc(names, func(name string) bool { return differs(now.Get(name), before.Get(name)) })
	default:
		return now.Text() != before.Text()
	}
}

// Upstream returns the data source through which a value comes from another stack,
// directly or by way of other data sources. It returns nil if there is none.
func (v Value) Upstream() *Resource {
	seen := map[*Resource]bool{}
	waiting := slices.Clone(v.Origins)
	for i := 0; i < len(waiting); i++ {
		r := waiting[i].Resource
		if r.ReadsUpstream() {
			return r
		}
		if seen[r] || !r.IsDataSource() {
			continue
		}
		seen[r] = true
		for _, name := range r.Config.Keys() {
			waiting = append(waiting, r.Config.Get(name).Origins...)
		}
	}
	return nil
}
