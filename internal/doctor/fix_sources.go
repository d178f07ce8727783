package doctor

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// This file adds entries to required_providers, and providers to a module's call.

// requireSource makes a module name a provider's source. A module without a terraform
// block gets one in the file that has another of its blocks.
func (x *patch) requireSource(m *tfconfig.Module, name, source string, beside *tfconfig.Block) {
	all := slices.DeleteFunc(slices.Clone(m.Settings), isInOverrideFile)
	if len(all) == 0 {
		if f := x.openBlock(beside); f != nil {
			x.add(f.AddBlockFirst(requirementBlock(name, source)))
		}
		return
	}

	hasRequirements := func(b *tfconfig.Block) bool { return b.Has("required_providers") }
	settings := all[max(slices.IndexFunc(all, hasRequirements), 0)]
	changed := copyBlock(settings)
	required := changed.find("required_providers")
	if required == nil {
		required = &node{name: "required_providers"}
		changed.children = append(changed.children, required)
	}
	if !addSource(required, name, source, m.Required[name].Version) {
		x.leave(notWrittenOut)
	}
	x.changeBlock(settings, changed)
}

// addSource reports whether an entry could be given its source.
func addSource(required *node, name, source, version string) bool {
	entry := required.find(name)
	switch {
	case !required.isEditable():
		return false
	case entry == nil:
		required.children = append(required.children, requirementEntry(name, source))
	case entry.value == quote(version):
		// In old code, the entry is the constraint.
		entry.value = "{ source = " + quote(source) + ", version = " + entry.value + " }"
	case entry.isObject:
		entry.set("source", quote(source))
	default:
		object, isWrittenOut := appendToObject(entry.value, "source", quote(source))
		entry.value = object
		return isWrittenOut
	}
	return true
}

func requirementEntry(name, source string) *node {
	return &node{name: name, isObject: true, children: []*node{{name: "source", value: quote(source)}}}
}

func requirementBlock(name, source string) string {
	required := &node{name: "required_providers", children: []*node{requirementEntry(name, source)}}
	return (&node{name: "terraform", children: []*node{required}}).source()
}

// requireInRoot makes the root name the source that the modules have for a provider which is about to get a block.
func (x *patch) requireInRoot(p *wiring.Provider) {
	root := p.Wiring.Root.Code
	if p.Source != "" && root.Required[p.Name].Source != p.Source && root.Required[p.Name].Source != "" {
		x.leave("choose one source for the provider: the root has " + root.Required[p.Name].Source)
	}
	sources := namedSources(p.Wiring, p.Type)
	if root.Required[p.Name].Source != "" || len(sources) == 0 || sources[0] == tfconfig.ImpliedSource(p.Type) {
		return
	}
	if len(sources) > 1 {
		x.leave("choose one source for the provider")
	}
	x.requireSource(root, p.Name, sources[0], x.placeForProvider(p.Users[0]))
}

// passProvider adds one of the caller's providers to the providers map of a module's call.
func (x *patch) passProvider(m *tfeval.Module, providerType, provider string) {
	name := m.Code.NameOf(providerType)
	call := copyBlock(m.Call)
	passed := call.find("providers")
	if passed == nil {
		only := &node{name: name, value: provider}
		call.children = append(call.children, &node{name: "providers", isObject: true, children: []*node{only}})
	} else {
		object, isWrittenOut := appendToObject(passed.value, name, provider)
		if !isWrittenOut || m.IsPassed(providerType) {
			x.leave(notWrittenOut)
			return
		}
		passed.value = object
	}
	x.changeBlock(m.Call, call)

	// Terraform warns of a provider that is passed to a module which does not declare it.
	_, isDeclared := m.Code.Required[name]
	if isDeclared || m.IsOutline || !tfconfig.IsLocalSource(m.Call.Literal("source")) {
		return
	}
	source := tfconfig.ImpliedSource(providerType)
	if named := namedSources(x.wiring, providerType); len(named) > 0 {
		source = named[0]
	}
	first := m.Code.Named[slices.Concat(m.Code.Resources, m.Code.Calls)[0]]
	x.requireSource(m.Code, name, source, first)
}
