package tfstate

import (
	"bytes"
	"cmp"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// stream walks JSON a token at a time.
type stream struct {
	*jsontext.Decoder

	// kept is the cost of the values that have been built.
	kept *int
}

func newStream(r io.Reader) stream {
	// A description saved in Latin-1 is no reason to refuse a state, and
	// looking for duplicates would keep every name in memory.
	return stream{jsontext.NewDecoder(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)), new(int)}
}

// members calls visit for each member of the next value, which must consume
// the member's value. Anything but an object has no members.
func (s stream) members(visit func(name string) error) error {
	return s.container('{', '}', func() error {
		name, err := s.ReadToken()
		if err != nil {
			return err
		}
		return visit(name.String())
	})
}

// items is to arrays what members is to objects.
func (s stream) items(visit func() error) error { return s.container('[', ']', visit) }

func (s stream) container(open, closing jsontext.Kind, visit func() error) error {
	if s.PeekKind() != open {
		return s.SkipValue()
	}
	if _, err := s.ReadToken(); err != nil {
		return err
	}
	for s.PeekKind() != closing {
		if err := visit(); err != nil {
			return err
		}
	}
	_, err := s.ReadToken()
	return err
}

// charge counts some memory as kept, and fails once that is too much.
func (s stream) charge(cost int) error {
	*s.kept += cost
	if *s.kept > maxKept {
		return errKept
	}
	return nil
}

// value reads the next value whole.
func (s stream) value() (Value, error) {
	if err := s.charge(valueCost); err != nil {
		return Value{}, err
	}
	switch s.PeekKind() {
	case '{':
		var fields []field
		err := s.members(func(name string) error { return s.into(&fields, name) })
		return object(fields), err
	case '[':
		list := Value{kind: kindList}
		err := s.items(func() error {
			item, err := s.value()
			list.items = append(list.items, item)
			return err
		})
		return list, err
	}
	before := s.InputOffset()
	token, err := s.ReadToken()
	*s.kept += int(s.InputOffset() - before)
	switch {
	case err != nil || token.Kind() == 'n':
		return Value{}, err
	case token.Kind() == '"':
		return Value{kind: kindString, text: token.String()}, nil
	default:
		return Value{kind: kindLiteral, text: token.String()}, nil
	}
}

// into reads the next value, and adds it to some fields.
func (s stream) into(fields *[]field, name string) error {
	// Each dot may become an object, if this is a flat key.
	*s.kept += len(name) + valueCost*min(strings.Count(name, "."), maxFlatDepth)
	value, err := s.value()
	*fields = append(*fields, field{name: name, value: value})
	return err
}

// resource reads an object that has a "type" member, and returns null unless
// keep wants that type. Terraform writes the type before the bulky members,
// so those of other resources are skipped unseen; after a tool has sorted the
// keys they are held as bytes until the type is known.
func (s stream) resource(keep func(string) bool) (Value, error) {
	var fields []field
	var early map[string][]byte
	var typed, wanted bool
	kept := *s.kept
	err := s.members(func(name string) error {
		next := s.PeekKind()
		switch {
		case name == "type":
			err := s.into(&fields, name)
			typed = true
			wanted = keep(fields[len(fields)-1].value.text)
			return err
		case typed && !wanted:
			return s.SkipValue()
		case !typed && (next == '{' || next == '['):
			raw, err := s.ReadValue()
			if early == nil {
				early = map[string][]byte{}
			}
			early[name] = bytes.Clone(raw)
			return cmp.Or(err, s.charge(valueCost+len(name)+len(raw)))
		default:
			return s.into(&fields, name)
		}
	})
	if err != nil || !wanted {
		*s.kept = kept
		return Value{}, err
	}
	for name, raw := range early {
		*s.kept -= len(raw)
		if err := (stream{newStream(bytes.NewBuffer(raw)).Decoder, s.kept}).into(&fields, name); err != nil {
			return Value{}, err
		}
	}
	return object(fields), nil
}

// resources reads an array of resources and visits the kept ones.
func (s stream) resources(keep func(string) bool, visit func(Value)) error {
	return s.items(func() error {
		r, err := s.resource(keep)
		if !r.IsNull() {
			visit(r)
		}
		return err
	})
}
