package tfeval

import (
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
	// Certain is set when it is known to exist.
	Certain bool
	// Config is its block as an object.
	Config Value

	scope scope
}

func (m *Module) declare(address string, block *tfconfig.Block, i instance) *Resource {
	r := &Resource{m, block, m.qualify(address + i.suffix), m.Certain && i.certain, i.scope.body(block), i.scope}
	m.resources[address] = append(m.resources[address], r)
	return r
}

// Type is such as "aws_eks_cluster".
func (r *Resource) Type() string { return r.Block.Labels[0] }

// IsManaged reports whether Terraform makes r, and does not just read it.
func (r *Resource) IsManaged() bool { return r.Block.Type == "resource" }

// State returns r's attributes at the last apply. They are null if it was not
// there, or if the code now gives it another name or place, and so means something else.
func (r *Resource) State() tfstate.Value {
	state := r.Module.root.state[r.Address]
	if state.IsNull() {
		return state
	}
	plain := func(text string) string { return strings.ToLower(strings.ReplaceAll(text, " ", "")) }
	for _, key := range []string{"name", "location", "project", "region", "resource_group_name"} {
		if key != "name" && !r.IsCluster() {
			break
		}
		now, was := r.Config.Get(key), state.Get(key).Text()
		if arn := strings.Split(state.Get("arn").Text(), ":"); key == "region" && len(arn) > 3 {
			if p := r.Provider(); p != nil && now.IsNull() {
				now = p.Config.Get(key)
			}
			was = arn[3]
		}
		if was != "" && now.Text() != "" && plain(was) != plain(now.Text()) {
			return tfstate.Value{}
		}
	}
	return state
}

// Value returns what a reference to r gives.
func (r *Resource) Value() Value {
	return Value{kind: open, ask: r.attribute, Trace: Trace{Origins: []Origin{{Resource: r}}}}
}

func (r *Resource) attribute(name string) Value {
	argument := name
	if name == "output" && r.Type() == "terraform_data" {
		argument = "input"
	}
	var given Value
	if r.Block.Arguments[argument].Expr != nil {
		given = r.Config.Get(argument)
	}
	// What a cluster is called comes from the cluster, whatever went into the name.
	if r.IsCluster() {
		given.Origins = nil
	}
	state := r.State()
	stored := state.Get(name)
	if strings.HasPrefix(r.Type(), "terraform_") || strings.HasPrefix(r.Type(), "azapi_") || r.Type() == "tfe_outputs" {
		if !stored.IsString() {
			stored = stored.Dynamic()
		}
	}
	switch {
	case given.IsKnown() && !given.IsNull():
		return given
	case !stored.IsNull():
		return fromState(stored).with(given.Trace)
	case !given.IsNull():
		return given
	case !state.IsNull():
		return Value{}
	case r.IsManaged():
		return Value{kind: unknown, Gap: Gap{Reference: r.Address, Reason: "is known after apply", AfterApply: true}}
	default:
		return blocked(r.Address, "has not been read")
	}
}

// WaitsFor returns the managed resource or module whose pending changes put off
// the read of a data source, or "". Terraform counts depends_on, its own or a
// caller's, and references that are written in the block itself.
func (r *Resource) WaitsFor() string {
	if r.Block.Type != "data" {
		return ""
	}
	for _, words := range references(r.Block) {
		if address := strings.Join(words[:min(len(words), 2)], "."); words[0] != "module" && r.Module.makes(address) {
			return r.Module.qualify(address)
		}
	}
	for m, block := r.Module, r.Block; m != nil; m, block = m.Parent, m.Call {
		for _, item := range tfconfig.Items(block.Arguments["depends_on"].Expr) {
			if words := tfconfig.Words(item); len(words) > 1 && m.makes(words[0]+"."+words[1]) {
				return m.qualify(words[0] + "." + words[1])
			}
		}
	}
	return ""
}

// makes reports whether an address is sure to have a managed resource at or below it.
func (m *Module) makes(address string) bool {
	isManaged := func(_ *Module, b *tfconfig.Block) bool { return b.Type == "resource" }
	if b := m.Code.Named[address]; b == nil || b.Type != "module" {
		return b != nil && isManaged(m, b) && slices.ContainsFunc(m.Instances(address), func(r *Resource) bool { return r.Certain })
	}
	for _, child := range m.Children(address) {
		for r := range child.Resources(isManaged) {
			if r.Certain {
				return true
			}
		}
	}
	return false
}

func references(b *tfconfig.Block) (all [][]string) {
	for name, argument := range b.Arguments {
		for _, traversal := range argument.Expr.Variables() {
			if name != "provider" {
				all = append(all, tfconfig.Names(traversal))
			}
		}
	}
	for _, nested := range b.Blocks {
		if nested.Type != "lifecycle" {
			all = append(all, references(nested)...)
		}
	}
	slices.SortFunc(all, slices.Compare)
	return all
}
