package planfile

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// This file compares a block of the code with what JSON tells of it.

// fit reports whether a block has the same arguments, constants and references.
func (e expressions) fit(b *tfconfig.Block) bool {
	// Terraform reads these itself, and lists them elsewhere.
	own := []string{"alias", "count", "depends_on", "for_each", "providers", "source", "version"}
	for name := range b.Arguments {
		if e[name] == nil && !slices.Contains(own, name) {
			return false
		}
	}
	for _, nested := range b.Blocks {
		if e[nested.Type] == nil && nested.Type != "dynamic" {
			return false
		}
	}
	for name := range e {
		if !e.fitAt(name, b) {
			return false
		}
	}
	return true
}

// fitAt compares the argument, or the nested blocks, of one name.
func (e expressions) fitAt(name string, b *tfconfig.Block) bool {
	planned, isList := e.nested(name)
	if argument, isArgument := b.Arguments[name]; isArgument {
		// In a .tf.json file, a nested block looks like an argument, and is not compared.
		return isList || e.argument(name).fits(argument)
	}
	if !isList {
		// A block that may occur only once is not in a list.
		var single expressions
		if json.Unmarshal(e[name], &single) != nil {
			return false
		}
		planned = []expressions{single}
	}
	// JSON leaves dynamic blocks out.
	written := slices.DeleteFunc(b.Nested(name), func(nested *tfconfig.Block) bool { return nested.Type == "dynamic" })
	return slices.EqualFunc(planned, written, expressions.fit)
}

func (e expression) fits(argument tfconfig.Argument) bool {
	if !e.hasReferencesOf(argument.Expr) {
		return false
	}
	isTemplateOfJSON := e.mayBeTemplate() && strings.HasSuffix(argument.At.Filename, ".json")
	return isTemplateOfJSON || e.hasConstantOf(argument.Expr)
}

func (e expression) hasConstantOf(expr hclsyntax.Expression) bool {
	// Arithmetic and loops are not worked out here, so their results cannot be compared.
	if !tfconfig.IsQuick(expr) {
		return true
	}
	value, isConstant := tfconfig.Constant(expr)
	if e.Constant == nil || !isConstant {
		return e.Constant == nil && !isConstant
	}
	planned := jsonValue(e.Constant)
	// A value that is too large to be read cannot be compared.
	if !planned.IsKnown() {
		return true
	}
	// JSON has one kind of list and one of object, so both sides are compared in that form.
	text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
	return err == nil && jsonValue(text).RawEquals(planned)
}

// hasReferencesOf compares whole references. JSON has each of them, and also their beginnings.
func (e expression) hasReferencesOf(expr hclsyntax.Expression) bool {
	planned := map[string]bool{}
	for _, reference := range e.References {
		traversal, diagnostics := hclsyntax.ParseTraversalAbs([]byte(reference), "", hcl.InitialPos)
		if !diagnostics.HasErrors() {
			planned[strings.Join(stepsOf(traversal), ".")] = true
		}
	}
	beginnings := map[string]bool{}
	for _, traversal := range expr.Variables() {
		steps := stepsOf(traversal)
		if !planned[strings.Join(steps, ".")] {
			return false
		}
		for i := range steps {
			beginnings[strings.Join(steps[:i+1], ".")] = true
		}
	}
	for reference := range planned {
		if !beginnings[reference] {
			return false
		}
	}
	return true
}

// stepsOf spells a reference so that a.b and a["b"] are the same.
func stepsOf(traversal hcl.Traversal) []string {
	var steps []string
	// Terraform drops the optional word "resource" before a resource's address.
	if traversal.RootName() != "resource" {
		steps = append(steps, strconv.Quote(traversal.RootName()))
	}
	for _, step := range traversal[1:] {
		attribute, isAttribute := step.(hcl.TraverseAttr)
		index, isIndex := step.(hcl.TraverseIndex)
		switch {
		case isAttribute:
			steps = append(steps, strconv.Quote(attribute.Name))
		case isIndex && index.Key.Type() == cty.String:
			steps = append(steps, strconv.Quote(index.Key.AsString()))
		case isIndex && index.Key.Type() == cty.Number && !tfconfig.IsHuge(index.Key):
			steps = append(steps, index.Key.AsBigFloat().String())
		default:
			return steps
		}
	}
	return steps
}
