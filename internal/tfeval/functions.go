package tfeval

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// function returns one of Terraform's functions, if it is evaluated here.
func (r *Root) function(name string) (function.Function, bool) {
	switch name {
	case "abspath":
		return textFunction(func(path string) string { return filepath.ToSlash(r.Path(path)) }), true
	case "pathexpand":
		return textFunction(r.expandHome), true
	case "file":
		return functionOfStrings(1, r.readFile), true
	case "fileexists":
		return functionOfStrings(1, r.fileExists), true
	default:
		f, exists := pureFunctions()[name]
		return f, exists
	}
}

// pureFunctions has the functions whose results depend on their arguments alone.
var pureFunctions = sync.OnceValue(func() map[string]function.Function {
	return map[string]function.Function{
		"abs":          stdlib.AbsoluteFunc,
		"base64decode": functionOfStrings(1, base64Decode),
		"base64encode": textFunction(base64Encode),
		"basename":     textFunction(filepath.Base),
		"ceil":         stdlib.CeilFunc,
		"chomp":        stdlib.ChompFunc,
		"compact":      stdlib.CompactFunc,
		"contains":     stdlib.ContainsFunc,
		"dirname":      textFunction(filepath.Dir),
		"distinct":     stdlib.DistinctFunc,
		"endswith":     testFunction(strings.HasSuffix),
		"floor":        stdlib.FloorFunc,
		"format":       stdlib.FormatFunc,
		"formatlist":   stdlib.FormatListFunc,
		"indent":       stdlib.IndentFunc,
		"setunion":     stdlib.SetUnionFunc,
		"sha256":       textFunction(func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }),
		"strrev":       stdlib.ReverseFunc,
		"urlencode":    textFunction(url.QueryEscape),
		"yamlencode":   yaml.YAMLEncodeFunc,
		"join":         stdlib.JoinFunc,
		"jsondecode":   stdlib.JSONDecodeFunc,
		"jsonencode":   stdlib.JSONEncodeFunc,
		"length":       stdlib.StrlenFunc,
		"lower":        stdlib.LowerFunc,
		"max":          stdlib.MaxFunc,
		"min":          stdlib.MinFunc,
		"range":        stdlib.RangeFunc,
		"regex":        stdlib.RegexFunc,
		"regexall":     stdlib.RegexAllFunc,
		"replace":      functionOfStrings(3, replace),
		"reverse":      stdlib.ReverseListFunc,
		"slice":        stdlib.SliceFunc,
		"sort":         stdlib.SortFunc,
		"split":        stdlib.SplitFunc,
		"startswith":   testFunction(strings.HasPrefix),
		"strcontains":  testFunction(strings.Contains),
		"substr":       stdlib.SubstrFunc,
		"title":        stdlib.TitleFunc,
		"tobool":       stdlib.MakeToFunc(cty.Bool),
		"tonumber":     stdlib.MakeToFunc(cty.Number),
		"tostring":     stdlib.MakeToFunc(cty.String),
		"trim":         stdlib.TrimFunc,
		"trimprefix":   stdlib.TrimPrefixFunc,
		"trimspace":    stdlib.TrimSpaceFunc,
		"trimsuffix":   stdlib.TrimSuffixFunc,
		"upper":        stdlib.UpperFunc,
		"yamldecode":   yaml.YAMLDecodeFunc,
		"zipmap":       stdlib.ZipmapFunc,
	}
})

// functionOfStrings makes a function that takes a fixed number of strings.
func functionOfStrings(count int, f func(args []string) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: slices.Repeat([]function.Parameter{{Type: cty.String}}, count),
		Type:   function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			texts := make([]string, count)
			for i, arg := range args {
				texts[i] = arg.AsString()
			}
			return f(texts)
		},
	})
}

func textFunction(change func(string) string) function.Function {
	return functionOfStrings(1, func(args []string) (cty.Value, error) {
		return cty.StringVal(change(args[0])), nil
	})
}

func testFunction(test func(text, part string) bool) function.Function {
	return functionOfStrings(2, func(args []string) (cty.Value, error) {
		return cty.BoolVal(test(args[0], args[1])), nil
	})
}

func (r *Root) readFile(args []string) (cty.Value, error) {
	text, err := r.inputs.Code.ReadFile(r.Path(args[0]))
	if errors.Is(err, tfconfig.ErrOutsideCheckout) {
		return cty.UnknownVal(cty.String), nil
	}
	return cty.StringVal(string(text)), err
}

func (r *Root) fileExists(args []string) (cty.Value, error) {
	_, err := r.inputs.Code.ReadFile(r.Path(args[0]))
	if errors.Is(err, tfconfig.ErrOutsideCheckout) {
		return cty.UnknownVal(cty.Bool), nil
	}
	return cty.BoolVal(err == nil), nil
}

func base64Encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func base64Decode(args []string) (cty.Value, error) {
	data, err := base64.StdEncoding.DecodeString(args[0])
	if err != nil || !utf8.Valid(data) {
		return cty.NilVal, errors.New("not text in base64")
	}
	return cty.StringVal(string(data)), nil
}

// replace takes a search text between slashes for a regular expression, as Terraform does.
func replace(args []string) (cty.Value, error) {
	text, search, replacement := args[0], args[1], args[2]
	if len(text)*len(replacement) > 16*maxText {
		return cty.NilVal, errors.New("too long")
	}
	isPattern := len(search) >= 2 && strings.HasPrefix(search, "/") && strings.HasSuffix(search, "/")
	if !isPattern {
		return cty.StringVal(strings.ReplaceAll(text, search, replacement)), nil
	}
	pattern, err := regexp.Compile(search[1 : len(search)-1])
	if err != nil {
		return cty.NilVal, err
	}
	return cty.StringVal(pattern.ReplaceAllString(text, replacement)), nil
}
