package tfeval

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// scope is where an expression stands: in a module, with names such as "each" bound.
type scope struct {
	module *Module
	bound  *binding
}

type binding struct {
	name  string
	value thunk
	outer *binding
}

func (s scope) bind(name string, value thunk) scope {
	return scope{s.module, &binding{name, value, s.bound}}
}

// splatItem is the name of the item that a splat is at.
const splatItem = "*"

func (s scope) find(name string) thunk {
	for b := s.bound; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}
	return nil
}

func (s scope) argument(b *tfconfig.Block, name string) Value {
	if expr := b.Arguments[name].Expr; expr != nil {
		return s.eval(expr)
	}
	return Value{}
}

func (s scope) later(expr hclsyntax.Expression) thunk {
	return lazy("a value", func() Value { return s.eval(expr) })
}

func (s scope) eval(expr hclsyntax.Expression) Value {
	return s.module.root.step(func() Value { return s.dispatch(expr) })
}

func (s scope) dispatch(expr hclsyntax.Expression) Value {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return fromCty(e.Val)
	case *hclsyntax.ParenthesesExpr:
		return s.eval(e.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return s.eval(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return concatenate(s.tuple(e.Parts))
	case *hclsyntax.TemplateJoinExpr:
		return concatenate(s.eval(e.Tuple))
	case *hclsyntax.ScopeTraversalExpr:
		return traverse(s.refer(e.Traversal))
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
		if word := hcl.ExprAsKeyword(e.Wrapped); word != "" && !e.ForceNonLiteral {
			return Text(word)
		}
		return s.eval(e.Wrapped)
	case *hclsyntax.ForExpr:
		return s.comprehension(e)
	case *hclsyntax.ConditionalExpr:
		return s.conditional(e)
	case *hclsyntax.BinaryOpExpr:
		return s.operate(e.Op, s.eval(e.LHS), s.eval(e.RHS))
	case *hclsyntax.UnaryOpExpr:
		return s.operate(e.Op, s.eval(e.Val))
	case *hclsyntax.FunctionCallExpr:
		return s.call(e)
	default:
		return blocked("the expression", "is of an unknown kind")
	}
}

// refer returns what a traversal starts with, and the rest of it.
func (s scope) refer(t hcl.Traversal) (Value, hcl.Traversal) {
	if bound := s.find(t.RootName()); bound != nil {
		return bound(), t[1:]
	}
	names, length, root := tfconfig.Names(t), 2, s.module.root
	if names[0] == "data" || names[0] == "ephemeral" {
		length = 3
	}
	if len(names) < length {
		return blocked(strings.Join(names, "."), "is not a reference"), nil
	}
	switch address := strings.Join(names[:length], "."); address {
	case "terraform.workspace", "tofu.workspace":
		return Text(cmp.Or(root.options.Workspace, "default")), t[length:]
	case "path.root":
		return Text("."), t[length:]
	case "path.cwd":
		return Text(filepath.ToSlash(files.RealPath(root.Code.Dir))), t[length:]
	case "path.module":
		rest, _ := filepath.Rel(files.RealPath(root.Code.Dir), files.RealPath(s.module.Code.Dir))
		return Text(filepath.ToSlash(rest)), t[length:]
	default:
		return s.module.lookup(address), t[length:]
	}
}

func traverse(v Value, steps hcl.Traversal) Value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = v.attribute(step.Name)
		case hcl.TraverseIndex:
			v = v.index(fromCty(step.Key))
		}
	}
	return v
}

func (s scope) tuple(exprs []hclsyntax.Expression) Value {
	v := Value{kind: list}
	for _, expr := range exprs {
		v.items = append(v.items, s.later(expr))
	}
	return v
}

func (s scope) object(e *hclsyntax.ObjectConsExpr) Value {
	v := Value{kind: object, fields: map[string]thunk{}}
	for _, item := range e.Items {
		key := s.eval(item.KeyExpr)
		if key.kind != scalar {
			return undecided(key)
		}
		v.fields[key.Text()], v.Sensitive = s.later(item.ValueExpr), v.Sensitive || key.Sensitive
	}
	return v
}

// concatenate joins a template's parts.
func concatenate(tuple Value) Value {
	if !tuple.isSequence() {
		return undecided(tuple)
	}
	parts := tuple.Items()
	whole, known := merged(parts...)
	switch {
	case len(parts) == 2 && parts[0].Text() == "https://":
		whole.Trace = whole.via("https")
	case len(parts) > 1:
		whole.Trace = whole.via("template")
	}
	if !known {
		return whole
	}
	var text strings.Builder
	for _, part := range parts {
		if part.kind != scalar {
			return failure()
		}
		if text.WriteString(part.Text()); text.Len() > maxText {
			return blocked("a string", "is too long")
		}
	}
	return Text(text.String()).with(whole.Trace)
}

func (s scope) splat(e *hclsyntax.SplatExpr) Value {
	source := s.eval(e.Source)
	switch {
	case !source.IsKnown(): // it stands for its items, as it does under an index
		return s.bind(splatItem, ready(source)).eval(e.Each)
	case source.IsNull():
		return Value{kind: list}
	case !source.isSequence():
		source = Value{kind: list, items: []thunk{ready(source)}}
	}
	all := Value{kind: list}
	for i := range source.items {
		all.items = append(all.items, s.bind(splatItem, func() Value { return source.item(i) }).later(e.Each))
	}
	s.module.root.steps += len(all.items)
	return all
}

func (s scope) conditional(e *hclsyntax.ConditionalExpr) Value {
	condition := s.eval(e.Condition)
	switch is, ok := condition.truth(); {
	case !ok:
		return undecided(condition)
	case is:
		return s.eval(e.TrueResult)
	default:
		return s.eval(e.FalseResult)
	}
}

func (s scope) comprehension(e *hclsyntax.ForExpr) Value {
	over := s.eval(e.CollExpr)
	elements, ok := over.elements()
	if s.module.root.steps += len(elements); !ok {
		return undecided(over)
	}
	result, groups := Value{kind: list}, map[string][]thunk{}
	for _, element := range elements {
		inner := s.bind(e.KeyVar, ready(element.key)).bind(e.ValVar, element.value)
		if e.CondExpr != nil {
			condition := inner.eval(e.CondExpr)
			if is, ok := condition.truth(); !ok {
				return undecided(condition)
			} else if !is {
				continue
			}
		}
		if e.KeyExpr == nil {
			result.items = append(result.items, inner.later(e.ValExpr))
		} else if key := inner.eval(e.KeyExpr); key.kind == scalar {
			result.Sensitive = result.Sensitive || key.Sensitive
			groups[key.Text()] = append(groups[key.Text()], inner.later(e.ValExpr))
		} else {
			return undecided(key)
		}
	}
	if e.KeyExpr != nil {
		result.kind, result.fields = object, map[string]thunk{}
	}
	for name, group := range groups {
		if result.fields[name] = group[0]; e.Group {
			result.fields[name] = ready(Value{kind: list, items: group})
		}
	}
	return result
}

// operate gives a result with no origin: it is a number or a truth, and no part of a cluster.
func (s scope) operate(op *hclsyntax.Operation, operands ...Value) Value {
	for _, operand := range operands {
		if is, ok := operand.truth(); ok && (op == hclsyntax.OpLogicalOr && is || op == hclsyntax.OpLogicalAnd && !is) {
			return boolean(is)
		}
	}
	if all, known := merged(operands...); !known {
		return undecided(all)
	}
	a, b := operands[0], operands[len(operands)-1]
	if op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual {
		switch {
		case a.IsNull() || b.IsNull():
			return boolean((a.kind == b.kind) == (op == hclsyntax.OpEqual))
		case a.kind != scalar && b.kind != scalar: // it goes by types, which are not kept here
			return undecided(blocked("a comparison of collections", "is not evaluated"))
		case a.kind != b.kind:
			return boolean(op == hclsyntax.OpNotEqual)
		}
	}
	args := make([]cty.Value, len(operands))
	for i, operand := range operands {
		var ok bool
		if args[i], ok = operand.as(op.Impl.Params()[i].Type); !ok {
			return failure()
		}
	}
	result, err := op.Impl.Call(args)
	if err != nil {
		return failure()
	}
	return fromCty(result)
}
