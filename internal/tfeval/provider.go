package tfeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Provider is one configuration of a provider.
type Provider struct {
	Module *Module
	// Block is nil for the empty configuration that a root has of each type that it does not configure.
	Block *tfconfig.Block
	// Type is the last part of its source, and Name is its local name.
	Type, Name, Alias string
	// Source is the one that its module names, or "".
	Source string
	// Address is such as module.a.kubernetes.b.
	Address string
	// Config is its block as an object.
	Config Value
}

// LocalName returns how the provider is referred to in its own module.
func (p *Provider) LocalName() string { return strings.TrimSuffix(p.Name+"."+p.Alias, ".") }

// AWSLogin returns the profile and the role of an aws provider, which may be nil.
func (p *Provider) AWSLogin() (profile, role Value) {
	if p == nil || p.Type != "aws" {
		return Value{}, Value{}
	}
	// In a chain of roles, the last is who the provider is.
	assumed := p.Config.Get("assume_role")
	if chain := assumed.Items(); len(chain) > 0 {
		assumed = chain[len(chain)-1]
	}
	return p.Config.Get("profile"), assumed.Get("role_arn")
}

// providerRef is how code refers to a provider.
type providerRef struct {
	name, alias string
	// key chooses an instance of a provider that has OpenTofu's for_each.
	key Value
}

func (s scope) providerRef(expr hclsyntax.Expression) providerRef {
	var ref providerRef
	words := tfconfig.Words(expr)
	if len(words) > 0 {
		ref.name = words[0]
	}
	if len(words) > 1 {
		ref.alias = words[1]
	}
	switch e := tfconfig.Bare(expr).(type) {
	case *hclsyntax.IndexExpr:
		ref.key = s.eval(e.Key)
	case *hclsyntax.ScopeTraversalExpr:
		if index, isIndex := e.Traversal[len(e.Traversal)-1].(hcl.TraverseIndex); isIndex {
			ref.key = fromCty(index.Key)
		}
	}
	return ref
}

func (ref providerRef) names(p *Provider) bool {
	if p.Name != ref.name || p.Alias != ref.alias {
		return false
	}
	return !p.Block.Has("for_each") || strings.HasSuffix(p.Address, indexSuffix(ref.key))
}

// ProviderType returns the type of a resource's provider, without evaluating anything.
func (m *Module) ProviderType(resource *tfconfig.Block) string {
	return m.Code.TypeOf(tfconfig.ProviderName(resource))
}

// Provider returns the configuration that r uses, or nil if that cannot be told.
func (r *Resource) Provider() *Provider {
	if expr := r.Block.Arguments["provider"].Expr; expr != nil {
		return r.Module.findProvider(r.scope.providerRef(expr))
	}
	return r.Module.findProvider(providerRef{name: tfconfig.ProviderName(r.Block)})
}

// Default returns the configuration of a type that m's resources use unless they name one.
func (m *Module) Default(providerType string) *Provider {
	return m.findProvider(providerRef{name: m.Code.NameOf(providerType)})
}

// IsPassed reports whether m's call names its default provider of a type.
func (m *Module) IsPassed(providerType string) bool {
	_, isPassed := m.passedAs(providerRef{name: m.Code.NameOf(providerType)})
	return isPassed
}

// passedAs returns the caller's provider that the call's providers map passes for one of m's.
func (m *Module) passedAs(ref providerRef) (providerRef, bool) {
	if m.IsRoot() {
		return providerRef{}, false
	}
	for _, pair := range tfconfig.Pairs(m.Call.Arguments["providers"].Expr) {
		key := m.caller.providerRef(pair.KeyExpr)
		if key.name == ref.name && key.alias == ref.alias {
			return m.caller.providerRef(pair.ValueExpr), true
		}
	}
	return providerRef{}, false
}

// findProvider looks in the module's own blocks, then in its call's providers
// map, and then takes the parent's default. An alias is never inherited.
func (m *Module) findProvider(ref providerRef) *Provider {
	for _, p := range m.Providers() {
		if ref.names(p) {
			return p
		}
	}
	if callers, isPassed := m.passedAs(ref); isPassed {
		return m.Parent.findProvider(callers)
	}
	if ref.alias != "" {
		return nil
	}
	providerType := m.Code.TypeOf(ref.name)
	source := m.Code.Required[ref.name].Source
	if !m.IsRoot() {
		return m.Parent.defaultOfSource(providerType, source)
	}
	// The root may know the same provider under another local name.
	mainName := m.Code.NameOf(providerType)
	if ref.name != mainName && !areForks(providerType, source, m.Code.Required[mainName].Source) {
		return m.Default(providerType)
	}
	return m.impliedProvider(Provider{Type: providerType, Name: ref.name, Source: source, Address: ref.name})
}

// defaultOfSource is [Module.Default] for a child that names a source. A fork is
// another provider, so it inherits nothing from the one of the same type.
func (m *Module) defaultOfSource(providerType, source string) *Provider {
	if name := m.Code.NameOfSource(source); source != "" && name != "" {
		return m.findProvider(providerRef{name: name})
	}
	p := m.Default(providerType)
	switch {
	case p == nil || !areForks(providerType, source, p.Source):
		return p
	case !m.IsRoot():
		return m.Parent.defaultOfSource(providerType, source)
	default:
		return m.impliedProvider(Provider{Type: providerType, Name: providerType, Source: source, Address: source})
	}
}

// areForks reports whether two sources are sure to be different providers of one type.
// A source that is left out means HashiCorp's only if there is such a provider.
func areForks(providerType, a, b string) bool {
	if providerType == "kubernetes" || providerType == "helm" {
		a = cmp.Or(a, tfconfig.ImpliedSource(providerType))
		b = cmp.Or(b, tfconfig.ImpliedSource(providerType))
	}
	return a != "" && b != "" && a != b
}

// IsForkOf reports whether two providers have one type and different sources.
func (p *Provider) IsForkOf(other *Provider) bool {
	return p.Type == other.Type && areForks(p.Type, p.Source, other.Source)
}

// impliedProvider returns the root's one empty configuration at an address.
func (m *Module) impliedProvider(p Provider) *Provider {
	if m.implied[p.Address] == nil {
		p.Module = m
		m.implied[p.Address] = &p
	}
	return m.implied[p.Address]
}

// Providers returns the configurations that m has blocks for.
func (m *Module) Providers() []*Provider {
	if m.configured != nil || m.Code == nil {
		return m.configured
	}
	// The slice is no longer nil, so a block that needs a provider does not start this again.
	m.configured = []*Provider{}
	for _, block := range m.Code.Providers {
		// In a child module, an empty block only announces a provider that is passed in.
		if m.IsRoot() || m.hasSettings(block) {
			m.addProvider(block)
		}
	}
	return m.configured
}

func (m *Module) hasSettings(provider *tfconfig.Block) bool {
	return slices.ContainsFunc(m.scope().body(provider).Keys(), func(name string) bool {
		return name != "alias" && name != "version"
	})
}

func (m *Module) addProvider(block *tfconfig.Block) {
	name := block.Labels[0]
	shared := Provider{Module: m, Block: block, Type: m.Code.TypeOf(name), Name: name, Alias: block.Literal("alias")}
	shared.Source = m.Code.Required[name].Source
	m.repeat("provider."+shared.LocalName(), block, func(i instance) Value {
		p := shared
		p.Address = m.qualify(p.LocalName() + i.suffix)
		p.Config = i.scope.body(block)
		m.configured = append(m.configured, &p)
		return Value{}
	})
}
