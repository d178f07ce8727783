package doctor

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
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
	expr, _ := hclsyntax.ParseExpression(append(slices.Clip(source), '\n'), "", hcl.InitialPos)
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok && (name == kubernetes || name == exec) {
		c.isObject = true
		for _, item := range object.Items {
			where := at
			where.Start.Line += item.KeyExpr.Range().Start.Line - 1
			c.body = append(c.body, copyArgument(strings.Trim(string(item.KeyExpr.Range().SliceBytes(source)), `"`), item.ValueExpr.Range().SliceBytes(source), where))
		}
		return c
	}
	c.value = withoutSecrets(name, source)
	return c
}

// withoutSecrets replaces the literal strings that may be secret: those after a
// name that says so, and those with a password or a query in them.
func withoutSecrets(name string, source []byte) string {
	suspect := regexp.MustCompile(`(?i)secret|pass|(^|[-_])token|_key$|_key_id$|credential|client_cert`)
	inURL := regexp.MustCompile(`://[^/]*@|://.*\?|(?i)(secret|pass\w*|token)=`)
	tokens, _ := hclsyntax.LexExpression(source, "", hcl.InitialPos)
	var out strings.Builder
	copied, previous := 0, ""
	for i, t := range tokens {
		if t.Type != hclsyntax.TokenQuotedLit && t.Type != hclsyntax.TokenStringLit && t.Type != hclsyntax.TokenIdent && t.Type != hclsyntax.TokenComment {
			continue
		}
		isKey := i > 1 && tokens[i-2].Type == hclsyntax.TokenOBrack && suspect.MatchString(name) || strings.HasPrefix(string(t.Bytes), "-")
		if t.Type == hclsyntax.TokenComment {
			out.Write(source[copied:t.Range.Start.Byte])
			out.WriteString(strings.Repeat("\n", strings.Count(string(t.Bytes), "\n")))
			copied = t.Range.End.Byte
			continue
		}
		if t.Type != hclsyntax.TokenIdent && (inURL.Match(t.Bytes) || suspect.MatchString(name) && (!isKey || len(t.Bytes) > 30) || !isKey && previous != "get-token" && suspect.MatchString(previous)) {
			out.Write(source[copied:t.Range.Start.Byte])
			out.WriteString("(as it is)" + strings.Repeat("\n", strings.Count(string(t.Bytes), "\n")))
			copied = t.Range.End.Byte
		}
		previous = string(t.Bytes)
	}
	return out.String() + string(source[min(copied, len(source)):])
}

func (c *code) find(name string) *code {
	if c != nil {
		if i := slices.IndexFunc(c.body, func(part *code) bool { return part.name == name }); i >= 0 {
			return c.body[i]
		}
	}
	return nil
}

// isPlain reports whether c's parts are written out, and so can be changed.
func (c *code) isPlain() bool {
	return c != nil && c.value == "" && !strings.HasPrefix(c.head, "dynamic")
}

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
