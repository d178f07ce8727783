package tfeval

import (
	"maps"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Resource is one instance of a resource, a data source or an ephemeral resource.
type Resource struct {
	Module *Module
	Block  *tfconfig.Block
	// Address is as in state.
	Address string
	// Certain is set when the instance is known to exist.
	Certain bool
	// Config is its block as an object.
	Config Value

	scope scope
	// upstream is set once the state that r names has been asked for.
	upstream *UpstreamReading
}

func (m *Module) addResource(address string, block *tfconfig.Block, i instance) *Resource {
	r := &Resource{
		Module:  m,
		Block:   block,
		Address: m.qualify(address + i.suffix),
		Certain: m.Certain && i.certain,
		Config:  i.scope.body(block),
		scope:   i.scope,
	}
	m.resources[address] = append(m.resources[address], r)
	return r
}

// Type is such as "aws_eks_cluster".
func (r *Resource) Type() string { return r.Block.Labels[0] }

// IsManaged reports whether Terraform makes r, and does not just read it.
func (r *Resource) IsManaged() bool { return r.Block.Type == "resource" }

// IsDataSource reports whether r is a data block.
func (r *Resource) IsDataSource() bool { return r.Block.Type == "data" }

// State returns r's attributes at the last apply. They are null if it was not
// there, or if the code now gives it another name or place, and so means something else.
func (r *Resource) State() tfstate.Value {
	state := r.Module.root.state[r.Address]
	if state.IsNull() || r.hasChanged("name", state) || r.whyVoid().IsVoid {
		return tfstate.Value{}
	}
	if !r.IsCluster() {
		return state
	}
	for _, argument := range []string{"location", "project", "region", "resource_group_name"} {
		if r.hasChanged(argument, state) {
			return tfstate.Value{}
		}
	}
	return state
}

// whyVoid returns a gap if what the state has of a data source answers another
// question than the code now asks.
func (r *Resource) whyVoid() Gap {
	state := r.Module.root.state[r.Address]
	if state.IsNull() || !r.IsDataSource() {
		return Gap{}
	}
	const reason = "reads something else than at the last apply, which has not been read"
	if r.namesOtherState(state) {
		return voidValue(r.Address, reason).Gap
	}
	for _, name := range slices.Sorted(maps.Keys(r.Block.Arguments)) {
		if state.Get(name).Text() == "" {
			continue
		}
		now := r.Config.Get(name)
		if now.Gap.IsVoid {
			return now.Gap
		}
		if r.hasChanged(name, state) {
			return voidValue(r.Address, reason).Gap
		}
	}
	return Gap{}
}

// hasChanged reports whether the code is known to give an argument another value than the state has.
func (r *Resource) hasChanged(argument string, state tfstate.Value) bool {
	now := r.Config.Get(argument)
	before := state.Get(argument).Text()

	// On AWS the region is in the ARN, and the code usually leaves it to the provider.
	const regionField = 3
	arn := strings.Split(state.Get("arn").Text(), ":")
	if argument == "region" && len(arn) > regionField {
		before = arn[regionField]
		if p := r.Provider(); p != nil && now.IsNull() {
			now = p.Config.Get("region")
		}
	}

	// Azure takes "West Europe" for "westeurope".
	normalise := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	return before != "" && now.Text() != "" && normalise(before) != normalise(now.Text())
}

// Value returns what a reference to r gives.
func (r *Resource) Value() Value {
	return Value{kind: openObject, ask: r.attribute, Trace: Trace{Origins: []Origin{{Resource: r}}}}
}

// attribute prefers what the code says now to what the state remembers.
func (r *Resource) attribute(name string) Value {
	given := r.givenAttribute(name)
	if given.IsKnown() && !given.IsNull() {
		return given
	}
	if name == "outputs" {
		if outputs, areKnown := r.upstreamOutputs(); areKnown {
			return outputs
		}
	}
	if setting := r.providerSetting(name); setting.Text() != "" {
		return setting
	}
	state := r.State()
	stored := state.Get(name)
	if r.hasDynamicAttributes() && !stored.IsString() {
		stored = stored.Dynamic()
	}
	switch {
	case !stored.IsNull():
		return fromState(stored).with(given.Trace)
	case !given.IsNull():
		return given
	case !state.IsNull():
		return Value{}
	case r.IsManaged():
		return Value{kind: unknown, Gap: Gap{Reference: r.Address, Reason: "is known after apply", AfterApply: true}}
	case r.whyVoid().IsVoid:
		return Value{kind: unknown, Gap: r.whyVoid()}
	default:
		return unknownValue(r.Address, r.whyUnread())
	}
}

// givenAttribute returns the argument that sets an attribute, or null.
func (r *Resource) givenAttribute(name string) Value {
	if name == "output" && r.Type() == "terraform_data" {
		name = "input"
	}
	if r.Block.Arguments[name].Expr == nil {
		return Value{}
	}
	given := r.Config.Get(name)
	// A cluster's name has the cluster as its origin, whatever went into that name.
	if r.IsCluster() {
		given.Origins = nil
	}
	return given
}

// providerSetting returns the setting of r's provider that an attribute only repeats, or null.
func (r *Resource) providerSetting(attribute string) Value {
	isAWSRegion := r.Type() == "aws_region" && slices.Contains([]string{"id", "name", "region"}, attribute)
	isGoogleSetting := r.Type() == "google_client_config" && slices.Contains([]string{"project", "region", "zone"}, attribute)
	// With arguments, the data source may ask about another region.
	asksForOther := r.Block.Has("name") || r.Block.Has("region") || r.Block.Has("endpoint")
	if !r.IsDataSource() || asksForOther || !isAWSRegion && !isGoogleSetting {
		return Value{}
	}
	provider := r.Provider()
	if provider == nil {
		return Value{}
	}
	if isAWSRegion {
		return provider.Config.Get("region")
	}
	return provider.Config.Get(attribute)
}

// hasDynamicAttributes reports whether the state stores r's attributes together with their types.
func (r *Resource) hasDynamicAttributes() bool {
	return strings.HasPrefix(r.Type(), "terraform_") || strings.HasPrefix(r.Type(), "azapi_") || r.Type() == "tfe_outputs"
}
