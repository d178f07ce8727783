// Package naming holds the rules for the names that users choose: of contexts and of namespaces.
package naming

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/template"
	"text/template/parse"
	"unicode"
	"unicode/utf8"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Fields are what a name's template can use.
type Fields struct {
	Name, Platform, Region, Account, Group, Dir, Parent, Workspace, Env string
}

// FieldList lists them, for help and errors.
const FieldList = ".Name .Platform .Region .Account .Group .Dir .Parent .Workspace .Env"

// longest bounds a name, in bytes.
const longest = 253

// Check reads a Go template, and tries it out.
func Check(text string) error {
	const long = "0123456789012345678901234567890123456789" // so that slice has something to cut
	_, err := execute(text, Fields{long, long, long, long, long, long, long, long, long})
	if err == nil && strings.Contains(text, "{") && !strings.Contains(text, "{{") {
		err = problem.New("%q has no field in double braces", text)
	}
	if err != nil {
		return problem.New("%w", err).Try("write it like '{{.Account}}-{{.Name}}'; the fields are " + FieldList)
	}
	return nil
}

// Render names a context. No template gives the cluster's name. A name that
// might not stay a string in the kubeconfig gets the platform after it.
func Render(text string, f Fields) (string, error) {
	name, err := fillIn(text, f)
	if err != nil || plain.SurvivesRewrite(name) {
		return name, err
	}
	return name + "-" + cmp.Or(f.Platform, "cluster"), nil
}

// Fill fills in another template than a name's, within the same limits. It is an error to use a field that is not there.
func Fill(text string, fields map[string]string) (string, error) { return execute(text, fields) }

func fillIn(text string, f Fields) (string, error) {
	if text == "" {
		return f.Name, nil
	}
	name, err := execute(text, f)
	// An empty field leaves its separator behind.
	name = strings.Trim(plain.Text(name), "-_./ ")
	switch {
	case err != nil:
		return "", problem.New("--name fails for it: %w", err).Try("use fields that this cluster has")
	case name == "":
		return "", problem.New("--name gives it an empty name").Try("use fields that this cluster has")
	case len(name) > longest:
		return "", problem.New("--name gives it a name of more than %d bytes", longest).Try("use fewer fields")
	default:
		return name, nil
	}
}

func execute[Data Fields | map[string]string](text string, f Data) (string, error) {
	// Each of these can multiply what it is given.
	functions := template.FuncMap{"lower": strings.ToLower, "printf": func(format string, args ...any) (string, error) {
		return short(fmt.Sprintf(format, args...))
	}}
	for name, f := range map[string]func(...any) string{
		"print": fmt.Sprint, "println": fmt.Sprintln, "html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	} {
		functions[name] = func(args ...any) (string, error) { return short(f(args...)) }
	}
	parsed, err := template.New("name").Funcs(functions).Option("missingkey=error").Parse(text)
	if err != nil {
		return "", err
	}
	// A checkout may supply the template, and must not make it run for ever.
	if parsed.Tree != nil && repeats(parsed.Root) || len(text) > 4*longest {
		return "", problem.New("a name's template is short, and has no range, template or variable")
	}
	var out strings.Builder
	err = parsed.Execute(&out, f)
	return out.String(), err
}

func short(text string) (string, error) {
	if len(text) > 4*longest {
		return "", errors.New("it is too long")
	}
	return text, nil
}

func repeats(node parse.Node) bool {
	branch := func(b parse.BranchNode) bool { return len(b.Pipe.Decl) > 0 || repeats(b.List) || repeats(b.ElseList) }
	switch n := node.(type) {
	case *parse.ListNode:
		return n != nil && slices.ContainsFunc(n.Nodes, repeats)
	case *parse.ActionNode:
		return len(n.Pipe.Decl) > 0
	case *parse.IfNode:
		return branch(n.BranchNode)
	case *parse.WithNode:
		return branch(n.BranchNode)
	case *parse.RangeNode, *parse.TemplateNode:
		return true
	default:
		return false
	}
}

// Word makes text from a state fit to be typed as part of a name, and unlike
// a flag or a path.
func Word(text string) string {
	const maxRunes = 120
	parts := strings.FieldsFunc(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.:/@", r)
	})
	runes := []rune(strings.TrimLeft(strings.Join(parts, "-"), "-./"))
	return string(runes[:min(len(runes), maxRunes)])
}

// CheckContext refuses a name that could not be typed as a context's, or might not last in a kubeconfig.
func CheckContext(name string) error {
	var fault string
	switch {
	case name == "":
		fault = "it is empty"
	case len(name) > longest:
		fault = fmt.Sprintf("it has more than %d bytes", longest)
	case !utf8.ValidString(name) || plain.Text(name) != name || strings.TrimSpace(name) != name:
		fault = "it has a control character, or a space at one end"
	case strings.ContainsAny(name[:1], "-./"):
		fault = "it starts like a flag or a path"
	case strings.ContainsAny(name, "*?"):
		fault = "it would be taken for a glob"
	case !plain.SurvivesRewrite(name):
		fault = "it would turn into a number or a boolean when aws, az or gcloud rewrites the kubeconfig"
	default:
		return nil
	}
	return problem.New("%.80q cannot be a context's name: %s", name, fault).Try("choose a name such as prod-eu")
}

// CheckNamespace refuses what Kubernetes would.
func CheckNamespace(name string) error {
	const longest = 63
	if name == "" || len(name) > longest || strings.Trim(name, "-") != name || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return problem.New("%q is not a namespace's name", name).Try("use up to 63 lower-case letters, digits and inner hyphens")
	}
	return nil
}
