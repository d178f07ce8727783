package tfeval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Provider is one configuration of one.
type Provider struct {
	Module *Module
	// Block is nil for the empty one that a root has of each type that it does not configure.
	Block *tfconfig.Block
	// Type is the last part of its source, and Name its local name.
	Type, Name, Alias string
	// Address is such as module.a.kubernetes.b.
	Address string
	Config  Value
}

// reference is how code refers to a provider. key is for OpenTofu's for_each.
type reference struct {
	name, alias string
	key         Value
}

func (s scope) reference(expr hclsyntax.Expression) reference {
	words := append(tfconfig.Words(expr), "", "")
	r := reference{name: words[0], alias: words[1]}
	switch e := tfconfig.Bare(expr).(type) {
	case *hclsyntax.IndexExpr:
		r.key = s.eval(e.Key)
	case *hclsyntax.ScopeTraversalExpr:
		if index, ok := e.Traversal[len(e.Traversal)-1].(hcl.TraverseIndex); ok {
			r.key = fromCty(index.Key)
		}
	}
	return r
}

// ProviderType returns that of a resource's block, without binding it.
func (m *Module) ProviderType(b *tfconfig.Block) string {
	implied, _, _ := strings.Cut(b.Labels[0], "_")
	return m.Code.TypeOf(append(tfconfig.Words(b.Arguments["provider"].Expr), implied)[0])
}

// Provider returns the configuration that r uses, or nil if that cannot be told.
func (r *Resource) Provider() *Provider {
	if expr := r.Block.Arguments["provider"].Expr; expr != nil {
		return r.Module.bind(r.scope.reference(expr))
	}
	implied, _, _ := strings.Cut(r.Type(), "_")
	return r.Module.bind(reference{name: implied})
}

// Default returns the configuration of a type that m's resources use unless they name one.
func (m *Module) Default(providerType string) *Provider {
	return m.bind(reference{name: m.Code.NameOf(providerType)})
}

// IsPassed reports whether m's call names its default provider of a type.
func (m *Module) IsPassed(providerType string) bool {
	_, ok := m.passed(reference{name: m.Code.NameOf(providerType)})
	return ok
}

func (m *Module) passed(r reference) (reference, bool) {
	if m.Call != nil {
		for _, pair := range tfconfig.Pairs(m.Call.Arguments["providers"].Expr) {
			if key := m.caller.reference(pair.KeyExpr); key.name == r.name && key.alias == r.alias {
				return m.caller.reference(pair.ValueExpr), true
			}
		}
	}
	return reference{}, false
}

// bind looks in the module's own blocks, then its call's providers, then the
// parent's default. An alias is never inherited.
func (m *Module) bind(r reference) *Provider {
	for _, p := range m.Providers() {
		if p.Name == r.name && p.Alias == r.alias && (!p.Block.Has("for_each") || strings.HasSuffix(p.Address, suffix(r.key))) {
			return p
		}
	}
	if from, ok := m.passed(r); ok {
		return m.Parent.bind(from)
	}
	providerType := m.Code.TypeOf(r.name)
	switch {
	case r.alias != "":
		return nil
	case m.Parent != nil:
		return m.Parent.Default(providerType)
	case r.name != m.Code.NameOf(providerType):
		return m.Default(providerType)
	case m.providers[providerType] == nil:
		m.providers[providerType] = &Provider{Module: m, Type: providerType, Name: r.name, Address: r.name}
	}
	return m.providers[providerType]
}

// Providers returns those that m has blocks for. In a child, an empty block
// only announces one that is passed in.
func (m *Module) Providers() []*Provider {
	if m.blocks != nil || m.Code == nil {
		return m.blocks
	}
	m.blocks = []*Provider{}
	for _, block := range m.Code.Providers {
		settings := slices.DeleteFunc(scope{module: m}.body(block).Keys(), func(name string) bool { return name == "alias" || name == "version" })
		if m.Parent != nil && len(settings) == 0 {
			continue
		}
		name, alias := block.Labels[0], block.Literal("alias")
		address := strings.TrimSuffix(name+"."+alias, ".")
		m.repeat("provider."+address, block, func(i instance) Value {
			m.blocks = append(m.blocks, &Provider{m, block, m.Code.TypeOf(name), name, alias, m.qualify(address + i.suffix), i.scope.body(block)})
			return Value{}
		})
	}
	return m.blocks
}
