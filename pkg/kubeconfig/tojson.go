package kubeconfig

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"sigs.k8s.io/yaml"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// jsonWriter turns the lexer's tokens into JSON.
type jsonWriter struct {
	out []byte
	// closers has the bracket that ends each open collection.
	closers []byte
	// awaitsValue is set after a key that has nothing more on its line.
	awaitsValue bool
}

func toJSON(text []byte) ([]byte, bool) {
	w := jsonWriter{out: append(make([]byte, 0, len(text)+len(text)/8), '{'), closers: []byte{'}'}}
	l := newLexer(text)
	for t, ok := l.next(); ok; t, ok = l.next() {
		w.nest(t)
		// YAML would take such a key for a boolean or null.
		if t.key != nil && len(t.key) <= len("false") && plain.LooksTyped(string(t.key)) {
			return nil, false
		}
		if t.key != nil {
			w.out = append(append(append(w.out, '"'), t.key...), '"', ':')
		}
		w.awaitsValue = t.value.start == t.value.end
		if !w.awaitsValue && !w.writeValue(text, t) {
			return nil, false
		}
	}
	w.closeTo(0)
	return w.out, !l.doubt
}

// nest closes and opens collections until it is where a token belongs.
func (w *jsonWriter) nest(t *token) {
	startsMapping := t.dash >= 0 && t.key != nil
	depth := t.depth
	if startsMapping {
		depth--
	}
	switch {
	case depth > len(w.closers) && t.dash >= 0:
		w.open('[', ']')
	case depth > len(w.closers):
		w.open('{', '}')
	case len(w.out) > len("{"):
		w.closeTo(depth)
		w.out = append(w.out, ',')
	}
	if startsMapping {
		w.open('{', '}')
	}
}

func (w *jsonWriter) open(opener, closer byte) {
	w.out = append(w.out, opener)
	w.closers = append(w.closers, closer)
}

func (w *jsonWriter) closeTo(depth int) {
	if w.awaitsValue {
		w.out = append(w.out, "null"...)
	}
	for len(w.closers) > depth {
		w.out = append(w.out, w.closers[len(w.closers)-1])
		w.closers = w.closers[:len(w.closers)-1]
	}
}

// writeValue leaves to the YAML library all but the values that kubeconfigs are full of.
func (w *jsonWriter) writeValue(text []byte, t *token) bool {
	raw := text[t.value.start:t.value.end]
	mayBeTyped := len(raw) <= len("false") || bytes.IndexByte([]byte("0123456789+-."), raw[0]) >= 0
	var err error
	switch {
	case t.simple && (!mayBeTyped || !plain.LooksTyped(string(raw))):
		w.out, err = jsontext.AppendQuote(w.out, raw)
	case slices.Contains([]string{"true", "false", "null", "[]", "{}"}, string(raw)), raw[0] == '"' && !bytes.ContainsAny(raw, "\\\n"):
		w.out = append(w.out, raw...)
	case raw[0] == '\'' && !bytes.ContainsAny(raw[1:len(raw)-1], "'\n"):
		w.out, err = jsontext.AppendQuote(w.out, raw[1:len(raw)-1])
	default:
		return w.writeParsed(raw, t)
	}
	return err == nil
}

func (w *jsonWriter) writeParsed(raw []byte, t *token) bool {
	// The value is put back in a place like its own, since its later lines go by the indentation.
	line := slices.Concat(bytes.Repeat([]byte(" "), t.column), []byte("k: "), raw)
	before, after := `{"k":`, "}"
	if t.key == nil {
		line = slices.Concat(bytes.Repeat([]byte(" "), t.dash), []byte("- "), raw)
		before, after = "[", "]"
	}
	data, err := yaml.YAMLToJSON(line)
	value, isInPlace := bytes.CutPrefix(data, []byte(before))
	w.out = append(w.out, bytes.TrimSuffix(value, []byte(after))...)
	return err == nil && isInPlace
}
