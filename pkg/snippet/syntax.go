package snippet

import (
	"bytes"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// expr is HCL source. Text from outside becomes one only through [quote].
type expr string

func quote(text string) expr { return expr(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

func call(function string, args ...expr) expr { return expr(function) + "(" + join(args, ", ") + ")" }

// list puts a long list on several lines, with each flag beside its value.
func list(items []expr) expr {
	const width = 80
	if line := join(items, ", "); len(line) <= width {
		return "[" + line + "]"
	}
	var lines []expr
	for i, item := range items {
		isFlag := func(e expr) bool { return strings.HasPrefix(string(e), `"-`) }
		if i == 0 || isFlag(item) || i > 1 && isFlag(items[i-2]) && !isFlag(items[i-1]) {
			lines = append(lines, item)
		} else {
			lines[len(lines)-1] += ", " + item
		}
	}
	return "[\n" + join(lines, ",\n") + ",\n]"
}

func join(items []expr, separator string) expr {
	return expr(strings.Join(plain.Strings(items), separator))
}

// item is an argument, or else a block with a body; or with no name, only a comment.
type item struct {
	name   string
	labels []string
	value  expr
	body   []item
	// isObject writes the body as an object that is assigned to the name.
	isObject bool
	comment  []string
}

func argument(name string, value expr) item { return item{name: name, value: value} }

func block(name string, labels []string, body ...item) item {
	return item{name: name, labels: labels, body: body}
}

// asObject returns a block, and the blocks in it, in the syntax of objects.
func (i item) asObject() item {
	if i.value != "" {
		return i
	}
	i.isObject = true
	i.body = slices.Clone(i.body)
	for n := range i.body {
		i.body[n] = i.body[n].asObject()
	}
	return i
}

func (i item) commented(lines ...string) item {
	i.comment = slices.Concat(lines, i.comment)
	return i
}

func (i item) writeTo(body *hclwrite.Body) {
	for _, line := range i.comment {
		body.AppendUnstructuredTokens(raw(expr(strings.TrimRight("# "+plain.Text(line), " ") + "\n")))
	}
	switch {
	case i.name == "":
	case i.value != "":
		body.SetAttributeRaw(i.name, raw(i.value))
	case i.isObject:
		inner := hclwrite.NewEmptyFile()
		writeItems(inner.Body(), i.body)
		body.SetAttributeRaw(i.name, raw("{\n"+expr(inner.Bytes())+"}"))
	case len(i.body) == 0:
		empty := hclwrite.NewBlock(i.name, i.labels).BuildTokens(nil).Bytes()
		body.AppendUnstructuredTokens(raw(expr(bytes.Replace(empty, []byte("{\n"), []byte("{"), 1))))
	default:
		writeItems(body.AppendNewBlock(i.name, i.labels).Body(), i.body)
	}
}

// writeItems sets blocks off by blank lines.
func writeItems(body *hclwrite.Body, items []item) {
	for n, i := range items {
		if n > 0 && (i.value == "" || items[n-1].value == "" || items[n-1].name == "alias" || len(i.comment) > 0) {
			body.AppendNewline()
		}
		i.writeTo(body)
	}
}

// raw wraps source as a token. The whole is scanned again when it is formatted.
func raw(source expr) hclwrite.Tokens {
	return hclwrite.Tokens{{Type: hclsyntax.TokenIdent, Bytes: []byte(source)}}
}

// document is the top level of a file.
type document struct{ items []item }

func (d *document) add(items ...item) { d.items = append(d.items, items...) }

func (d *document) bytes() []byte {
	file := hclwrite.NewEmptyFile()
	writeItems(file.Body(), d.items)
	return hclwrite.Format(file.Bytes())
}
