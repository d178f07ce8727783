package tfeval

import (
	"maps"
	"slices"
	"sync"
)

// A selector is a function that picks or regroups values without changing them.
// It works on parts that are not known, and they keep their origins. It returns
// false for arguments that it does not apply to. There is always at least one.
type selector func(args []Value) (result Value, applies bool)

var selectors = sync.OnceValue(func() map[string]selector {
	unchanged := func(v Value) Value { return v }
	return map[string]selector{
		"can":          can,
		"coalesce":     coalesce,
		"coalescelist": coalesce,
		"concat":       concat,
		"element":      elementAt,
		"flatten":      flatten,
		"join":         joinSingleItem,
		"keys":         keys,
		"length":       length,
		"lookup":       lookup,
		"merge":        merge,
		"one":          one,
		"sensitive":    ofOneArgument(func(v Value) Value { return v.with(Trace{Sensitive: true}) }),
		"tolist":       ofOneArgument(toList),
		"tomap":        ofOneArgument(unchanged),
		"toset":        ofOneArgument(toSet),
		"try":          try,
		"values":       values,
		// The value may still be a secret, so it stays sensitive.
		"nonsensitive": ofOneArgument(unchanged),
	}
})

func ofOneArgument(f func(Value) Value) selector {
	return func(args []Value) (Value, bool) {
		if len(args) != 1 {
			return Value{}, false
		}
		return f(args[0]), true
	}
}

func try(args []Value) (Value, bool) {
	for i, arg := range args {
		if arg.kind != failed {
			return withFallback(arg, args[i+1:]), true
		}
	}
	return failure(), true
}

// withFallback marks a value that is not known if a later argument, other than an empty one, may take its place.
func withFallback(taken Value, later []Value) Value {
	isSomething := func(v Value) bool { return !v.IsEmpty() }
	return taken.with(Trace{HasFallback: !taken.IsKnown() && slices.ContainsFunc(later, isSomething)})
}

func can(args []Value) (Value, bool) {
	if args[0].kind == unknown {
		return undecided(args[0]), true
	}
	return boolean(args[0].kind != failed), true
}

func coalesce(args []Value) (Value, bool) {
	if slices.ContainsFunc(args, func(v Value) bool { return v.kind == failed }) {
		return failure(), true
	}
	for i, arg := range args {
		if !arg.IsEmpty() {
			return withFallback(arg, args[i+1:]), true
		}
	}
	return failure(), true
}

func one(args []Value) (Value, bool) {
	v := args[0]
	switch {
	case !v.IsKnown():
		return v, true
	case !v.isSequence() || len(v.items) > 1:
		return failure(), true
	case len(v.items) == 0:
		return Value{}, true
	default:
		return v.item(0), true
	}
}

// elementAt is element(list, index), which wraps around.
func elementAt(args []Value) (Value, bool) {
	v := args[0]
	index := args[len(args)-1]
	if !index.IsKnown() {
		return undecided(index), true
	}
	i, isInt := index.asInt()
	switch {
	case !isInt || i < 0 || len(args) != 2:
		return Value{}, false
	case !v.IsKnown():
		return v, true
	case len(v.items) == 0:
		return failure(), true
	default:
		return v.item(i % len(v.items)), true
	}
}

func lookup(args []Value) (Value, bool) {
	if len(args) < 2 {
		return Value{}, false
	}
	collection := args[0]
	key := args[1]
	lacksKey := collection.kind == object && key.kind == scalar && collection.fields[key.Text()] == nil
	if lacksKey && len(args) == 3 {
		return args[2], true
	}
	return collection.index(key), true
}

// elementValues returns the members of a collection without their keys.
func (v Value) elementValues() []lazyValue {
	elements, _ := v.elements()
	var all []lazyValue
	for _, e := range elements {
		all = append(all, e.value)
	}
	return all
}

func concat(args []Value) (Value, bool) {
	all := listOf()
	for _, arg := range args {
		if !arg.isSequence() {
			return Value{}, false
		}
		all.items = append(all.items, arg.elementValues()...)
	}
	return all, true
}

func flatten(args []Value) (Value, bool) {
	if !args[0].isSequence() {
		return Value{}, false
	}
	flat := listOf()
	// This is a stack, with the next value last.
	pending := []Value{args[0]}
	for visited := 0; len(pending) > 0; visited++ {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch {
		case v.kind == failed || visited > maxInstances:
			return Value{}, false
		case v.kind == unknown:
			// It may be a list, so it stands for the result only if there is nothing else.
			isAlone := len(flat.items) == 0 && len(pending) == 0
			return v, isAlone
		case v.isSequence():
			items := v.Items()
			slices.Reverse(items)
			pending = append(pending, items...)
		default:
			flat.items = append(flat.items, ready(v))
		}
	}
	return flat, true
}

func merge(args []Value) (Value, bool) {
	all := emptyObject()
	for _, arg := range args {
		if arg.kind == openObject {
			return Value{}, false
		}
		if arg.kind == unknown {
			// It may replace any key so far, and none that comes after it.
			all = undecided(arg)
			all.fields = map[string]lazyValue{}
		} else if arg.kind != object && !arg.IsEmpty() {
			return undecided(arg), true
		}
		all.Sensitive = all.Sensitive || arg.Sensitive
		elements, _ := arg.elements()
		for _, e := range elements {
			all.fields[e.key.Text()] = e.value
		}
	}
	return all, true
}

func keys(args []Value) (Value, bool) {
	v := args[0]
	if v.kind != object {
		return Value{}, false
	}
	names := listOf()
	for _, name := range v.Keys() {
		names.items = append(names.items, ready(Text(name)))
	}
	return names.with(v.Trace), true
}

func values(args []Value) (Value, bool) {
	if args[0].kind != object {
		return Value{}, false
	}
	return listOf(args[0].elementValues()...), true
}

func length(args []Value) (Value, bool) {
	v := args[0]
	if !v.isSequence() && v.kind != object {
		return Value{}, false
	}
	return number(len(v.items) + len(v.fields)), true
}

// joinSingleItem is for join("", x[*].y), the old way to take what a count of one made.
func joinSingleItem(args []Value) (Value, bool) {
	if len(args) != 2 || !args[0].IsEmpty() {
		return Value{}, false
	}
	items := args[1]
	if !items.IsKnown() {
		return items, true
	}
	if len(items.items) != 1 {
		return Value{}, false
	}
	item := items.item(0)
	return item, !item.IsNull()
}

func toList(v Value) Value {
	if v.kind == set {
		v.kind = list
	}
	return v
}

// toSet sorts strings, and drops those that are there twice. A set of anything
// else keeps its items as they are.
func toSet(v Value) Value {
	if !v.isSequence() {
		return v
	}
	v.kind = set
	distinct := map[string]lazyValue{}
	for _, item := range v.Items() {
		if !item.IsKnown() {
			return undecided(item)
		}
		if item.kind != scalar {
			return v
		}
		distinct[item.Text()] = ready(item)
	}
	v.items = nil
	for _, key := range slices.Sorted(maps.Keys(distinct)) {
		v.items = append(v.items, distinct[key])
	}
	return v
}
