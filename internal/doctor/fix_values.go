package doctor

import (
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// This file changes the source of one value, and keeps its layout and its comments.

// appendToList adds items, which are separated by commas, to a list.
func appendToList(list, items string) string {
	expr, _ := parseValue(list)
	tuple, isWrittenOut := expr.(*hclsyntax.TupleConsExpr)
	if !isWrittenOut {
		return "concat(" + list + ", [" + items + "])"
	}
	if len(tuple.Exprs) == 0 {
		return "[" + items + list[1:]
	}
	last := tuple.Exprs[len(tuple.Exprs)-1].Range()
	if !closesOnOwnLine(list) {
		return list[:last.End.Byte] + ", " + items + list[last.End.Byte:]
	}
	if !hcledit.StartsWithComma(list[last.End.Byte:]) {
		list = list[:last.End.Byte] + "," + list[last.End.Byte:]
	}
	return withLastLine(list, last.Start.Byte, items+",")
}

// appendToObject adds a pair to an object. It returns false unless that is written out.
func appendToObject(object, key, value string) (string, bool) {
	expr, _ := parseValue(object)
	_, isWrittenOut := expr.(*hclsyntax.ObjectConsExpr)
	pairs := tfconfig.Pairs(expr)
	pair := key + " = " + value
	switch {
	case !isWrittenOut:
		return "", false
	case len(pairs) == 0:
		return "{ " + pair + " " + object[1:], true
	case closesOnOwnLine(object):
		last := pairs[len(pairs)-1]
		width := last.ValueExpr.Range().Start.Byte - last.KeyExpr.Range().Start.Byte - len(" = ")
		padding := strings.Repeat(" ", max(width-len(key), 0))
		return withLastLine(object, last.KeyExpr.Range().Start.Byte, key+padding+" = "+value), true
	default:
		end := pairs[len(pairs)-1].ValueExpr.Range().End.Byte
		return object[:end] + ", " + pair + object[end:], true
	}
}

func closesOnOwnLine(source string) bool {
	return strings.HasSuffix(strings.TrimRight(source[:len(source)-1], " \t"), "\n")
}

// withLastLine puts a line above the closing bracket, indented as the line that has a given byte.
func withLastLine(source string, like int, line string) string {
	model := source[strings.LastIndexByte(source[:like], '\n')+1:]
	indent := model[:len(model)-len(strings.TrimLeft(model, " \t"))]
	closing := strings.LastIndexByte(source, '\n') + 1
	return source[:closing] + indent + line + "\n" + source[closing:]
}

// argumentOf returns what a function of one argument is given, if the source is a call of it.
func argumentOf(function, source string) (string, bool) {
	expr, text := parseValue(source)
	call, isCall := expr.(*hclsyntax.FunctionCallExpr)
	if !isCall || call.Name != function || len(call.Args) != 1 {
		return "", false
	}
	return string(call.Args[0].Range().SliceBytes(text)), true
}

// itemsOf returns the source of each item of a list that is written out.
func itemsOf(list string) []string {
	expr, text := parseValue(list)
	var items []string
	for _, item := range tfconfig.Items(expr) {
		items = append(items, string(item.Range().SliceBytes(text)))
	}
	return items
}

// withScheme returns the source of a host with https:// in front, in the place of any http://.
func withScheme(host string) string {
	if rest, hasScheme := strings.CutPrefix(host, `"http://`); hasScheme {
		return `"https://` + rest
	}
	expr, _ := parseValue(host)
	switch expr.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		if strings.HasPrefix(host, `"`) {
			return `"https://` + host[1:]
		}
	}
	return `"https://${` + host + `}"`
}

// withoutTemplate returns the expression in a string that is only one interpolation, or else the string.
func withoutTemplate(source string) string {
	expr, text := parseValue(source)
	if wrap, isOnlyInterpolation := expr.(*hclsyntax.TemplateWrapExpr); isOnlyInterpolation {
		return string(wrap.Wrapped.Range().SliceBytes(text))
	}
	return source
}
