package tfeval

import (
	"encoding/base64"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// pure has the functions that are Terraform's under the same name, or are made to match it here.
var pure = sync.OnceValue(func() map[string]function.Function {
	return map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "chomp": stdlib.ChompFunc, "compact": stdlib.CompactFunc, "contains": stdlib.ContainsFunc,
		"distinct": stdlib.DistinctFunc, "floor": stdlib.FloorFunc, "format": stdlib.FormatFunc, "formatlist": stdlib.FormatListFunc,
		"join": stdlib.JoinFunc, "jsondecode": stdlib.JSONDecodeFunc, "jsonencode": stdlib.JSONEncodeFunc, "length": stdlib.StrlenFunc,
		"lower": stdlib.LowerFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc, "range": stdlib.RangeFunc, "regex": stdlib.RegexFunc,
		"regexall": stdlib.RegexAllFunc, "reverse": stdlib.ReverseListFunc, "slice": stdlib.SliceFunc, "sort": stdlib.SortFunc,
		"split": stdlib.SplitFunc, "substr": stdlib.SubstrFunc, "title": stdlib.TitleFunc, "trim": stdlib.TrimFunc,
		"trimprefix": stdlib.TrimPrefixFunc, "trimspace": stdlib.TrimSpaceFunc, "trimsuffix": stdlib.TrimSuffixFunc, "upper": stdlib.UpperFunc,
		"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number), "tostring": stdlib.MakeToFunc(cty.String),
		"yamldecode": yaml.YAMLDecodeFunc, "zipmap": stdlib.ZipmapFunc,

		"base64encode": onStrings(1, func(s []string) (cty.Value, error) {
			return cty.StringVal(base64.StdEncoding.EncodeToString([]byte(s[0]))), nil
		}),
		"base64decode": onStrings(1, base64Decode),
		"basename":     onStrings(1, func(s []string) (cty.Value, error) { return cty.StringVal(filepath.Base(s[0])), nil }),
		"dirname":      onStrings(1, func(s []string) (cty.Value, error) { return cty.StringVal(filepath.Dir(s[0])), nil }),
		"pathexpand":   onStrings(1, func(s []string) (cty.Value, error) { return cty.StringVal(ExpandHome(s[0])), nil }),
		"startswith":   onStrings(2, func(s []string) (cty.Value, error) { return cty.BoolVal(strings.HasPrefix(s[0], s[1])), nil }),
		"endswith":     onStrings(2, func(s []string) (cty.Value, error) { return cty.BoolVal(strings.HasSuffix(s[0], s[1])), nil }),
		"strcontains":  onStrings(2, func(s []string) (cty.Value, error) { return cty.BoolVal(strings.Contains(s[0], s[1])), nil }),
		"replace":      onStrings(3, replace),
	}
})

func onStrings(n int, f func([]string) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{{Type: cty.String}}, n), Type: function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			texts := make([]string, n)
			for i, arg := range args {
				texts[i] = arg.AsString()
			}
			return f(texts)
		},
	})
}

func base64Decode(s []string) (cty.Value, error) {
	data, err := base64.StdEncoding.DecodeString(s[0])
	if err != nil || !utf8.Valid(data) {
		return cty.NilVal, errors.New("not text in base64")
	}
	return cty.StringVal(string(data)), nil
}

// replace takes what is between slashes for a regular expression.
func replace(s []string) (cty.Value, error) {
	if len(s[0])*len(s[2]) > 16*maxText {
		return cty.NilVal, errors.New("too long")
	}
	if len(s[1]) < 2 || s[1][0] != '/' || !strings.HasSuffix(s[1], "/") {
		return cty.StringVal(strings.ReplaceAll(s[0], s[1], s[2])), nil
	}
	pattern, err := regexp.Compile(s[1][1 : len(s[1])-1])
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(pattern.ReplaceAllString(s[0], s[2])), nil
}

// ExpandHome replaces a leading ~, as Terraform and the providers do.
func ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(path+"/", "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}

// Path returns the file that a name in the code means.
func (r *Root) Path(name string) string {
	if name = ExpandHome(name); filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(files.RealPath(r.Code.Dir), name)
}

func (r *Root) function(name string) (function.Function, bool) {
	switch name {
	case "abspath":
		return onStrings(1, func(s []string) (cty.Value, error) { return cty.StringVal(filepath.ToSlash(r.Path(s[0]))), nil }), true
	case "file":
		return onStrings(1, func(s []string) (cty.Value, error) {
			// What a checkout reads may end up in a report, so it may read only itself.
			if !(files.Disk{}).InCheckout(r.Code.Dir, r.Path(s[0])) {
				return cty.UnknownVal(cty.String), nil
			}
			text, err := files.ReadText(r.Path(s[0]))
			return cty.StringVal(string(text)), err
		}), true
	default:
		f, ok := pure()[name]
		return f, ok
	}
}

// hugeWidth finds a format that would fill the memory.
var hugeWidth = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*\d{4}`) })

// apply calls a function that needs all of its arguments. If it fails, that may
// be our doing, so the result is unknown.
func (r *Root) apply(name string, args []Value) Value {
	text, items := 0, 1
	for i, arg := range args {
		text, items, args[i] = text+len(arg.Text()), items+len(arg.items), r.force(arg)
	}
	all, known := merged(args...)
	if all.Trace = all.via(name); !known {
		return all
	}
	all.Sensitive = all.Sensitive || name == "file"
	unknown := blocked(name+"()", "is not evaluated").with(all.Trace)
	f, ok := r.function(name)
	if !ok || text*items > 16*maxText || strings.HasPrefix(name, "format") && len(args) > 0 && hugeWidth().MatchString(args[0].Text()) {
		return unknown
	}
	converted := make([]cty.Value, len(args))
	for i, arg := range args {
		parameter := f.VarParam()
		if i < len(f.Params()) {
			parameter = &f.Params()[i]
		}
		if r.steps += len(arg.Text()) / 100; parameter == nil || r.Exhausted() {
			return unknown
		}
		if arg.scalar.IsNull() && !parameter.AllowNull {
			return failure()
		}
		var err error
		if converted[i], err = convert.Convert(arg.scalar, parameter.Type); err != nil {
			return unknown
		}
	}
	result, err := f.Call(converted)
	if err != nil {
		unknown.Gap.Reason = "fails here"
		return unknown
	}
	if v := fromCty(result); len(v.Text()) <= maxText {
		return v.with(all.Trace)
	}
	return unknown
}
