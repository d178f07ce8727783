package tfeval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// A selector is a function that picks or regroups values without changing them.
// It works on parts that are not known, and they keep their origins. It returns
// false for arguments that it is not for.
type selector func(args []Value) (Value, bool)

func selectorNamed(name string) selector {
	return map[string]selector{
		"try": try, "can": can, "coalesce": coalesce, "coalescelist": coalesce, "one": one, "element": pick, "lookup": lookUp,
		"concat": concat, "flatten": flatten, "merge": merge, "keys": keys, "values": values, "length": length, "join": joinOne,
		"tolist":       unary(func(v Value) Value { return asKind(v, set, list) }),
		"toset":        unary(toSet),
		"tomap":        unary(func(v Value) Value { return v }),
		"sensitive":    unary(func(v Value) Value { return v.with(Trace{Sensitive: true}) }),
		"nonsensitive": unary(func(v Value) Value { return v }), // it may still be a secret
	}[name]
}

func (s scope) call(e *hclsyntax.FunctionCallExpr) Value {
	args := s.tuple(e.Args).Items()
	if e.ExpandFinal {
		last := args[len(args)-1]
		if !last.isSequence() {
			return undecided(last)
		}
		args = append(args[:len(args)-1], last.Items()...)
	}
	name := strings.TrimPrefix(e.Name, "core::")
	// A collection that is written out fails with any of its parts.
	for i, expr := range e.Args[:min(len(e.Args), len(args))] {
		if (name == "try" || name == "can") && len(tfconfig.Items(expr))+len(tfconfig.Pairs(expr)) > 0 && s.module.root.force(args[i]).kind == failed {
			args[i] = failure()
		}
	}
	if choose := selectorNamed(name); choose != nil && len(args) > 0 {
		if result, ok := choose(args); ok {
			if s.module.root.steps += len(result.items) + len(result.fields); !s.module.root.Exhausted() {
				return result
			}
		}
	}
	return s.module.root.apply(name, args)
}

func unary(f func(Value) Value) selector {
	return func(args []Value) (Value, bool) { return f(args[0]), len(args) == 1 }
}

func asKind(v Value, from, to kind) Value {
	if v.kind == from {
		v.kind = to
	}
	return v
}

func try(args []Value) (Value, bool) {
	for _, arg := range args {
		if arg.kind != failed {
			return arg, true
		}
	}
	return failure(), true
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
	for _, arg := range args {
		if !arg.IsEmpty() {
			return arg, true
		}
	}
	return failure(), true
}

func one(args []Value) (Value, bool) {
	switch v := args[0]; {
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

func pick(args []Value) (Value, bool) {
	v := args[0]
	switch i, ok := args[len(args)-1].whole(); {
	case !ok || i < 0 || len(args) != 2:
		return undecided(args[len(args)-1]), !args[len(args)-1].IsKnown()
	case !v.IsKnown():
		return v, true
	case len(v.items) == 0:
		return failure(), true
	default:
		return v.item(i % len(v.items)), true
	}
}

func lookUp(args []Value) (Value, bool) {
	if len(args) == 3 && args[0].kind == object && args[1].kind == scalar && args[0].fields[args[1].Text()] == nil {
		return args[2], true
	}
	return args[0].index(args[min(1, len(args)-1)]), len(args) > 1
}

func concat(args []Value) (Value, bool) {
	all := Value{kind: list}
	for _, arg := range args {
		elements, _ := arg.elements()
		if !arg.isSequence() {
			return all, false
		}
		for _, e := range elements {
			all.items = append(all.items, e.value)
		}
	}
	return all, true
}

func flatten(args []Value) (Value, bool) {
	all := Value{kind: list}
	for pending, rounds := []Value{args[0]}, 0; len(pending) > 0; rounds++ {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch {
		case v.kind == failed, rounds > maxInstances, rounds == 0 && !v.isSequence():
			return all, false
		case v.kind == unknown: // it may be a list
			return v, len(all.items)+len(pending) == 0
		case v.isSequence():
			items := v.Items()
			slices.Reverse(items)
			pending = append(pending, items...)
		default:
			all.items = append(all.items, ready(v))
		}
	}
	return all, true
}

func merge(args []Value) (Value, bool) {
	all := Value{kind: object, fields: map[string]thunk{}}
	for _, arg := range args {
		if arg.kind != object && !arg.IsEmpty() {
			return undecided(arg), arg.kind != open
		}
		elements, _ := arg.elements()
		all.Sensitive = all.Sensitive || arg.Sensitive
		for _, e := range elements {
			all.fields[e.key.Text()] = e.value
		}
	}
	return all, true
}

func keys(args []Value) (Value, bool) {
	all := Value{kind: list}
	for _, name := range args[0].Keys() {
		all.items = append(all.items, ready(Text(name)))
	}
	return all.with(args[0].Trace), args[0].kind == object
}

func values(args []Value) (Value, bool) {
	all := Value{kind: list}
	elements, _ := args[0].elements()
	for _, e := range elements {
		all.items = append(all.items, e.value)
	}
	return all, args[0].kind == object
}

func length(args []Value) (Value, bool) {
	v := args[0]
	return number(len(v.items) + len(v.fields)), v.isSequence() || v.kind == object
}

// joinOne is for join("", x[*].y), the old way to take what a count of one made.
func joinOne(args []Value) (Value, bool) {
	v := args[len(args)-1]
	if len(v.items) == 1 {
		v = v.item(0)
	} else if v.IsKnown() {
		return v, false
	}
	return v, len(args) == 2 && args[0].IsEmpty() && !v.IsNull()
}

// toSet sorts strings, and drops those that are there twice.
func toSet(v Value) Value {
	if !v.isSequence() {
		return v
	}
	distinct := map[string]thunk{}
	for _, item := range v.Items() {
		if !item.IsKnown() {
			return undecided(item)
		} else if item.kind != scalar {
			return asKind(v, list, set)
		}
		distinct[item.Text()] = ready(item)
	}
	v.kind, v.items = set, nil
	for _, key := range slices.Sorted(maps.Keys(distinct)) {
		v.items = append(v.items, distinct[key])
	}
	return v
}
