package tfeval

import "github.com/tfctx/kubectl-tfctx/internal/tfconfig"

// body returns a block as an object, with a list for each name of nested blocks.
func (s scope) body(b *tfconfig.Block) Value {
	v := emptyObject()
	for name, argument := range b.Arguments {
		v.fields[name] = s.later(argument.Expr)
	}
	// In JSON, a dynamic block looks like an argument that is named "dynamic".
	for _, pair := range tfconfig.Pairs(b.Arguments["dynamic"].Expr) {
		name := s.eval(pair.KeyExpr).Text()
		v.fields[name] = ready(undecided(unknownValue("a dynamic block in JSON", "is not evaluated")))
	}
	for _, nested := range b.Blocks {
		name := nested.Name()
		v.fields[name] = once(name, func() Value { return s.nestedBlocks(b.Nested(name)) })
	}
	return v
}

// nestedBlocks returns the blocks of one name as a list, with dynamic ones expanded.
func (s scope) nestedBlocks(blocks []*tfconfig.Block) Value {
	all := listOf()
	for _, b := range blocks {
		if b.Type != "dynamic" {
			all.items = append(all.items, ready(s.body(b)))
			continue
		}
		collection := s.argument(b, "for_each")
		elements, isCollection := collection.elements()
		if !isCollection {
			return undecided(collection)
		}
		for _, e := range elements {
			inner := s.bind(iteratorName(b), ready(e.asObject()))
			for _, content := range b.Nested("content") {
				all.items = append(all.items, ready(inner.body(content)))
			}
		}
	}
	return all
}

// iteratorName returns the name by which a dynamic block's content refers to each element.
func iteratorName(dynamic *tfconfig.Block) string {
	if words := tfconfig.Words(dynamic.Arguments["iterator"].Expr); len(words) > 0 {
		return words[0]
	}
	return dynamic.Name()
}
