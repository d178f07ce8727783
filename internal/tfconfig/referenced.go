package tfconfig

import (
	"bytes"
	"maps"
	"slices"
)

// ReferencedTypes returns the types of the resources and data sources whose
// attributes some expression reads, in any module that is installed. It may
// return other words too.
func (t *Tree) ReferencedTypes() map[string]bool {
	types := map[string]bool{}
	for _, m := range t.Modules() {
		addReferencedTypes(types, &Block{Arguments: m.Locals})
		for _, b := range slices.Concat(slices.Collect(maps.Values(m.Named)), m.Providers, m.Imports) {
			// Nothing here works out the outputs of a root.
			if m != t.Root || b.Type != "output" {
				addReferencedTypes(types, b)
			}
		}
	}
	return types
}

func addReferencedTypes(types map[string]bool, b *Block) {
	for name, argument := range b.Arguments {
		if name == "depends_on" {
			continue
		}
		for _, traversal := range argument.Expr.Variables() {
			words := Names(traversal)
			if words[0] == "data" && len(words) > 1 {
				words = words[1:]
			}
			types[words[0]] = true
		}
	}
	for _, nested := range b.Blocks {
		addReferencedTypes(types, nested)
	}
}

// Mentions reports whether the source of any of a module's expressions has some text.
func (m *Module) Mentions(text string) bool {
	blocks := slices.Concat(slices.Collect(maps.Values(m.Named)), m.Providers, []*Block{{Arguments: m.Locals}})
	for i := 0; i < len(blocks); i++ {
		for _, argument := range blocks[i].Arguments {
			if bytes.Contains(argument.Source, []byte(text)) {
				return true
			}
		}
		blocks = append(blocks, blocks[i].Blocks...)
	}
	return false
}
