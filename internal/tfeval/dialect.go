package tfeval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// This file lends the evaluator to another language that is written in HCL, as
// Terragrunt's is. Its values can then be handed to a root as they are, known or not.

// Evaluator evaluates the files of one such configuration, within one set of
// limits. Neither it nor its values are for concurrent use.
type Evaluator struct{ root *Root }

// NewEvaluator returns one for which ~ stands for a directory.
func NewEvaluator(home string) *Evaluator {
	r := &Root{inputs: Inputs{Home: home}}
	r.Module = r.newModule(nil)
	return &Evaluator{root: r}
}

// Dialect is what the expressions of one file can refer to, beside Terraform's
// functions. It must supply those that take a path: abspath, file and fileexists.
type Dialect struct {
	// Name returns the value of the first word of a reference.
	Name func(word string) Value
	// Call returns false for a function that is not the dialect's own.
	Call func(function string, args []Value) (Value, bool)
}

// Scope evaluates the expressions of one file.
type Scope struct{ scope scope }

// Scope returns one for a dialect.
func (e *Evaluator) Scope(d Dialect) Scope {
	return Scope{scope: scope{module: e.root.Module, dialect: &d}}
}

// Eval evaluates an expression. One that is nil is null.
func (s Scope) Eval(expr hclsyntax.Expression) Value {
	if expr == nil {
		return Value{}
	}
	return s.scope.eval(expr)
}

// Block returns a block as an object, with a list for each name of nested blocks.
func (s Scope) Block(b *tfconfig.Block) Value { return s.scope.body(b) }

// Once returns a function that does some work when it is first called. If the work
// needs its own result, that result is unknown.
func Once(reference string, work func() Value) func() Value { return once(reference, work) }

// Unknown returns a value that is not known, and may as well be null.
func Unknown(reference, reason string) Value { return undecided(unknownValue(reference, reason)) }

// Failure returns the value of an expression that is an error, which try() passes over.
func Failure(reference, reason string) Value {
	v := failure()
	v.Gap.Reference = reference
	v.Gap.Reason = reason
	return v
}

// Bool returns a known boolean.
func Bool(b bool) Value { return boolean(b) }

// List returns a list of some values.
func List(items ...Value) Value {
	v := listOf()
	for _, item := range items {
		v.items = append(v.items, ready(item))
	}
	return v
}

// Object returns one whose fields are worked out when they are asked for.
func Object(fields map[string]func() Value) Value {
	v := emptyObject()
	for name, field := range fields {
		v.fields[name] = field
	}
	return v
}

// FileText returns what file() gives. It may be a secret, until it is decoded into named parts.
func FileText(text string) Value {
	v := Text(text)
	v.Sensitive = true
	v.isFileText = true
	return v
}

// With returns v with more in its trace.
func (v Value) With(t Trace) Value { return v.with(t) }

// IsFailure reports whether v is an error, and not merely unknown.
func (v Value) IsFailure() bool { return v.kind == failed }

// IsTrue reports whether v is known to be true.
func (v Value) IsTrue() bool {
	holds, _ := v.asBool()
	return holds
}

// Has reports whether v is sure to have a field. Even an unknown object may be sure of some.
func (v Value) Has(name string) bool { return v.fields[name] != nil }

// Merge is merge(), which keeps what is known of its last arguments even if an earlier one is unknown.
func Merge(objects ...Value) Value {
	merged, applies := merge(objects)
	if !applies {
		return Unknown("a whole resource or module", "is not known")
	}
	return merged
}

// DeepMerge lays one value over another. Objects are merged by key at every depth, and lists are joined.
func DeepMerge(under, over Value) Value {
	switch {
	case under.isSequence() && over.isSequence():
		joined, _ := concat([]Value{under, over})
		return joined
	case !under.IsKnown() && over.isSequence():
		return undecided(under)
	case over.kind != object || under.kind != object && under.IsKnown():
		return over
	}
	merged := Merge(under, over)
	for name := range over.fields {
		if under.Has(name) || !under.IsKnown() {
			merged.fields[name] = once(name, func() Value { return DeepMerge(under.attribute(name), over.attribute(name)) })
		}
	}
	return merged
}

// Parts returns the pieces that a string template has been joined from, known or
// not. Any other value is its own one piece.
func (v Value) Parts() []Value {
	if v.parts == nil {
		return []Value{v}
	}
	var all []Value
	for _, part := range v.parts {
		all = append(all, part.Parts()...)
	}
	return all
}
