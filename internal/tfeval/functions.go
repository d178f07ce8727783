package tfeval

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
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
		"abs":             stdlib.AbsoluteFunc,
		"alltrue":         listFunction(cty.Bool, allTrue),
		"anytrue":         listFunction(cty.Bool, anyTrue),
		"base64decode":    functionOfStrings(1, base64Decode),
		"base64encode":    textFunction(base64Encode),
		"basename":        textFunction(filepath.Base),
		"ceil":            stdlib.CeilFunc,
		"chomp":           stdlib.ChompFunc,
		"chunklist":       stdlib.ChunklistFunc,
		"compact":         stdlib.CompactFunc,
		"contains":        stdlib.ContainsFunc,
		"dirname":         textFunction(filepath.Dir),
		"distinct":        stdlib.DistinctFunc,
		"endswith":        testFunction(strings.HasSuffix),
		"floor":           stdlib.FloorFunc,
		"format":          stdlib.FormatFunc,
		"formatlist":      stdlib.FormatListFunc,
		"indent":          stdlib.IndentFunc,
		"join":            stdlib.JoinFunc,
		"jsondecode":      stdlib.JSONDecodeFunc,
		"jsonencode":      stdlib.JSONEncodeFunc,
		"length":          stdlib.StrlenFunc,
		"lower":           stdlib.LowerFunc,
		"max":             stdlib.MaxFunc,
		"md5":             hashFunction(md5.New),
		"min":             stdlib.MinFunc,
		"parseint":        stdlib.ParseIntFunc,
		"range":           stdlib.RangeFunc,
		"regex":           stdlib.RegexFunc,
		"regexall":        stdlib.RegexAllFunc,
		"replace":         functionOfStrings(3, replace),
		"reverse":         stdlib.ReverseListFunc,
		"setintersection": stdlib.SetIntersectionFunc,
		"setsubtract":     stdlib.SetSubtractFunc,
		"setunion":        stdlib.SetUnionFunc,
		"sha1":            hashFunction(sha1.New),
		"sha256":          hashFunction(sha256.New),
		"sha512":          hashFunction(sha512.New),
		"signum":          stdlib.SignumFunc,
		"slice":           stdlib.SliceFunc,
		"sort":            stdlib.SortFunc,
		"split":           stdlib.SplitFunc,
		"startswith":      testFunction(strings.HasPrefix),
		"strcontains":     testFunction(strings.Contains),
		"strrev":          stdlib.ReverseFunc,
		"substr":          stdlib.SubstrFunc,
		"sum":             listFunction(cty.Number, sum),
		"title":           stdlib.TitleFunc,
		"tobool":          stdlib.MakeToFunc(cty.Bool),
		"tonumber":        stdlib.MakeToFunc(cty.Number),
		"tostring":        stdlib.MakeToFunc(cty.String),
		"trim":            stdlib.TrimFunc,
		"trimprefix":      stdlib.TrimPrefixFunc,
		"trimspace":       stdlib.TrimSpaceFunc,
		"trimsuffix":      stdlib.TrimSuffixFunc,
		"upper":           stdlib.UpperFunc,
		"urlencode":       textFunction(url.QueryEscape),
		"yamldecode":      yaml.YAMLDecodeFunc,
		"yamlencode":      yaml.YAMLEncodeFunc,
		"zipmap":          stdlib.ZipmapFunc,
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

// hashFunction makes one that gives a text's digest in hexadecimal. Code uses these to shorten names.
func hashFunction(newHash func() hash.Hash) function.Function {
	return textFunction(func(text string) string {
		h := newHash()
		h.Write([]byte(text))
		return hex.EncodeToString(h.Sum(nil))
	})
}

// listFunction makes one that reduces a list to a single value of its items' type.
func listFunction(itemType cty.Type, reduce func(items []cty.Value) (cty.Value, error)) function.Function {
	return function.New(&function.Spec{
		Params: []function.Parameter{{Type: cty.List(itemType)}},
		Type:   function.StaticReturnType(itemType),
		Impl:   func(args []cty.Value, _ cty.Type) (cty.Value, error) { return reduce(args[0].AsValueSlice()) },
	})
}

func allTrue(items []cty.Value) (cty.Value, error) {
	isNotTrue := func(item cty.Value) bool { return !item.RawEquals(cty.True) }
	return cty.BoolVal(!slices.ContainsFunc(items, isNotTrue)), nil
}

func anyTrue(items []cty.Value) (cty.Value, error) {
	return cty.BoolVal(slices.ContainsFunc(items, cty.True.RawEquals)), nil
}

func sum(items []cty.Value) (cty.Value, error) {
	if len(items) == 0 {
		return cty.NilVal, errors.New("nothing to add")
	}
	total := cty.Zero
	for _, item := range items {
		if item.IsNull() || tfconfig.IsHuge(item) {
			return cty.NilVal, errors.New("not a number that can be added")
		}
		total = total.Add(item)
	}
	return total, nil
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
