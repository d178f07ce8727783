package doctor

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// node is a copy of a block or an argument of the user's, to be changed by a fix.
// It has either a value or children.
type node struct {
	name string
	at   hcl.Range
	// whole is all of it in its file, and inner its value or its braces. Both are empty for what a fix has added.
	whole, inner hcledit.Span
	// value is the source of an argument. It may hold a secret.
	value string

	children []*node
	// header is what a block starts with, if that is more than its name.
	header string
	// isObject is set if the children are written as "name = { ... }".
	isObject bool
}

func quote(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

func format(source string) string { return string(hclwrite.Format([]byte(source))) }

func copyBlock(b *tfconfig.Block) *node {
	n := &node{name: b.Name(), header: b.Type, at: b.At, whole: spanOfBlock(b), inner: hcledit.SpanOf(b.Braces)}
	for _, label := range b.Labels {
		n.header += " " + quote(label)
	}
	for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
		argument := b.Arguments[name]
		n.children = append(n.children, copyArgument(name, argument.Source, argument.At))
	}
	for _, nested := range b.Blocks {
		n.children = append(n.children, copyBlock(nested))
	}
	slices.SortStableFunc(n.children, func(x, y *node) int { return x.at.Start.Byte - y.at.Start.Byte })
	return n
}

func spanOfBlock(b *tfconfig.Block) hcledit.Span {
	return hcledit.Span{Start: b.At.Start.Byte, End: b.Braces.End.Byte}
}

// parseValue returns the expression of an argument's source, and the bytes that its ranges are in.
func parseValue(value string) (hclsyntax.Expression, []byte) {
	// A heredoc needs a final line break.
	source := []byte(value + "\n")
	expr, _ := hclsyntax.ParseExpression(source, "", hcl.InitialPos)
	return expr, source
}

// copyArgument gives children to an object that stands for a block, as in helm 3 and in JSON.
func copyArgument(name string, value []byte, at hcl.Range) *node {
	n := &node{name: name, at: at, whole: hcledit.SpanOf(at)}
	n.inner = hcledit.Span{Start: at.End.Byte - len(value), End: at.End.Byte}
	expr, source := parseValue(string(value))
	items, isBlock := blockItems(name, expr, source)
	if !isBlock {
		n.value = string(value)
		return n
	}

	n.isObject = true
	for _, item := range items {
		itemAt := at
		itemAt.Start.Line += item.KeyExpr.Range().Start.Line - 1
		itemAt.Start.Byte = n.inner.Start + item.KeyExpr.Range().Start.Byte
		itemAt.End.Byte = n.inner.Start + item.ValueExpr.Range().End.Byte
		n.children = append(n.children, copyArgument(unquotedSource(item.KeyExpr, source), item.ValueExpr.Range().SliceBytes(source), itemAt))
	}
	return n
}

// blockItems returns the items of an argument that is an object in the place of a block.
func blockItems(name string, expr hclsyntax.Expression, source []byte) ([]hclsyntax.ObjectConsItem, bool) {
	// JSON may have the object in a list.
	if items := tfconfig.Items(expr); len(items) == 1 {
		expr = items[0]
	}
	object, isObject := expr.(*hclsyntax.ObjectConsExpr)
	if !isObject || name != "kubernetes" && name != "exec" {
		return nil, false
	}
	for _, item := range object.Items {
		// A key that is no plain name could not be an argument's.
		if !hclsyntax.ValidIdentifier(unquotedSource(item.KeyExpr, source)) {
			return nil, false
		}
	}
	return object.Items, true
}

func unquotedSource(expr hclsyntax.Expression, source []byte) string {
	return strings.Trim(string(expr.Range().SliceBytes(source)), `"`)
}

// find returns a child or, of a dynamic block, its content. It returns nil if
// there is none, or if n is nil.
func (n *node) find(name string) *node {
	if n == nil {
		return nil
	}
	for _, child := range n.children {
		if child.name != name {
			continue
		}
		if child.isDynamic() {
			return cmp.Or(child.find("content"), child)
		}
		return child
	}
	return nil
}

// place returns where n stands in the user's code. It is empty if n is nil.
func (n *node) place() hcl.Range {
	if n == nil {
		return hcl.Range{}
	}
	return n.at
}

// isEditable reports whether n's children are written out, and so can be changed.
func (n *node) isEditable() bool { return n != nil && n.value == "" && !n.isDynamic() }

func (n *node) isDynamic() bool { return strings.HasPrefix(n.header, "dynamic") }

// set gives an argument a value. A new argument goes before the first block.
func (n *node) set(name, value string) {
	if old := n.find(name); old != nil {
		*old = node{name: name, at: old.at, whole: old.whole, inner: old.inner, value: value}
		return
	}
	argument := &node{name: name, value: value}
	firstBlock := slices.IndexFunc(n.children, func(child *node) bool { return child.value == "" })
	if firstBlock < 0 {
		firstBlock = len(n.children)
	}
	n.children = slices.Insert(n.children, firstBlock, argument)
}

func (n *node) remove(names ...string) {
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return slices.Contains(names, child.name) })
}

// writeAsObject makes n and the blocks in it objects, or else blocks.
func (n *node) writeAsObject(isObject bool) {
	if !n.isEditable() {
		return
	}
	n.isObject = isObject
	n.header = ""
	for _, child := range n.children {
		child.writeAsObject(isObject)
	}
}

// asNew returns n without its place in a file, so that it can be added to another block.
func (n *node) asNew() *node {
	n.whole = hcledit.Span{}
	for _, child := range n.children {
		child.asNew()
	}
	return n
}
