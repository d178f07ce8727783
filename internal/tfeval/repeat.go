package tfeval

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// instance is one repetition of a block.
type instance struct {
	scope scope
	// suffix ends its address.
	suffix  string
	certain bool
}

// repeat makes a block's instances, and returns what a reference to it gives.
// Where neither the code nor the state tells how many there are, one stands for them all.
func (m *Module) repeat(address string, block *tfconfig.Block, build func(instance) Value) Value {
	plain, word := scope{module: m}, "for_each"
	switch m.root.instances++; {
	case m.root.instances > maxInstances:
		return blocked(m.qualify(address), "is one of too many instances")
	case block.Has("count"):
		word = "count"
	case !block.Has(word):
		return build(instance{scope: plain, certain: true})
	}
	given := plain.argument(block, word)
	elements, ok := m.root.repetitions(word, given)
	if !ok {
		elements = m.root.keysInState(m.qualify(address), undecided(given))
	}
	bind := func(e element) scope {
		if word == "count" {
			return plain.bind("count", ready(Value{kind: object, fields: map[string]thunk{"index": ready(e.key)}}))
		}
		return plain.bind("each", ready(Value{kind: object, fields: map[string]thunk{"key": ready(e.key), "value": e.value}}))
	}
	if m.root.instances += len(elements); m.root.instances > maxInstances {
		return blocked(m.qualify(address), "is one of too many instances")
	}
	if !ok && len(elements) == 0 {
		build(instance{scope: bind(element{undecided(given), ready(undecided(given))}), suffix: "[*]"})
		return undecided(given)
	}

	all := Value{kind: list}
	if word != "count" {
		all = Value{kind: object, fields: map[string]thunk{}}
	}
	for _, e := range elements {
		if built := ready(build(instance{bind(e), suffix(e.key), true})); word == "count" {
			all.items = append(all.items, built)
		} else {
			all.fields[e.key.Text()] = built
		}
	}
	return all
}

// suffix returns an index as it is written in code.
func suffix(key Value) string {
	if key.kind != scalar {
		return "[?]"
	}
	return "[" + string(hclwrite.TokensForValue(key.scalar).Bytes()) + "]"
}

// accessor returns how an object's field is referred to.
func accessor(name string) string {
	if hclsyntax.ValidIdentifier(name) {
		return "." + name
	}
	return suffix(Text(name))
}

func (r *Root) repetitions(word string, given Value) (elements []element, ok bool) {
	if word != "count" {
		elements, ok = given.elements()
		// Terraform too refuses sensitive keys, which would be in every address.
		if !ok || given.Sensitive || given.kind == list && len(elements) > 0 || slices.ContainsFunc(elements, func(e element) bool { return e.key.kind != scalar || e.key.Sensitive }) {
			return nil, false
		}
		return elements, true
	}
	n, ok := given.whole()
	for i := range min(n, max(maxInstances-r.instances, 0)+1) {
		elements = append(elements, element{key: number(i)})
	}
	return elements, ok
}

// keysInState returns those that an address had at the last apply.
func (r *Root) keysInState(address string, value Value) []element {
	r.steps += len(r.state) / 100
	keys := map[string]Value{}
	for other := range r.state {
		rest, ok := strings.CutPrefix(other, address+"[")
		if !ok {
			continue
		}
		digits, _, _ := strings.Cut(rest, "]")
		if quoted, err := strconv.QuotedPrefix(rest); err == nil {
			key, _ := strconv.Unquote(quoted)
			keys[key] = Text(key)
		} else if n, err := strconv.Atoi(digits); err == nil {
			keys[digits] = number(n)
		}
	}
	var elements []element
	for _, key := range slices.SortedFunc(maps.Keys(keys), func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }) {
		elements = append(elements, element{keys[key], ready(value)})
	}
	return elements
}

// body returns a block as an object, with a list for each name of nested blocks.
func (s scope) body(b *tfconfig.Block) Value {
	v := Value{kind: object, fields: map[string]thunk{}}
	for name, argument := range b.Arguments {
		v.fields[name] = s.later(argument.Expr)
	}
	for _, pair := range tfconfig.Pairs(b.Arguments["dynamic"].Expr) {
		v.fields[s.eval(pair.KeyExpr).Text()] = ready(undecided(blocked("a dynamic block in JSON", "is not evaluated")))
	}
	for _, nested := range b.Blocks {
		v.fields[nested.Name()] = lazy(nested.Name(), func() Value { return s.blocks(b.Nested(nested.Name())) })
	}
	return v
}

func (s scope) blocks(blocks []*tfconfig.Block) Value {
	all := Value{kind: list}
	for _, b := range blocks {
		if b.Type != "dynamic" {
			all.items = append(all.items, ready(s.body(b)))
			continue
		}
		over := s.argument(b, "for_each")
		elements, ok := over.elements()
		if !ok {
			return undecided(over)
		}
		iterator := append(tfconfig.Words(b.Arguments["iterator"].Expr), b.Name())[0]
		for _, e := range elements {
			inner := s.bind(iterator, ready(Value{kind: object, fields: map[string]thunk{"key": ready(e.key), "value": e.value}}))
			for _, content := range b.Nested("content") {
				all.items = append(all.items, ready(inner.body(content)))
			}
		}
	}
	return all
}
