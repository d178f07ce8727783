package tfeval

import (
	"cmp"
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// This file is about the data sources that read another stack's outputs. What a
// state holds of one is a copy, made at the last apply.

const remoteStateType = "terraform_remote_state"

// Upstream is the state that a terraform_remote_state block names.
type Upstream struct {
	Backend, Workspace string
	// Config has the backend's settings.
	Config cty.Value
}

// ErrNoUpstream is the error about an upstream state that does not exist.
var ErrNoUpstream = errors.New("reads a state that does not exist")

// upstreamReading is the outcome of reading an upstream state. With neither
// outputs nor an error, it has not been tried.
type upstreamReading struct {
	outputs tfstate.Value
	err     error
}

// ReadsUpstream reports whether r gives the outputs of another stack.
func (r *Resource) ReadsUpstream() bool {
	return r.IsDataSource() && (r.Type() == remoteStateType || r.Type() == "tfe_outputs")
}

// IsUpstreamRead reports whether r's values come from the other stack's state as
// it is now, and not from a copy. The error says why that could not be read, if it was tried.
func (r *Resource) IsUpstreamRead() (bool, error) {
	reading := r.readUpstream()
	if errors.Is(reading.err, ErrNoUpstream) {
		return true, nil
	}
	return !reading.outputs.IsNull(), reading.err
}

func (r *Resource) readUpstream() upstreamReading {
	if r.upstream != nil {
		return *r.upstream
	}
	// This also ends a block whose settings depend on its own outputs.
	r.upstream = &upstreamReading{}
	read := r.Module.root.inputs.ReadUpstream
	if read == nil || !r.IsDataSource() || r.Type() != remoteStateType {
		return *r.upstream
	}
	if upstream, isKnown := r.upstreamAddress(); isKnown {
		r.upstream.outputs, r.upstream.err = read(upstream)
	}
	return *r.upstream
}

// upstreamAddress returns false unless the block's settings are known, and may be sent.
func (r *Resource) upstreamAddress() (Upstream, bool) {
	backend := r.Config.Get("backend")
	workspace := r.Config.Get("workspace")
	config := r.Config.Get("config")
	whole := r.Module.root.toCty(config)
	if !combine(backend, workspace, whole).IsKnown() || workspace.Sensitive {
		return Upstream{}, false
	}
	// Whoever owns a bucket sees what is asked of it, so no secret may be a part of the address.
	for _, name := range []string{"bucket", "key", "prefix", "workspace_key_prefix", "storage_account_name", "container_name"} {
		if config.Get(name).Sensitive {
			return Upstream{}, false
		}
	}
	return Upstream{Backend: backend.Text(), Workspace: cmp.Or(workspace.Text(), tfconfig.DefaultWorkspace), Config: whole.scalar}, true
}

// upstreamOutputs returns the outputs that the other stack has now, over the
// block's defaults. It returns false if they have not been read.
func (r *Resource) upstreamOutputs() (Value, bool) {
	reading := r.readUpstream()
	if errors.Is(reading.err, ErrNoUpstream) {
		return voidValue(r.Address, ErrNoUpstream.Error()), true
	}
	if reading.outputs.IsNull() {
		return Value{}, false
	}
	r.Module.root.hasReadUpstream = true
	outputs := emptyObject()
	defaults := r.Config.Get("defaults")
	for _, name := range defaults.Keys() {
		outputs.fields[name] = func() Value { return defaults.Get(name) }
	}
	for name, output := range reading.outputs.All() {
		outputs.fields[name] = func() Value { return fromState(output) }
	}
	return outputs, true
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
