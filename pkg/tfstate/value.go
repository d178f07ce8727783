package tfstate

import (
	"iter"
	"maps"
	"slices"
	"strconv"
	"strings"
)

type kind uint8

const (
	kindNull kind = iota
	kindString
	kindLiteral // a number or a boolean
	kindList
	kindObject
)

// Value is an attribute or an output. The zero Value is null, and so is any
// part that a Value lacks, so a path can be followed without checks.
type Value struct {
	kind   kind
	text   string
	items  []Value
	fields map[string]Value
}

// Get follows a dotted path of field names and list indexes, such as
// "certificate_authority.0.data".
func (v Value) Get(path string) Value {
	for step := range strings.SplitSeq(path, ".") {
		if v.kind != kindList {
			v = v.fields[step]
			continue
		}
		i, err := strconv.Atoi(step)
		if err != nil || i < 0 || i >= len(v.items) {
			return Value{}
		}
		v = v.items[i]
	}
	return v
}

// Text returns a string as it is, a number or boolean as JSON writes it, and
// "" for anything else. Older states hold every scalar as a string, so this
// is the one reading that all formats agree on.
func (v Value) Text() string { return v.text }

// IsNull reports whether v is null or missing.
func (v Value) IsNull() bool { return v.kind == kindNull }

// IsString reports whether v is a string.
func (v Value) IsString() bool { return v.kind == kindString }

// All yields a list's items by index, or an object's fields by sorted name.
func (v Value) All() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		for i, item := range v.items {
			if !yield(strconv.Itoa(i), item) {
				return
			}
		}
		for _, name := range slices.Sorted(maps.Keys(v.fields)) {
			if !yield(name, v.fields[name]) {
				return
			}
		}
	}
}

// Dynamic returns the content of an attribute of dynamic type. State files
// wrap one as {value, type}, "terraform show" does not, and providers from
// before such attributes used a string of JSON.
func (v Value) Dynamic() Value {
	if inner, ok := v.fields["value"]; ok && len(v.fields) == 2 && !v.Get("type").IsNull() {
		v = inner
	}
	if v.kind == kindString {
		if parsed, err := newStream(strings.NewReader(v.text)).value(); err == nil {
			return parsed
		}
	}
	return v
}

func object(fields map[string]Value) Value { return Value{kind: kindObject, fields: fields} }

// maxFlatDepth bounds the nesting made from one flat key.
const maxFlatDepth = 32

// unflatten nests the string map of older states ("a.0.b": "x"). A list
// becomes an object with numerals for names, which [Value.Get] reads alike.
func unflatten(flat Value) Value {
	root := object(map[string]Value{})
	for key, leaf := range flat.All() {
		steps := strings.SplitN(key, ".", maxFlatDepth)
		name := steps[len(steps)-1]
		if name == "#" || name == "%" {
			continue
		}
		parent := root
		for _, step := range steps[:len(steps)-1] {
			if parent.fields[step].kind != kindObject {
				parent.fields[step] = object(map[string]Value{})
			}
			parent = parent.fields[step]
		}
		parent.fields[name] = leaf
	}
	return root
}
