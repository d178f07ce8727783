package tfeval

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// fromCty converts a literal, or the result of a function.
func fromCty(c cty.Value) Value {
	t := c.Type()
	switch {
	case !c.IsKnown():
		// The file function is the only one that returns an unknown value.
		return unknownValue("a file outside the checkout", "is not read")
	case tfconfig.IsHuge(c):
		return unknownValue("a number", "is too large")
	case c.IsNull():
		return Value{}
	case t.IsPrimitiveType():
		return Value{kind: scalar, scalar: c}
	case t.IsObjectType() || t.IsMapType():
		v := emptyObject()
		for name, field := range c.AsValueMap() {
			v.fields[name] = func() Value { return fromCty(field) }
		}
		return v
	default:
		v := listOf()
		if t.IsSetType() {
			v.kind = set
		}
		for _, item := range c.AsValueSlice() {
			v.items = append(v.items, func() Value { return fromCty(item) })
		}
		return v
	}
}

// fromState converts an attribute of a resource in state.
func fromState(s tfstate.Value) Value {
	text := s.Text()
	switch {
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
	fields := map[string]lazyValue{}
	for name, field := range s.All() {
		fields[name] = func() Value { return fromState(field) }
	}
	// The state presents a list as fields that are named 0, 1, 2 and so on.
	var items []lazyValue
	for i := range len(fields) {
		item := fields[strconv.Itoa(i)]
		if item == nil {
			return Value{kind: object, fields: fields}
		}
		items = append(items, item)
	}
	return listOf(items...)
}

// toCty works out all of v, for a function that takes cty values. The
// result is a scalar that holds all of it, whatever its type, or else is not known.
func (r *Root) toCty(v Value) Value {
	return r.step(func() Value {
		switch v.kind {
		case openObject:
			return unknownValue("a whole resource or module", "is not known")
		case null:
			v.kind = scalar
			v.scalar = cty.NullVal(cty.DynamicPseudoType)
			return v
		case list, set, object:
			return r.collectionToCty(v)
		default:
			return v
		}
	})
}

func (r *Root) collectionToCty(v Value) Value {
	elements, _ := v.elements()
	parts := make([]Value, len(elements))
	for i, e := range elements {
		parts[i] = r.toCty(e.value())
	}
	whole := combine(parts...)
	if !whole.IsKnown() {
		return whole
	}

	whole.kind = scalar
	if v.kind == object {
		fields := map[string]cty.Value{}
		for i, part := range parts {
			fields[elements[i].key.Text()] = part.scalar
		}
		whole.scalar = cty.ObjectVal(fields)
	} else {
		items := make([]cty.Value, len(parts))
		for i, part := range parts {
			items[i] = part.scalar
		}
		whole.scalar = cty.TupleVal(items)
	}
	return whole.with(v.Trace)
}
