package tfeval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// eval evaluates an expression, within the limits.
func (s scope) eval(expr hclsyntax.Expression) Value {
	return s.root().step(func() Value { return s.evalByType(expr) })
}

func (s scope) evalByType(expr hclsyntax.Expression) Value {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return fromCty(e.Val)
	case *hclsyntax.ParenthesesExpr:
		return s.eval(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.eval(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return joinTemplate(s.tuple(e.Parts))
	case *hclsyntax.TemplateJoinExpr:
		return joinTemplate(s.eval(e.Tuple))
	case *hclsyntax.ScopeTraversalExpr:
		return s.resolve(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(s.eval(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return s.eval(e.Collection).index(s.eval(e.Key))
	case *hclsyntax.SplatExpr:
		return s.splat(e)
	case *hclsyntax.AnonSymbolExpr:
		return s.find(splatItem)()
	case *hclsyntax.TupleConsExpr:
		return s.tuple(e.Exprs)
	case *hclsyntax.ObjectConsExpr:
		return s.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		return s.objectKey(e)
	case *hclsyntax.ForExpr:
		return s.forExpression(e)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(e)
	case *hclsyntax.BinaryOpExpr:
		return operate(e.Op, s.eval(e.LHS), s.eval(e.RHS))
	case *hclsyntax.UnaryOpExpr:
		return operate(e.Op, s.eval(e.Val))
	case *hclsyntax.FunctionCallExpr:
		return s.call(e)
	default:
		return unknownValue("the expression", "is of an unknown kind")
	}
}

func (s scope) tuple(exprs []hclsyntax.Expression) Value {
	v := listOf()
	for _, expr := range exprs {
		v.items = append(v.items, s.later(expr))
	}
	return v
}

func (s scope) object(e *hclsyntax.ObjectConsExpr) Value {
	v := emptyObject()
	for _, item := range e.Items {
		key := s.eval(item.KeyExpr)
		if key.kind != scalar {
			return undecided(key)
		}
		v.fields[key.Text()] = s.later(item.ValueExpr)
		v.Sensitive = v.Sensitive || key.Sensitive
	}
	return v
}

// objectKey takes a bare word for itself, and evaluates anything else.
func (s scope) objectKey(e *hclsyntax.ObjectConsKeyExpr) Value {
	word := hcl.ExprAsKeyword(e.Wrapped)
	if word != "" && !e.ForceNonLiteral {
		return Text(word)
	}
	return s.eval(e.Wrapped)
}

// joinTemplate joins the parts of a string template.
func joinTemplate(tuple Value) Value {
	if !tuple.isSequence() {
		return undecided(tuple)
	}
	parts := tuple.Items()
	whole := combine(parts...)
	switch {
	case len(parts) == 2 && parts[0].Text() == "https://":
		whole.Trace = whole.via("https")
	case len(parts) > 1:
		whole.Trace = whole.via("template")
	}
	whole.parts = parts
	if !whole.IsKnown() {
		return whole
	}
	var text strings.Builder
	for _, part := range parts {
		if part.kind != scalar {
			return failure()
		}
		text.WriteString(part.Text())
		if text.Len() > maxText {
			return unknownValue("a string", "is too long")
		}
	}
	whole.kind = scalar
	whole.scalar = cty.StringVal(text.String())
	return whole
}

// splatItem is the name under which a splat binds each of its items in turn.
const splatItem = "*"

func (s scope) splat(e *hclsyntax.SplatExpr) Value {
	source := s.eval(e.Source)
	if !source.IsKnown() {
		// An unknown list stands for its items, as it does under an index.
		return s.bind(splatItem, ready(source)).eval(e.Each)
	}
	if source.IsNull() {
		return listOf()
	}
	if !source.isSequence() {
		source = listOf(ready(source))
	}
	all := listOf()
	for i := range source.items {
		inner := s.bind(splatItem, func() Value { return source.item(i) })
		all.items = append(all.items, inner.later(e.Each))
	}
	s.root().steps += len(all.items)
	return all
}

func (s scope) conditional(e *hclsyntax.ConditionalExpr) Value {
	condition := s.eval(e.Condition)
	holds, isDecided := condition.asBool()
	if !isDecided {
		return undecided(condition)
	}
	chosen := e.FalseResult
	if holds {
		chosen = e.TrueResult
	}
	return s.eval(chosen).with(Trace{IsFromVariable: condition.IsFromVariable})
}

func (s scope) forExpression(e *hclsyntax.ForExpr) Value {
	collection := s.eval(e.CollExpr)
	elements, isCollection := collection.elements()
	if !isCollection {
		return undecided(collection)
	}
	s.root().steps += len(elements)

	// Each element that passes the condition gets a scope of its own.
	var scopes []scope
	for _, element := range elements {
		inner := s.bind(e.KeyVar, ready(element.key)).bind(e.ValVar, element.value)
		condition := boolean(true)
		if e.CondExpr != nil {
			condition = inner.eval(e.CondExpr)
		}
		holds, isDecided := condition.asBool()
		if !isDecided {
			return undecided(condition)
		}
		if holds {
			scopes = append(scopes, inner)
		}
	}

	if e.KeyExpr != nil {
		return forObject(e, scopes)
	}
	result := listOf()
	for _, inner := range scopes {
		result.items = append(result.items, inner.later(e.ValExpr))
	}
	return result
}

// forObject builds the result of { for ... : key => value }.
func forObject(e *hclsyntax.ForExpr, scopes []scope) Value {
	result := emptyObject()
	groups := map[string][]lazyValue{}
	for _, inner := range scopes {
		key := inner.eval(e.KeyExpr)
		if key.kind != scalar {
			return undecided(key)
		}
		result.Sensitive = result.Sensitive || key.Sensitive
		groups[key.Text()] = append(groups[key.Text()], inner.later(e.ValExpr))
	}
	for name, group := range groups {
		if e.Group {
			result.fields[name] = ready(listOf(group...))
		} else {
			result.fields[name] = group[0]
		}
	}
	return result
}
