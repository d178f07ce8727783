package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// code is a block or an argument of the user's, to be changed and printed as a fix.
type code struct {
	name string
	// head is what a block starts with. value is the source of an argument, unless it is an object with a body.
	head, value string
	isObject    bool
	body        []*code
	at          hcl.Range
}

func quote(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

func copyBlock(b *tfconfig.Block) *code {
	c := &code{name: b.Name(), head: b.Type, at: b.At}
	for _, label := range b.Labels {
		c.head += " " + quote(label)
	}
	for _, name := range slices.Sorted(maps.Keys(b.Arguments)) {
		argument := b.Arguments[name]
		c.body = append(c.body, copyArgument(name, argument.Source, argument.At))
	}
	for _, nested := range b.Blocks {
		c.body = append(c.body, copyBlock(nested))
	}
	slices.SortStableFunc(c.body, func(x, y *code) int { return x.at.Start.Byte - y.at.Start.Byte })
	return c
}

// copyArgument opens the objects that stand for blocks, in helm 3 and in JSON.
func copyArgument(name string, source []byte, at hcl.Range) *code {
	c := &code{name: name, at: at}
	source = append(slices.Clip(source), '\n') // which a heredoc needs
	expr, _ := hclsyntax.ParseExpression(source, "", hcl.InitialPos)
	key := func(item hclsyntax.ObjectConsItem) string {
		return strings.Trim(string(item.KeyExpr.Range().SliceBytes(source)), `"`)
	}
	// A key that is no plain name could not be an argument's.
	isOdd := func(item hclsyntax.ObjectConsItem) bool { return !hclsyntax.ValidIdentifier(key(item)) }
	block := expr
	if items := tfconfig.Items(expr); len(items) == 1 { // as JSON may have it
		block = items[0]
	}
	if object, ok := block.(*hclsyntax.ObjectConsExpr); ok && (name == kubernetes || name == exec) && !slices.ContainsFunc(object.Items, isOdd) {
		c.isObject = true
		for _, item := range object.Items {
			where := at
			where.Start.Line += item.KeyExpr.Range().Start.Line - 1
			c.body = append(c.body, copyArgument(key(item), item.ValueExpr.Range().SliceBytes(source), where))
		}
		return c
	}
	c.value = strings.TrimSpace(withoutSecrets(name, source, expr))
	return c
}

// find returns a part or, of a dynamic block, its content.
func (c *code) find(name string) *code {
	if c != nil {
		if i := slices.IndexFunc(c.body, func(part *code) bool { return part.name == name }); i >= 0 {
			if content := c.body[i].find("content"); content != nil && c.body[i].isDynamic() {
				return content
			}
			return c.body[i]
		}
	}
	return nil
}

// isPlain reports whether c's parts are written out, and so can be changed.
func (c *code) isPlain() bool {
	return c != nil && c.value == "" && !c.isDynamic()
}

func (c *code) isDynamic() bool { return strings.HasPrefix(c.head, "dynamic") }

func (c *code) set(name, value string) {
	if old := c.find(name); old != nil {
		*old = code{name: name, value: value}
		return
	}
	// Arguments go before blocks.
	i := slices.IndexFunc(c.body, func(part *code) bool { return part.value == "" })
	if i < 0 {
		i = len(c.body)
	}
	c.body = slices.Insert(c.body, i, &code{name: name, value: value})
}

func (c *code) remove(names ...string) {
	c.body = slices.DeleteFunc(c.body, func(part *code) bool { return slices.Contains(names, part.name) })
}

// restyle writes c and the blocks in it as objects, or as blocks.
func (c *code) restyle(asObject bool) {
	if c.isPlain() {
		c.isObject, c.head = asObject, ""
		for _, part := range c.body {
			part.restyle(asObject)
		}
	}
}

func (c *code) write(out *strings.Builder) {
	switch {
	case c.value != "":
		fmt.Fprintf(out, "%s = %s\n", c.name, c.value)
		return
	case c.isObject:
		out.WriteString(c.name + " = {\n")
	default:
		out.WriteString(cmp.Or(c.head, c.name) + " {\n")
	}
	for _, part := range c.body {
		part.write(out)
	}
	out.WriteString("}\n")
}

func (c *code) String() string {
	var out strings.Builder
	c.write(&out)
	return string(hclwrite.Format([]byte(strings.ReplaceAll(out.String(), "\r", ""))))
}
