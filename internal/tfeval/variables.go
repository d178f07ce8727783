package tfeval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Assignment gives one of the root's variables its value, in one of four ways.
type Assignment struct {
	Name string

	// Gap, if it has a reason, says why the value that the apply gets is not known.
	Gap Gap
	// Value, if it is not nil, has been worked out elsewhere.
	Value *Value
	// Expr, if it is not nil, is the value as a file has it.
	Expr hcl.Expression
	// Text is otherwise the value, as a flag or the environment has it.
	Text string
}

// valueOf evaluates an assignment to a variable, which is declared by a block.
func (a Assignment) valueOf(variable *tfconfig.Block) Value {
	reference := "var." + a.Name
	if a.Gap.Reason != "" {
		return Value{kind: unknown, Gap: a.Gap}
	}
	if a.Value != nil {
		return *a.Value
	}
	if a.Expr != nil {
		return constant(reference, a.Expr)
	}
	// Terraform parses text only for a variable whose declared type is not a primitive one.
	t, _ := typeOf(variable)
	if !variable.Has("type") || t.IsPrimitiveType() {
		return Text(a.Text)
	}
	expr, diagnostics := hclsyntax.ParseExpression([]byte(a.Text), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return unknownValue(reference, "is not given as a literal")
	}
	return constant(reference, expr)
}

// constant evaluates an expression that may refer to nothing.
func constant(reference string, expr hcl.Expression) Value {
	value, isConstant := tfconfig.Constant(expr)
	if !isConstant {
		return unknownValue(reference, "is not given as a literal")
	}
	return fromCty(value)
}

// variable returns the value of one of m's variables.
func (m *Module) variable(name string, block *tfconfig.Block) Value {
	v, isGiven := m.givenValue(name, block)
	refusesNull := block.Has("nullable") && !isTrue(block, "nullable")
	if !isGiven || v.IsNull() && refusesNull {
		v = m.defaultValue(name, block)
	}
	t, defaults := typeOf(block)
	return conform(v, t, defaults).with(Trace{Sensitive: isTrue(block, "sensitive"), IsFromVariable: m.IsRoot()})
}

// givenValue returns what the call, or for the root an assignment, gives a variable.
func (m *Module) givenValue(name string, block *tfconfig.Block) (Value, bool) {
	if m.IsRoot() {
		assignment, isGiven := m.root.variables[name]
		given := m.root.inputs.Given
		if isGiven {
			return assignment.valueOf(block), true
		}
		// An object that is not known may set any variable.
		v := given.Get(name)
		if v.kind == failed {
			// The failure is not the root's own, so try() must not pass over it.
			v.kind = unknown
		}
		return parsedIfTyped(name, v, block), given.Has(name) || !given.IsKnown()
	}
	// An outline gives this in the place of what it cannot tell.
	if m.IsOutline && name == "not_installed" {
		return unknownValue(m.Address, "is not installed"), true
	}
	if m.IsOutline {
		if answer, asksForVersion := versionVariable(name, m.Call); asksForVersion {
			return answer, true
		}
	}
	return m.caller.argument(m.Call, name), m.Call.Has(name)
}

// parsedIfTyped reads a string among a unit's inputs as Terraform reads the TF_VAR_ that Terragrunt makes of it.
func parsedIfTyped(name string, input Value, variable *tfconfig.Block) Value {
	t, _ := typeOf(variable)
	if input.Text() == "" || t.IsPrimitiveType() || t == cty.DynamicPseudoType {
		return input
	}
	return Assignment{Name: name, Text: input.Text()}.valueOf(variable).with(input.Trace)
}

// isPassedAsJSON reports whether a value is a collection among a unit's inputs. A variable
// that takes a string gets that as JSON. It is kept as it is, so that its parts keep their origins.
func (r *Root) isPassedAsJSON(v Value) bool {
	return !r.inputs.Given.IsNull() && v.IsFromVariable && (v.kind == object || v.isSequence())
}

func (m *Module) defaultValue(name string, block *tfconfig.Block) Value {
	if !block.Has("default") {
		return unknownValue(m.qualify("var."+name), "has no value")
	}
	return m.scope().argument(block, "default")
}

// typeOf returns a variable's type, with the defaults of its optional
// attributes. A type that is missing or cannot be read accepts anything.
func typeOf(variable *tfconfig.Block) (cty.Type, *typeexpr.Defaults) {
	if !variable.Has("type") {
		return cty.DynamicPseudoType, nil
	}
	expr := tfconfig.Bare(variable.Arguments["type"].Expr)
	if !tfconfig.IsQuick(expr) {
		return cty.DynamicPseudoType, nil
	}
	t, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expr)
	if diagnostics.HasErrors() {
		return cty.DynamicPseudoType, nil
	}
	return t, defaults
}

// conform converts a value to a type, and fills in its optional attributes.
func conform(v Value, t cty.Type, defaults *typeexpr.Defaults) Value {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	// The defaults of a collection's elements are kept under the empty name.
	conformElement := func(element lazyValue) lazyValue {
		return func() Value { return conform(element(), t.ElementType(), defaults.Children[""]) }
	}
	switch {
	case t.IsPrimitiveType():
		if converted, ok := v.convertTo(t); ok {
			v.scalar = converted
		}
	case v.isSequence() && (t.IsListType() || t.IsSetType()):
		v.kind = list
		v.items = slices.Clone(v.items)
		for i, item := range v.items {
			v.items[i] = conformElement(item)
		}
		if t.IsSetType() {
			return toSet(v)
		}
	case v.kind == object && t.IsMapType():
		v.fields = maps.Clone(v.fields)
		for name, field := range v.fields {
			v.fields[name] = conformElement(field)
		}
	case v.kind == object && t.IsObjectType():
		v.fields = conformAttributes(v.fields, t, defaults)
	}
	return v
}

// conformAttributes returns exactly the attributes that an object type has.
func conformAttributes(fields map[string]lazyValue, t cty.Type, defaults *typeexpr.Defaults) map[string]lazyValue {
	given := Value{kind: object, fields: fields}
	conformed := map[string]lazyValue{}
	for name, fieldType := range t.AttributeTypes() {
		conformed[name] = func() Value {
			field := given.Get(name)
			if fallback, hasDefault := defaults.DefaultValues[name]; hasDefault && field.IsNull() {
				field = fromCty(fallback)
			}
			return conform(field, fieldType, defaults.Children[name])
		}
	}
	return conformed
}

// LacksInput reports whether one of the root's variables has no value.
func (r *Root) LacksInput() bool {
	for address, block := range r.Code.Named {
		if block.Type != "variable" || block.Has("default") {
			continue
		}
		if _, isGiven := r.givenValue(strings.TrimPrefix(address, "var."), block); !isGiven {
			return true
		}
	}
	return false
}
