package tfconfig

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Requirement is an entry of required_providers.
type Requirement struct {
	// Source is in lower case, and without the host of a public registry. It is "" if the entry has none.
	Source string
	// Type is the last part of its source.
	Type, Version string
	// HasAliases is set when the module expects aliased configurations from its caller.
	HasAliases bool
	At         hcl.Range
}

func (m *Module) require(terraform hcl.Body) {
	for _, block := range BlocksIn(terraform, "required_providers") {
		if m.Required == nil {
			m.Required = map[string]Requirement{}
		}
		attributes, _ := block.Body.JustAttributes()
		for name, attribute := range attributes {
			m.Required[name] = newRequirement(name, attribute)
		}
	}
}

func newRequirement(name string, entry *hcl.Attribute) Requirement {
	// In old code, the entry is the constraint.
	r := Requirement{Type: name, Version: LiteralString(entry.Expr), At: entry.Range}
	pairs, _ := hcl.ExprMap(entry.Expr)
	for _, pair := range pairs {
		switch LiteralString(pair.Key) {
		case "source":
			r.Source = shortSource(LiteralString(pair.Value))
			r.Type = path.Base(r.Source)
		case "version":
			r.Version = LiteralString(pair.Value)
		case "configuration_aliases":
			r.HasAliases = true
		}
	}
	return r
}

// shortSource gives one spelling to all the ways in which a provider's source can be written.
func shortSource(source string) string {
	source = strings.ToLower(source)
	source = strings.TrimPrefix(source, "registry.terraform.io/")
	source = strings.TrimPrefix(source, "registry.opentofu.org/")
	if !strings.Contains(source, "/") {
		return ImpliedSource(source)
	}
	return source
}

// ImpliedSource returns the source that Terraform takes for a type of provider if a module names none.
func ImpliedSource(providerType string) string { return "hashicorp/" + providerType }

// TypeOf returns the type of the provider that has a local name.
func (m *Module) TypeOf(name string) string { return cmp.Or(m.Required[name].Type, name) }

// NameOf returns the local name of a type of provider.
func (m *Module) NameOf(providerType string) string {
	for _, name := range append([]string{providerType}, slices.Sorted(maps.Keys(m.Required))...) {
		if m.Required[name].Type == providerType {
			return name
		}
	}
	return providerType
}

// NameOfSource returns the local name that the module gives a source, or "".
func (m *Module) NameOfSource(source string) string {
	for _, name := range slices.Sorted(maps.Keys(m.Required)) {
		if m.Required[name].Source == source {
			return name
		}
	}
	return ""
}

// ProviderName returns the local name of the provider that a resource or a provider's block is of.
func ProviderName(b *Block) string {
	if b.Type == "provider" {
		return b.Labels[0]
	}
	if words := Words(b.Arguments["provider"].Expr); len(words) > 0 {
		return words[0]
	}
	name, _, _ := strings.Cut(b.Labels[0], "_")
	return name
}
