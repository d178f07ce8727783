package doctor

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

var (
	secretName   = pattern(`(?i)secret|pass|token|key|credential|client_cert|_raw$|^kube_?config$`)
	harmlessName = pattern(`(?i)([-_](dir|file|path)|^get-token|^token)$`)
	plainEnv     = pattern(`(?i)(^|_)(profile|region|dir|file|path|method|name|endpoints)$`)
	secretText   = pattern(`://[^/]*@|://.*\?|(?i)(secret|pass|token|key)[\w-]*\\?"?[=:]`)
)

const hidden = "(sensitive)"

// isSecret reports whether a value is marked so, comes from an attribute that holds one, or is a whole file.
func isSecret(v tfeval.Value) bool {
	const longest = 300
	return v.Sensitive || len(v.Text()) > longest || strings.ContainsAny(v.Text(), "\n{") || slices.ContainsFunc(v.Origins, func(o tfeval.Origin) bool {
		name := o.Path[strings.LastIndex(o.Path, ".")+1:]
		return secretName().MatchString(name) && !strings.HasSuffix(name, "path")
	})
}

// shown returns a value for a message.
func shown(v tfeval.Value) string {
	switch {
	case !v.IsKnown():
		return v.Gap.Reference
	case isSecret(v):
		return hidden
	default:
		return v.Text()
	}
}

// withoutSecrets returns an argument's source, less the literals that may be secret.
func withoutSecrets(name string, source []byte, expr hclsyntax.Expression) string {
	var secrets []hcl.Range
	suspect := func(is bool, e hclsyntax.Expression) {
		if is && hasLiteral(e) {
			secrets = append(secrets, e.Range())
		}
	}
	text := func(e hclsyntax.Expression) string { return strings.Trim(string(e.Range().SliceBytes(source)), `"`) }
	suspect(secretName().MatchString(name), expr)
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.TemplateExpr:
			suspect(secretText().MatchString(text(e)), e)
		case *hclsyntax.ObjectConsExpr:
			for _, item := range e.Items {
				suspect(secretName().MatchString(text(item.KeyExpr)) || name == "env" && !plainEnv().MatchString(text(item.KeyExpr)), item.ValueExpr)
			}
		case *hclsyntax.TupleConsExpr:
			for i := 1; i < len(e.Exprs); i++ {
				flag := text(e.Exprs[i-1])
				suspect(secretName().MatchString(flag) && !harmlessName().MatchString(flag) && !strings.ContainsAny(flag, "=."), e.Exprs[i])
			}
		}
		return nil
	})

	slices.SortStableFunc(secrets, func(a, b hcl.Range) int { return a.Start.Byte - b.Start.Byte })
	var out strings.Builder
	done := 0
	for _, at := range secrets {
		if at.Start.Byte >= done {
			out.WriteString(string(source[done:at.Start.Byte]) + `"(as it is)"`)
			done = min(at.End.Byte, len(source))
		}
	}
	return out.String() + string(source[done:])
}

// hasLiteral reports whether a string in the code can become part of an expression's value.
func hasLiteral(expr hclsyntax.Expression) bool {
	var literals, inert []hcl.Range
	_ = hclsyntax.VisitAll(expr, func(node hclsyntax.Node) hcl.Diagnostics {
		switch e := node.(type) {
		case *hclsyntax.LiteralValueExpr:
			if !e.Val.IsNull() && e.Val.Type().FriendlyName() == "string" && e.Val.AsString() != "" {
				literals = append(literals, e.Range())
			}
		case *hclsyntax.ConditionalExpr:
			inert = append(inert, e.Condition.Range())
		case *hclsyntax.FunctionCallExpr:
			if e.Name == "file" {
				inert = append(inert, e.Range())
			}
		}
		return nil
	})
	return slices.ContainsFunc(literals, func(at hcl.Range) bool { return !slices.ContainsFunc(inert, at.Overlaps) })
}
