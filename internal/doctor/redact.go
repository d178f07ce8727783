package doctor

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	// harmlessFlag matches a word of a command that only sounds as if a secret came next.
	harmlessFlag = pattern(`(?i)([-_](dir|file|path)|^get-token|^token)$`)
	// harmlessVariable matches the variables of a login command whose values may be shown.
	harmlessVariable = pattern(`(?i)(^|_)(profile|region|dir|file|path|method|name|endpoints)$`)
	// secretInText matches a URL with a password or a query, and text such as token=abc.
	secretInText = pattern(`://[^/]*@|://.*\?|(?i)(secret|pass|token|key)[\w-]*\\?"?[=:]`)
)

// secretPlaceholder stands for a literal that may be secret.
const secretPlaceholder = `"(as it is)"`

// withoutSecrets returns an argument's source, with a placeholder for each literal that may be secret.
func withoutSecrets(name, value string) string {
	var out strings.Builder
	copied := 0
	for _, secret := range secretsIn(name, value) {
		out.WriteString(value[copied:secret.Start])
		out.WriteString(secretPlaceholder)
		copied = secret.End
	}
	return out.String() + value[copied:]
}

// secretsIn returns the parts of an argument's source that may be secret, in order and apart from each other.
func secretsIn(name, value string) []hcledit.Span {
	expr, source := parseValue(value)
	suspects := suspectParts(name, source, expr)
	slices.SortStableFunc(suspects, func(a, b hclsyntax.Expression) int { return a.Range().Start.Byte - b.Range().Start.Byte })

	var secrets []hcledit.Span
	end := 0
	for _, suspect := range suspects {
		at := hcledit.SpanOf(suspect.Range())
		// One that starts earlier lies inside the last.
		if at.Start >= end && hasLiteral(suspect) {
			end = min(at.End, len(value))
			secrets = append(secrets, hcledit.Span{Start: at.Start, End: end})
		}
	}
	return secrets
}

// suspectParts returns the parts of an argument whose name, key, flag or text suggests a secret.
func suspectParts(name string, source []byte, expr hclsyntax.Expression) []hclsyntax.Expression {
	var suspects []hclsyntax.Expression
	if tfeval.IsSecretName(name) || strings.Contains(name, "sensitive") {
		suspects = append(suspects, expr)
	}
	visit(expr, func(part hclsyntax.Node) {
		switch e := part.(type) {
		case *hclsyntax.TemplateExpr:
			if secretInText().MatchString(unquotedSource(e, source)) {
				suspects = append(suspects, e)
			}
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "sensitive" {
				suspects = append(suspects, e)
			}
		case *hclsyntax.ObjectConsExpr:
			for _, item := range e.Items {
				key := unquotedSource(item.KeyExpr, source)
				if isSecretKey(name, key) || key == "value" && namesSecret(e, source) {
					suspects = append(suspects, item.ValueExpr)
				}
			}
		case *hclsyntax.TupleConsExpr:
			for i := 1; i < len(e.Exprs); i++ {
				if isSecretFlag(unquotedSource(e.Exprs[i-1], source)) {
					suspects = append(suspects, e.Exprs[i])
				}
			}
		}
	})
	return suspects
}

// namesSecret reports whether an object is such as { name = "password", value = "abc" }.
func namesSecret(object *hclsyntax.ObjectConsExpr, source []byte) bool {
	return slices.ContainsFunc(object.Items, func(item hclsyntax.ObjectConsItem) bool {
		return unquotedSource(item.KeyExpr, source) == "name" && tfeval.IsSecretName(unquotedSource(item.ValueExpr, source))
	})
}

// isSecretKey takes any variable of a login command or a provisioner for a secret, unless it is known not to be.
func isSecretKey(argument, key string) bool {
	return tfeval.IsSecretName(key) || (argument == "env" || argument == "environment") && !harmlessVariable().MatchString(key)
}

// isSecretFlag reports whether the word after this one in a command may be a secret.
func isSecretFlag(word string) bool {
	return tfeval.IsSecretName(word) && !harmlessFlag().MatchString(word) && !strings.ContainsAny(word, "=.")
}

// hasLiteral reports whether a string in the code can become part of an expression's value.
func hasLiteral(expr hclsyntax.Expression) bool {
	// The strings in a condition, and the name of a file, do not reach the value.
	var literals, harmless []hcl.Range
	visit(expr, func(part hclsyntax.Node) {
		switch e := part.(type) {
		case *hclsyntax.LiteralValueExpr:
			if !e.Val.IsNull() && e.Val.Type() == cty.String && e.Val.AsString() != "" {
				literals = append(literals, e.Range())
			}
		case *hclsyntax.ConditionalExpr:
			harmless = append(harmless, e.Condition.Range())
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "file" {
				harmless = append(harmless, e.Range())
			}
		}
	})
	return slices.ContainsFunc(literals, func(literal hcl.Range) bool { return !slices.ContainsFunc(harmless, literal.Overlaps) })
}

// visit calls a function for an expression and for each of its parts.
func visit(expr hclsyntax.Expression, f func(hclsyntax.Node)) {
	_ = hclsyntax.VisitAll(expr, func(part hclsyntax.Node) hcl.Diagnostics {
		f(part)
		return nil
	})
}
