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
	if !c.spec.Has(setting) {
		return nil
	}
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

// add puts new settings last, in the syntax of the others.
func (c providerCode) add(settings ...*node) {
	for _, setting := range settings {
		setting.writeAsObject(c.settings.isObject)
		c.settings.children = append(c.settings.children, setting)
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

// offer shows a change to a provider's settings as the finding's fix, and has --fix make it. With
// an obstacle, which says why a person has to decide, it is only shown.
func (f *Finding) offer(p *wiring.Provider, obstacle string, change func(providerCode) bool) {
	f.Fix = edit(p, change)
	f.mend = func(x *patch) {
		x.leave(obstacle)
		x.changeProvider(p, change)
	}
}

// caution adds what the user should know of a fix that has been offered.
func (f *Finding) caution(text string) {
	mend := f.mend
	f.mend = func(x *patch) {
		mend(x)
		x.caution = text
	}
}

// changeProvider adds the edits for a change to a provider's settings. A provider without a block gets one.
func (x *patch) changeProvider(p *wiring.Provider, change func(providerCode) bool) {
	code := codeOf(p)
	switch {
	case !code.settings.isEditable() || !change(code):
		x.leave(notWrittenOut)
	case p.Block != nil:
		x.changeBlock(p.Block, code.block)
	case len(p.Users) > 0:
		x.requireInRoot(p)
		x.addBlock(x.placeForProvider(p.Users[0]), x.sourceOf(code.block))
	}
}

// rewire returns the provider's block with all its settings made anew: for a
// cluster or, if too little is known of that, from variables.
func rewire(p *wiring.Provider, c wiring.Cluster) string {
	// No one block is right for all the instances of a provider.
	if p.Block.Has("for_each") {
		return ""
	}
	// A provider that takes no host cannot be given one.
	if !p.Spec.Has(wiring.Host) {
		return ""
	}
	// The references to a resource would be the root's, which a module cannot use.
	if !p.Module.IsRoot() {
		c.Resource = nil
	}
	fresh := newProviderBlock(p.Wiring, c, p.Type, p.Alias, p.Block.Has("git")).code
	fresh = strings.Replace(fresh, "provider "+quote(p.Type), "provider "+quote(p.Name), 1)

	// What the old block has beside the connection stays.
	kept := codeOf(p).block
	kept.remove("alias", p.Spec.Nested)
	for setting, argument := range p.Spec.Arguments {
		// Beside a nested part, an argument of the same name means something else, as argocd's password does.
		if setting != wiring.TLSServerName && !p.Spec.VariablesNeedNested {
			kept.remove(argument.Name)
		}
	}
	if len(kept.children) == 0 {
		return fresh
	}
	_, keptBody, _ := strings.Cut(kept.String(), "\n")
	return format(strings.TrimSuffix(fresh, "}\n") + "\n" + keptBody)
}
