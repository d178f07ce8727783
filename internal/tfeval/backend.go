package tfeval

import (
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Backend is a backend as code describes it: by a backend block, by
// terraform_remote_state or by Terragrunt's remote_state.
type Backend struct {
	Type string
	// Settings is an object. A part that is not known, or that may not be used, is an unknown value.
	Settings cty.Value
	// Gaps says why, for each such part at its top.
	Gaps map[string]Gap
	// HasPrivateParts is set if a setting holds something of the user's, and not just of the checkout's.
	HasPrivateParts bool
}

// NewBackend works a backend's settings out, as far as they are known. It returns
// false unless the type and the names of the settings are.
func NewBackend(backendType string, config Value) (Backend, bool) {
	if backendType == "" || config.kind != object && !config.IsEmpty() {
		return Backend{}, false
	}
	b := Backend{Type: backendType, Gaps: map[string]Gap{}}
	settings := map[string]cty.Value{}
	for _, name := range config.Keys() {
		v := config.Get(name)
		// An address is printed, and whoever owns a bucket sees what is asked of it.
		if isPartOfAddress(name) && v.Sensitive {
			v = unknownValue("its "+name, "is made of a sensitive value")
		}
		if !v.IsKnown() {
			b.Gaps[name] = v.Gap
		}
		settings[name] = b.convert(v, 0)
	}
	b.Settings = cty.ObjectVal(settings)
	return b, true
}

// isPartOfAddress reports whether a backend's setting says where a state is.
func isPartOfAddress(setting string) bool {
	return slices.Contains([]string{"address", "bucket", "container_name", "key", "path", "prefix", "storage_account_name", "workspace_key_prefix"}, setting)
}

func (b *Backend) convert(v Value, depth int) cty.Value {
	// A backend's settings are shallow, and the bound ends a value that contains itself.
	const deepest = 3
	b.HasPrivateParts = b.HasPrivateParts || v.IsPrivate || v.Sensitive
	switch {
	case v.IsNull():
		return cty.NullVal(cty.DynamicPseudoType)
	case v.kind == scalar:
		return v.scalar
	case v.kind == object && depth < deepest:
		fields := map[string]cty.Value{}
		for _, name := range v.Keys() {
			fields[name] = b.convert(v.attribute(name), depth+1)
		}
		return cty.ObjectVal(fields)
	case v.isSequence() && depth < deepest:
		var items []cty.Value
		for _, item := range v.Items() {
			items = append(items, b.convert(item, depth+1))
		}
		return cty.TupleVal(items)
	default:
		return cty.DynamicVal
	}
}

// BackendBlock returns the type and the settings of the root's own backend block. The type is "" if there is none.
func (r *Root) BackendBlock() (string, Value) {
	block := r.Code.Backend
	if block == nil {
		return "", Value{}
	}
	// A cloud block has no label.
	backendType := block.Type
	if len(block.Labels) > 0 {
		backendType = block.Labels[0]
	}
	return backendType, r.scope().body(block)
}
