package tfstate

import (
	"iter"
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
	kind  kind
	text  string
	items []Value
	// fields is sorted by name. A map would take ten times the memory for a small object.
	fields []field
}

type field struct {
	name  string
	value Value
}

// object takes fields in any order. Of those that share a name, the last counts.
func object(fields []field) Value {
	slices.SortStableFunc(fields, func(a, b field) int { return strings.Compare(a.name, b.name) })
	distinct := fields[:0]
	for i, f := range fields {
		isReplaced := i+1 < len(fields) && fields[i+1].name == f.name
		if !isReplaced {
			distinct = append(distinct, f)
		}
	}
	return Value{kind: kindObject, fields: distinct}
}

// field returns one of an object's fields, and whether it has that.
func (v Value) field(name string) (Value, bool) {
	i, found := slices.BinarySearchFunc(v.fields, name, func(f field, name string) int { return strings.Compare(f.name, name) })
	if !found {
		return Value{}, false
	}
	return v.fields[i].value, true
}

// Get follows a dotted path of field names and list indexes, such as
// "certificate_authority.0.data".
func (v Value) Get(path string) Value {
	for step := range strings.SplitSeq(path, ".") {
		if v.kind != kindList {
			v, _ = v.field(step)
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
		for _, f := range v.fields {
			if !yield(f.name, f.value) {
				return
			}
		}
	}
}

// Dynamic returns the content of an attribute of dynamic type. State files
// wrap one as {value, type}, "terraform show" does not, and providers from
// before such attributes used a string of JSON.
func (v Value) Dynamic() Value {
	if inner, ok := v.field("value"); ok && len(v.fields) == 2 && !v.Get("type").IsNull() {
		v = inner
	}
	if v.kind == kindString {
		if parsed, err := newStream(strings.NewReader(v.text)).value(); err == nil {
			return parsed
		}
	}
	return v
}

// maxFlatDepth bounds the nesting made from one flat key.
const maxFlatDepth = 32

// unflatten nests the string map of older states ("a.0.b": "x"). A list
// becomes an object with numerals for names, which [Value.Get] reads alike.
func unflatten(flat Value) Value { return nest(flat.fields, maxFlatDepth) }

// nest relies on the order of flat, in which the names with one start are neighbours.
func nest(flat []field, depth int) Value {
	var fields []field
	for len(flat) > 0 {
		step, _, isNested := strings.Cut(flat[0].name, ".")
		if !isNested || depth == 1 {
			isCount := flat[0].name == "#" || flat[0].name == "%"
			if !isCount {
				fields = append(fields, flat[0])
			}
			flat = flat[1:]
			continue
		}
		var inner []field
		for len(flat) > 0 && strings.HasPrefix(flat[0].name, step+".") {
			inner = append(inner, field{name: flat[0].name[len(step)+1:], value: flat[0].value})
			flat = flat[1:]
		}
		if nested := nest(inner, depth-1); len(nested.fields) > 0 {
			fields = append(fields, field{name: step, value: nested})
		}
	}
	return object(fields)
}
