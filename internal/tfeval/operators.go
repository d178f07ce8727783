package tfeval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// operate applies an operator. The result has no origin, since a number or a
// boolean is no part of a cluster.
func operate(op *hclsyntax.Operation, operands ...Value) Value {
	if result, isDecided := shortCircuit(op, operands); isDecided {
		return result
	}
	if all := combine(operands...); !all.IsKnown() {
		return undecided(all)
	}
	isComparison := op == hclsyntax.OpEqual || op == hclsyntax.OpNotEqual
	if isComparison && (operands[0].kind != scalar || operands[1].kind != scalar) {
		return compareNonScalars(operands[0], operands[1], op == hclsyntax.OpEqual)
	}

	args := make([]cty.Value, len(operands))
	for i, operand := range operands {
		arg, ok := operand.convertTo(op.Impl.Params()[i].Type)
		if !ok {
			return failure()
		}
		args[i] = arg
	}
	result, err := op.Impl.Call(args)
	if err != nil {
		return failure()
	}
	return fromCty(result).with(Trace{IsFromVariable: combine(operands...).IsFromVariable})
}

// shortCircuit decides || and && by one operand, even if the other is unknown.
func shortCircuit(op *hclsyntax.Operation, operands []Value) (Value, bool) {
	for _, operand := range operands {
		value, isBool := operand.asBool()
		if isBool && value && op == hclsyntax.OpLogicalOr {
			return boolean(true), true
		}
		if isBool && !value && op == hclsyntax.OpLogicalAnd {
			return boolean(false), true
		}
	}
	return Value{}, false
}

// compareNonScalars is == or != for two known values of which one is null or a collection.
func compareNonScalars(a, b Value, wantEqual bool) Value {
	// Terraform compares the types of two collections too, and those are not kept here.
	isCollection := func(v Value) bool { return v.kind != null && v.kind != scalar }
	if isCollection(a) && isCollection(b) {
		return undecided(unknownValue("a comparison of collections", "is not evaluated"))
	}
	isEqual := a.IsNull() && b.IsNull()
	return boolean(isEqual == wantEqual)
}
