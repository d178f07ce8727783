package tfeval

import (
	"maps"
	"math/big"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

type kind uint8

const (
	null kind = iota
	scalar
	list
	set
	object
	// openObject has attributes that can be asked for but not listed, as a resource does.
	openObject
	unknown
	// failed is what Terraform too would take for an error, and try() would pass over.
	failed
)

// Value is an expression's result, and where that came from. Its parts are
// worked out when they are asked for. The zero Value is null.
type Value struct {
	Trace

	// Gap says why the value is not known.
	Gap Gap

	// The kind says which of the other fields is in use. An unknown object may have the fields that it is sure of.
	kind   kind
	scalar cty.Value
	items  []lazyValue
	fields map[string]lazyValue
	ask    func(name string) Value

	// parts has the pieces of a string template.
	parts []Value
	// isFileText is set for a file's text as it has been read.
	isFileText bool
}

// lazyValue works a value out when it is called.
type lazyValue func() Value

// ready returns a lazy value that has nothing left to work out.
func ready(v Value) lazyValue { return func() Value { return v } }

// once returns a lazy value that does its work once. If the work needs its own
// result, that result is unknown.
func once(reference string, work func() Value) lazyValue {
	var result Value
	started := false
	return func() Value {
		if !started {
			started = true
			result = unknownValue(reference, "depends on itself")
			result = work()
		}
		return result
	}
}

// Text returns a known string.
func Text(s string) Value { return Value{kind: scalar, scalar: cty.StringVal(s)} }

func number(n int) Value { return Value{kind: scalar, scalar: cty.NumberIntVal(int64(n))} }

func boolean(b bool) Value { return Value{kind: scalar, scalar: cty.BoolVal(b)} }

func listOf(items ...lazyValue) Value { return Value{kind: list, items: items} }

func emptyObject() Value { return Value{kind: object, fields: map[string]lazyValue{}} }

// IsKnown reports whether v is known, though its parts may not be.
func (v Value) IsKnown() bool { return v.kind != unknown && v.kind != failed }

// IsNull reports whether v is known to be null.
func (v Value) IsNull() bool { return v.kind == null }

// IsEmpty reports whether v is known to be null, "" or a list of nothing.
func (v Value) IsEmpty() bool {
	switch v.kind {
	case null:
		return true
	case scalar:
		return v.Text() == ""
	case list, set:
		return len(v.items) == 0
	default:
		return false
	}
}

// IsSet reports whether v is sure to be something, though it may not be known what.
func (v Value) IsSet() bool { return !v.IsEmpty() && !v.Gap.Optional }

func (v Value) isSequence() bool { return v.kind == list || v.kind == set }

// Text returns a string, number or boolean as a string, and "" for anything else.
func (v Value) Text() string {
	text, ok := v.convertTo(cty.String)
	if !ok {
		return ""
	}
	return text.AsString()
}

func (v Value) convertTo(t cty.Type) (cty.Value, bool) {
	if v.kind != scalar || v.scalar.IsNull() {
		return cty.NilVal, false
	}
	converted, err := convert.Convert(v.scalar, t)
	return converted, err == nil && !tfconfig.IsHuge(converted)
}

func (v Value) asBool() (value, ok bool) {
	b, ok := v.convertTo(cty.Bool)
	return ok && b.True(), ok
}

func (v Value) asInt() (int, bool) {
	n, ok := v.convertTo(cty.Number)
	if !ok {
		return 0, false
	}
	i, accuracy := n.AsBigFloat().Int64()
	return int(i), accuracy == big.Exact
}

// Get returns an attribute, or null if there is none. A list stands for its
// first item, so that a nested block reads as an object does.
func (v Value) Get(name string) Value {
	if v.isSequence() && len(v.items) > 0 {
		v = v.item(0)
	}
	lacksAttribute := v.kind == object && v.fields[name] == nil
	if lacksAttribute || v.IsEmpty() {
		return Value{}
	}
	return v.attribute(name)
}

// Items returns the items of a list that is known.
func (v Value) Items() []Value {
	items := make([]Value, len(v.items))
	for i := range items {
		items[i] = v.item(i)
	}
	return items
}

// Keys returns the names in an object that is known, in order.
func (v Value) Keys() []string { return slices.Sorted(maps.Keys(v.fields)) }

func (v Value) item(i int) Value { return v.items[i]().with(v.Trace) }

// attribute is Terraform's v.name, which fails if there is no such attribute.
func (v Value) attribute(name string) Value {
	trace := v.below(name)
	switch {
	case v.kind == openObject:
		return v.ask(name).with(trace)
	case v.fields[name] != nil:
		return v.fields[name]().with(trace)
	case v.kind == unknown:
		return Value{kind: unknown, Gap: v.Gap, Trace: trace}
	case v.kind == failed:
		return v
	default:
		// A rule may know why a resource lacks the attribute.
		return failure().with(Trace{Origins: trace.Origins})
	}
}

// index is Terraform's v[key].
func (v Value) index(key Value) Value {
	i, isNumber := key.asInt()
	switch {
	case !key.IsKnown():
		return undecided(key)
	case isNumber && v.kind == unknown:
		return v
	case isNumber && v.kind == list && i >= 0 && i < len(v.items):
		return v.item(i)
	case key.kind == scalar:
		return v.attribute(key.Text()).with(Trace{IsFromVariable: key.IsFromVariable})
	default:
		return failure()
	}
}

// element is one member of a collection. The members of a set are their own keys.
type element struct {
	key   Value
	value lazyValue
}

// asObject returns the element as for_each presents it, with a key and a value.
func (e element) asObject() Value {
	return Value{kind: object, fields: map[string]lazyValue{"key": ready(e.key), "value": e.value}}
}

// elements returns the members of v, and whether v is a collection that is known.
func (v Value) elements() ([]element, bool) {
	var all []element
	for i := range v.items {
		e := element{key: number(i), value: func() Value { return v.item(i) }}
		if v.kind == set {
			e.key = e.value()
		}
		all = append(all, e)
	}
	for _, name := range v.Keys() {
		all = append(all, element{key: Text(name), value: func() Value { return v.attribute(name) }})
	}
	return all, v.isSequence() || v.kind == object
}
