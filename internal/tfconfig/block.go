package tfconfig

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// Block is one of any type. JSON is put into native syntax, except that it
// cannot tell a nested block from an argument, and so has only arguments.
type Block struct {
	Type   string
	Labels []string
	// At is its header, and Braces is its body. That has the braces unless the block is on one line, and is empty in JSON.
	At, Braces hcl.Range
	Arguments  map[string]Argument
	Blocks     []*Block

	// fault is that of a template in JSON, which parsing the file does not show.
	fault error
}

// Argument is a block's. Source is its expression in native syntax.
type Argument struct {
	Expr   hclsyntax.Expression
	At     hcl.Range
	Source []byte
}

// Has reports whether b, which may be nil, has an argument or a nested block of a name.
func (b *Block) Has(name string) bool {
	return b != nil && (b.Arguments[name].Expr != nil || len(b.Nested(name)) > 0)
}

// Name is the type of a nested block, or of those that a dynamic one makes.
func (b *Block) Name() string {
	if b.Type == "dynamic" && len(b.Labels) == 1 {
		return b.Labels[0]
	}
	return b.Type
}

// Nested returns the blocks of one name.
func (b *Block) Nested(name string) []*Block {
	return slices.DeleteFunc(slices.Clone(b.Blocks), func(nested *Block) bool { return nested.Name() != name })
}

// Literal returns an argument if it is a string that needs no evaluation.
func (b *Block) Literal(name string) string {
	if expr := b.Arguments[name].Expr; expr != nil {
		return LiteralString(expr)
	}
	return ""
}

// override applies a block from an override file.
func (b *Block) override(with *Block) {
	maps.Copy(b.Arguments, with.Arguments)
	b.Blocks = append(slices.DeleteFunc(b.Blocks, func(nested *Block) bool { return with.Has(nested.Name()) }), with.Blocks...)
}

// ParseAsBlock reads a whole file as the body of one block. With an error, which
// is a [SyntaxError], it still returns whatever can be parsed.
func ParseAsBlock(reader files.Reader, path string) (*Block, error) {
	text, readErr := readCode(reader, path)
	body, parseErr := parse(text, path)
	whole := newBlock(&hcl.Block{Body: body, DefRange: hcl.Range{Filename: path, Start: hcl.InitialPos}}, text)
	return whole, cmp.Or(readErr, parseErr, whole.fault)
}

// ParseTemplate reads the text of a template file.
func ParseTemplate(text string) (hclsyntax.Expression, bool) {
	if isTooDeep([]byte(text)) || HasTooManyTokens([]byte(text)) {
		return nil, false
	}
	expr, diagnostics := hclsyntax.ParseTemplate([]byte(text), "", hcl.InitialPos)
	return expr, !diagnostics.HasErrors()
}

func newBlock(from *hcl.Block, text []byte) *Block {
	b := &Block{Type: from.Type, Labels: from.Labels, At: from.DefRange, Arguments: map[string]Argument{}}
	attributes, _ := from.Body.JustAttributes() // it complains of nested blocks, and returns the rest
	for name, attribute := range attributes {
		argument := Argument{At: attribute.Range, Source: attribute.Expr.Range().SliceBytes(text)}
		native, isNative := attribute.Expr.(hclsyntax.Expression)
		argument.Expr = native
		if !isNative {
			argument.Source = []byte(translate(attribute.Expr, text))
			var diagnostics hcl.Diagnostics
			argument.Expr, diagnostics = hclsyntax.ParseExpression(argument.Source, attribute.Range.Filename, attribute.Range.Start)
			b.fault = cmp.Or(b.fault, firstError(diagnostics, attribute.Range.Filename))
		}
		b.Arguments[name] = argument
	}
	if body, ok := from.Body.(*hclsyntax.Body); ok {
		b.Braces = body.SrcRange
		for _, nested := range body.Blocks {
			b.Blocks = append(b.Blocks, newBlock(nested.AsHCLBlock(), text))
		}
	}
	return b
}

// check refuses, as Terraform does, what would spoil an address or a fix: a name
// that cannot be written without quotes, and a broken template in a block that
// fixes copy from. In other blocks a string of JSON may be plain text.
func (b *Block) check() error {
	if b.fault != nil && (b.Type == "provider" || b.Type == "data") {
		return b.fault
	}
	names := b.Labels
	if b.Type == "provider" {
		names = slices.Collect(maps.Keys(b.Arguments)) // JSON can have any
		if alias := b.Literal("alias"); alias != "" {
			names = append(names, alias)
		}
	}
	if slices.ContainsFunc(names, func(name string) bool { return !hclsyntax.ValidIdentifier(name) }) {
		return SyntaxError{b.At.Filename, "a name in this " + b.Type + " block is not letters, digits, _ and -, starting with a letter or _", b.At.Start.Line}
	}
	return nil
}

// translate writes an expression of JSON in native syntax.
func translate(expr hcl.Expression, text []byte) string {
	var parts []string
	if pairs, diagnostics := hcl.ExprMap(expr); !diagnostics.HasErrors() {
		for _, pair := range pairs {
			if LiteralString(pair.Key) != "//" { // JSON's way to write a comment
				parts = append(parts, translate(pair.Key, text)+" = "+translate(pair.Value, text))
			}
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	}
	if items, diagnostics := hcl.ExprList(expr); !diagnostics.HasErrors() {
		for _, item := range items {
			parts = append(parts, translate(item, text))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	}
	template := []byte(LiteralString(expr))
	if len(template) == 0 || isTooDeep(template) {
		return string(expr.Range().SliceBytes(text))
	}
	// Only what is outside the interpolations has to be escaped.
	tokens, _ := hclsyntax.LexTemplate(template, "", hcl.InitialPos)
	done := 0
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenStringLit {
			escaped := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`).Replace(string(token.Bytes))
			parts = append(parts, string(template[done:token.Range.Start.Byte]), escaped)
			done = token.Range.End.Byte
		}
	}
	return `"` + strings.Join(parts, "") + string(template[done:]) + `"`
}

// Bare returns an expression that is not evaluated, such as a type or a
// reference to a provider. JSON and old code have those in quotes.
func Bare(expr hclsyntax.Expression) hclsyntax.Expression {
	if template, ok := expr.(*hclsyntax.TemplateExpr); ok && template.IsStringLiteral() {
		if parsed, diagnostics := hclsyntax.ParseExpression([]byte(LiteralString(expr)), "", hcl.InitialPos); !diagnostics.HasErrors() {
			return parsed
		}
	}
	return expr
}

// Words returns the names that a reference starts with: [a b] for a.b[0].c.
func Words(expr hclsyntax.Expression) []string {
	switch e := Bare(expr).(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		return Words(e.Wrapped)
	case *hclsyntax.IndexExpr:
		return Words(e.Collection)
	case *hclsyntax.ScopeTraversalExpr:
		return Names(e.Traversal)
	default:
		return nil
	}
}

// Names returns the names that a traversal starts with.
func Names(t hcl.Traversal) []string {
	names := []string{t.RootName()}
	for _, step := range t[1:] {
		attribute, ok := step.(hcl.TraverseAttr)
		if !ok {
			break
		}
		names = append(names, attribute.Name)
	}
	return names
}

// Items returns those of an expression that is written as a list.
func Items(expr hclsyntax.Expression) []hclsyntax.Expression {
	if tuple, ok := expr.(*hclsyntax.TupleConsExpr); ok {
		return tuple.Exprs
	}
	return nil
}

// Pairs returns those of an expression that is written as an object.
func Pairs(expr hclsyntax.Expression) []hclsyntax.ObjectConsItem {
	if object, ok := expr.(*hclsyntax.ObjectConsExpr); ok {
		return object.Items
	}
	return nil
}
