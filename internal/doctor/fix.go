package doctor

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// providerCode is a copy of a provider's block, for a fix to change.
type providerCode struct {
	block *node
	// settings is the part of the block that has the connection, which may be all of it.
	settings *node
	spec     wiring.Spec
}

// codeOf copies a provider's block. A provider without one gets an empty one.
func codeOf(p *wiring.Provider) providerCode {
	block := &node{header: "provider " + quote(p.Name)}
	if p.Block != nil {
		block = copyBlock(p.Block)
	}
	code := providerCode{block: block, settings: block, spec: p.Spec}
	if p.Spec.Nested == "" {
		// JSON has the login as an object, and the fix is in native syntax.
		code.find(wiring.Exec).writeAsObject(false)
		return code
	}
	code.settings = block.find(p.Spec.Nested)
	if code.settings == nil {
		code.settings = &node{name: p.Spec.Nested, isObject: p.Spec.NestedIsObject}
		block.children = append(block.children, code.settings)
	}
	return code
}

func (c providerCode) find(setting wiring.Setting) *node {
	return c.settings.find(c.spec.Name(setting))
}

func (c providerCode) has(setting wiring.Setting) bool { return c.find(setting) != nil }

func (c providerCode) set(setting wiring.Setting, source string) {
	c.settings.set(c.spec.Name(setting), source)
}

func (c providerCode) remove(settings ...wiring.Setting) {
	for _, setting := range settings {
		c.settings.remove(c.spec.Name(setting))
	}
}

// placeOf returns where a provider's block has a setting. It is empty unless that is written out.
func placeOf(p *wiring.Provider, setting wiring.Setting) hcl.Range {
	return codeOf(p).find(setting).place()
}

// edit returns the provider's block after a change to its settings. If those are
// not written out, or the change returns false, it returns a new block instead.
func edit(p *wiring.Provider, change func(providerCode) bool) string {
	code := codeOf(p)
	if code.settings.isEditable() && change(code) {
		return code.block.String()
	}
	return rewire(p, p.Cluster)
}

// rewire returns the provider's block with all its settings made anew: for a
// cluster or, if too little is known of that, from variables.
func rewire(p *wiring.Provider, c wiring.Cluster) string {
	// No one block is right for all the instances of a provider.
	if p.Block.Has("for_each") {
		return ""
	}
	// The references to a resource would be the root's, which a module cannot use.
	if !p.Module.IsRoot() {
		c.Resource = nil
	}
	fresh := newProviderBlock(p.Wiring, c, p.Type, p.Alias)
	fresh = strings.Replace(fresh, "provider "+quote(p.Type), "provider "+quote(p.Name), 1)

	// What the old block has beside the connection stays.
	kept := codeOf(p).block
	kept.remove("alias", p.Spec.Nested)
	for setting, argument := range p.Spec.Arguments {
		if setting != wiring.TLSServerName {
			kept.remove(argument.Name)
		}
	}
	if len(kept.children) == 0 {
		return fresh
	}
	_, keptBody, _ := strings.Cut(kept.String(), "\n")
	return format(strings.TrimSuffix(fresh, "}\n") + "\n" + keptBody)
}
