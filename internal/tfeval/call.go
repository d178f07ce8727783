package tfeval

import (
	"regexp"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// call evaluates a function call. A selector is tried first, since it keeps the
// origins of its arguments, and copes with those that are not known.
func (s scope) call(e *hclsyntax.FunctionCallExpr) Value {
	args := s.tuple(e.Args).Items()
	if e.ExpandFinal {
		last := args[len(args)-1]
		if !last.isSequence() {
			return undecided(last)
		}
		args = append(args[:len(args)-1], last.Items()...)
	}
	name := strings.TrimPrefix(e.Name, "core::")
	if name == "try" || name == "can" {
		s.failBrokenCollections(e.Args, args)
	}
	return s.callByName(name, args...)
}

func (s scope) callByName(name string, args ...Value) Value {
	if s.dialect != nil {
		if result, isOwn := s.dialect.Call(name, args); isOwn {
			return result
		}
	}
	if name == "templatefile" && len(args) == 2 {
		return s.templateFile(args[0], args[1])
	}
	if result, applies := s.root().callSelector(name, args); applies {
		return result
	}
	return s.root().callFunction(name, args)
}

// templateFile is templatefile(), in which only the given variables and the functions are in scope.
func (s scope) templateFile(path, variables Value) Value {
	text := s.callByName("file", path)
	if !text.IsKnown() {
		return text
	}
	template, isValid := tfconfig.ParseTemplate(text.Text())
	if !isValid {
		return unknownValue("templatefile()", "fails here")
	}
	s.root().steps += len(text.Text()) / 100
	inner := Dialect{
		Name: variables.attribute,
		Call: func(name string, args []Value) (Value, bool) { return s.callByName(name, args...), true },
	}
	result := scope{module: s.module, dialect: &inner}.eval(template)
	// The template's own text is as secret as any file's, until it is decoded into named parts.
	result.isFileText = !result.Sensitive
	result.Sensitive = true
	return result
}

// failBrokenCollections replaces each argument that is a collection written out
// in the call, and that has a part which fails. Terraform fails such a
// collection as a whole, where lazy evaluation would not notice.
func (s scope) failBrokenCollections(exprs []hclsyntax.Expression, args []Value) {
	for i := range min(len(exprs), len(args)) {
		isWrittenOut := len(tfconfig.Items(exprs[i])) > 0 || len(tfconfig.Pairs(exprs[i])) > 0
		if isWrittenOut && s.root().toCty(args[i]).kind == failed {
			args[i] = failure()
		}
	}
}

func (r *Root) callSelector(name string, args []Value) (Value, bool) {
	selectFrom := selectors()[name]
	if selectFrom == nil || len(args) == 0 {
		return Value{}, false
	}
	result, applies := selectFrom(args)
	if !applies {
		return Value{}, false
	}
	r.steps += len(result.items) + len(result.fields)
	return result, !r.Exhausted()
}

// callFunction calls a function that needs all of its arguments. If it fails,
// that may be our doing, so the result is unknown and try() does not pass over it.
func (r *Root) callFunction(name string, args []Value) Value {
	if name == "jsondecode" && len(args) == 1 && r.isPassedAsJSON(args[0]) {
		return args[0]
	}
	tooCostly := isTooCostly(name, args)
	decodesFile := (name == "jsondecode" || name == "yamldecode") && len(args) == 1 && args[0].isFileText
	for i, arg := range args {
		args[i] = r.toCty(arg)
	}
	all := combine(args...)
	all.Trace = all.via(name)
	if !all.IsKnown() {
		return all
	}
	all.Sensitive = all.Sensitive || name == "file"

	notEvaluated := unknownValue(name+"()", "is not evaluated").with(all.Trace)
	f, exists := r.function(name)
	if !exists || tooCostly {
		return notEvaluated
	}
	converted := make([]cty.Value, len(args))
	for i, arg := range args {
		r.steps += len(arg.Text()) / 100
		parameter := parameterOf(f, i)
		if parameter == nil || r.Exhausted() {
			return notEvaluated
		}
		if arg.scalar.IsNull() && !parameter.AllowNull {
			return failure()
		}
		value, err := convert.Convert(arg.scalar, parameter.Type)
		if err != nil {
			return notEvaluated
		}
		converted[i] = value
	}

	returned, err := f.Call(converted)
	if err != nil && name == "regex" {
		return Failure("regex()", "does not match")
	}
	if err != nil && name == "base64decode" && strings.Contains(args[0].Text(), "-----BEGIN ") {
		return Failure("base64decode()", givenPEM).with(all.Trace)
	}
	if err != nil {
		return unknownValue(name+"()", "fails here").with(all.Trace)
	}
	result := fromCty(returned)
	if len(result.Text()) > maxText {
		return notEvaluated
	}
	result.isFileText = name == "file"
	// A file of settings is no secret as a whole, though its parts may be.
	if decodesFile && result.kind != scalar {
		all.Sensitive = false
		result = withSecretsMarked(result)
	}
	return result.with(all.Trace)
}

// parameterOf returns the parameter that takes an argument, or nil if there are too many.
func parameterOf(f function.Function, i int) *function.Parameter {
	if i < len(f.Params()) {
		return &f.Params()[i]
	}
	return f.VarParam()
}

// hugeWidth finds a format, such as %9999s, whose padding could fill the memory.
var hugeWidth = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*\d{4}`) })

// isTooCostly reports whether a call's result could be huge, as that of join is
// with a long separator and many items.
func isTooCostly(name string, args []Value) bool {
	text := 0
	items := 1
	for _, arg := range args {
		text += len(arg.Text())
		items += len(arg.items)
	}
	if text*items > 16*maxText {
		return true
	}
	switch {
	case len(args) == 0:
		return false
	case name == "indent":
		spaces, _ := args[0].asInt()
		return spaces < 0 || spaces > 100
	case name == "jsondecode" || name == "yamldecode":
		return tfconfig.HasTooManyTokens([]byte(args[0].Text()))
	default:
		return strings.HasPrefix(name, "format") && hugeWidth().MatchString(args[0].Text())
	}
}
