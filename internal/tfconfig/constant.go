package tfconfig

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Constant returns the value of an expression that refers to nothing, and is quick to work out.
func Constant(expr hcl.Expression) (cty.Value, bool) {
	if !IsQuick(expr) {
		return cty.NilVal, false
	}
	value, diagnostics := expr.Value(nil)
	return value, !diagnostics.HasErrors() && value.IsKnown()
}

// IsQuick reports whether hcl's own evaluation, which has no limits, can be trusted with an expression.
func IsQuick(expr hcl.Expression) bool {
	quick := true
	if node, ok := expr.(hclsyntax.Node); ok {
		_ = hclsyntax.VisitAll(node, func(node hclsyntax.Node) hcl.Diagnostics {
			switch e := node.(type) {
			case *hclsyntax.ForExpr, *hclsyntax.BinaryOpExpr:
				quick = false
			case *hclsyntax.UnaryOpExpr:
				_, isLiteral := e.Val.(*hclsyntax.LiteralValueExpr)
				quick = quick && isLiteral
			case *hclsyntax.LiteralValueExpr:
				quick = quick && !IsHuge(e.Val)
			}
			return nil
		})
	}
	return quick
}

// IsHuge reports whether v is a number such as 1e99999999, which would take minutes to write out.
func IsHuge(v cty.Value) bool {
	if v.Type() != cty.Number || !v.IsKnown() || v.IsNull() {
		return false
	}
	exponent := v.AsBigFloat().MantExp(nil)
	return max(exponent, -exponent) > 4096
}
