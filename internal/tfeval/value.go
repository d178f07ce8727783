package tfeval

import (
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

type kind uint8

const (
	null kind = iota
	scalar
	list
	set
	object
	// open is an object whose attributes can be asked for but not listed, as a resource's.
	open
	unknown
	// failed is what Terraform too would take for an error, and try() would pass over.
	failed
)

// Value is an expression's result, and where that came from. Its parts are
// worked out when they are asked for. The zero Value is null.
type Value struct {
	Trace

	// Gap says why it is not known.
	Gap Gap

	kind   kind
	scalar cty.Value
	items  []thunk
	fields map[string]thunk
	ask    func(name string) Value
}

type thunk func() Value

// Gap is the reason for an unknown value.
type Gap struct {
	// Reference is what blocks it, and Reason goes after that in a sentence.
	Reference, Reason string
	// AfterApply is set when Terraform does not know it either, until it has made a resource.
	AfterApply bool
	// Optional is set when it may as well turn out to be null.
	Optional bool
}

func (g Gap) String() string { return g.Reference + " " + g.Reason }

// Trace is what a value was made of, whether or not it is known.
type Trace struct {
	Origins []Origin
	// Sensitive is set for what is marked so, or was read from a file.
	Sensitive bool
}

// Origin is an attribute of a resource.
type Origin struct {
	*Resource

	// Path has no indexes, as in "certificate_authority.data".
	Path string
	// Via has a word for each function that has changed it since, or "https" for a scheme put before it.
	Via string
}

// maxOrigins keeps a value that gathers a whole stack from costing much.
const maxOrigins = 64

func (t Trace) and(other Trace) Trace {
	t.Sensitive = t.Sensitive || other.Sensitive
	for _, o := range other.Origins {
		if len(t.Origins) < maxOrigins && !slices.Contains(t.Origins, o) {
			t.Origins = append(slices.Clip(t.Origins), o)
		}
	}
	return t
}

func (t Trace) each(change func(*Origin)) Trace {
	t.Origins = slices.Clone(t.Origins)
	for i := range t.Origins {
		change(&t.Origins[i])
	}
	return t
}

func (t Trace) via(function string) Trace {
	return t.each(func(o *Origin) { o.Via = strings.TrimSpace(o.Via + " " + function) })
}

func (v Value) with(t Trace) Value {
	v.Trace = v.and(t)
	return v
}

func blocked(reference, reason string) Value {
	return Value{kind: unknown, Gap: Gap{Reference: reference, Reason: reason}}
}

// undecided is the result of a choice that hangs on v. Neither alternative is its origin.
func undecided(v Value) Value {
	v.Gap.Optional = true
	if v.kind != unknown {
		return failure()
	}
	return Value{kind: unknown, Gap: v.Gap}
}

func failure() Value {
	return Value{kind: failed, Gap: Gap{Reference: "the expression", Reason: "cannot be evaluated", Optional: true}}
}

// Text returns a known string.
func Text(s string) Value { return Value{kind: scalar, scalar: cty.StringVal(s)} }

func number(n int) Value { return Value{kind: scalar, scalar: cty.NumberIntVal(int64(n))} }

func boolean(b bool) Value { return Value{kind: scalar, scalar: cty.BoolVal(b)} }

func ready(v Value) thunk { return func() Value { return v } }

// IsKnown reports whether v is known, though its parts may not be.
func (v Value) IsKnown() bool { return v.kind < unknown }

// IsNull reports whether v is known to be null.
func (v Value) IsNull() bool { return v.kind == null }

// IsEmpty reports whether v is known to be null, "" or a list of nothing.
func (v Value) IsEmpty() bool {
	return v.kind == null || v.kind == scalar && v.Text() == "" || v.isSequence() && len(v.items) == 0
}

// IsSet reports whether v is sure to be something.
func (v Value) IsSet() bool { return !v.IsEmpty() && !v.Gap.Optional }

func (v Value) isSequence() bool { return v.kind == list || v.kind == set }

// Text returns a string, number or boolean as a string, and "" for anything else.
func (v Value) Text() string {
	if text, ok := v.as(cty.String); ok {
		return text.AsString()
	}
	return ""
}

func (v Value) as(t cty.Type) (cty.Value, bool) {
	if v.kind != scalar || v.scalar.IsNull() {
		return cty.NilVal, false
	}
	converted, err := convert.Convert(v.scalar, t)
	return converted, err == nil && !tfconfig.IsHuge(converted)
}

func (v Value) truth() (is, ok bool) {
	b, ok := v.as(cty.Bool)
	return ok && b.True(), ok
}

func (v Value) whole() (int, bool) {
	n, ok := v.as(cty.Number)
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
	if v.kind == object && v.fields[name] == nil || v.IsEmpty() {
		return Value{}
	}
	return v.attribute(name)
}

// Items returns those of a list that is known.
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

func (v Value) attribute(name string) Value {
	below := v.each(func(o *Origin) { o.Path = strings.TrimPrefix(o.Path+"."+name, ".") })
	switch {
	case v.kind == open:
		return v.ask(name).with(below)
	case v.kind == object && v.fields[name] != nil:
		return v.fields[name]().with(below)
	case v.kind == unknown:
		v.Trace = below
		return v
	default:
		return failure()
	}
}

func (v Value) index(key Value) Value {
	i, isNumber := key.whole()
	switch {
	case !key.IsKnown():
		return undecided(key)
	case isNumber && v.kind == unknown:
		return v
	case isNumber && v.kind == list && i >= 0 && i < len(v.items):
		return v.item(i)
	case key.kind == scalar:
		return v.attribute(key.Text())
	default:
		return failure()
	}
}

// element is one of a collection's. A set's are their own keys.
type element struct {
	key   Value
	value thunk
}

func (v Value) elements() (all []element, ok bool) {
	for i := range v.items {
		e := element{number(i), func() Value { return v.item(i) }}
		if v.kind == set {
			e.key = e.value()
		}
		all = append(all, e)
	}
	for _, name := range v.Keys() {
		all = append(all, element{Text(name), func() Value { return v.attribute(name) }})
	}
	return all, v.isSequence() || v.kind == object
}

func fromCty(c cty.Value) Value {
	switch t := c.Type(); {
	case !c.IsKnown():
		return blocked("a file outside the checkout", "is not read")
	case tfconfig.IsHuge(c):
		return blocked("a number", "is too large")
	case c.IsNull():
		return Value{}
	case t.IsPrimitiveType():
		return Value{kind: scalar, scalar: c}
	case t.IsObjectType() || t.IsMapType():
		v := Value{kind: object, fields: map[string]thunk{}}
		for name, field := range c.AsValueMap() {
			v.fields[name] = func() Value { return fromCty(field) }
		}
		return v
	default:
		v := Value{kind: list}
		if t.IsSetType() {
			v.kind = set
		}
		for _, item := range c.AsValueSlice() {
			v.items = append(v.items, func() Value { return fromCty(item) })
		}
		return v
	}
}

func fromState(s tfstate.Value) Value {
	switch text := s.Text(); {
	case s.IsNull():
		return Value{}
	case s.IsString():
		return Text(text)
	case text == "true" || text == "false":
		return boolean(text == "true")
	case text != "":
		if n, err := cty.ParseNumberVal(text); err == nil {
			return fromCty(n)
		}
	}
	v := Value{kind: object, fields: map[string]thunk{}}
	for name, field := range s.All() {
		v.fields[name] = func() Value { return fromState(field) }
	}
	var items []thunk
	for i := range len(v.fields) {
		if items = append(items, v.fields[strconv.Itoa(i)]); items[i] == nil {
			return v
		}
	}
	return Value{kind: list, items: items}
}
