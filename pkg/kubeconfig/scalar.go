package kubeconfig

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// scalar finds the end of the value that starts with rest, the remainder of
// t's first line. parent is the column of the key or dash that it belongs to.
func (l *lexer) scalar(t *token, rest []byte, parent int) bool {
	c := rest[0]
	switch {
	case c == '"' || c == '\'':
		return l.quoted(t, c)
	case c == '|' || c == '>':
		return l.block(t, rest, parent)
	case c == '[' || c == '{':
		return l.flow(t, rest)
	case strings.IndexByte("&*!%@`,]}?:", c) >= 0, c == '-' && (len(rest) == 1 || rest[1] == ' '):
		return false
	default:
		return l.plain(t, rest, parent)
	}
}

// plain reads an unquoted scalar, which kubectl folds when it is long.
func (l *lexer) plain(t *token, rest []byte, parent int) bool {
	t.simple = true
	for start, next := t.value.start, t.end; ; {
		text, _, commented := bytes.Cut(rest, []byte(" #"))
		text = bytes.TrimRight(text, " ")
		if bytes.HasSuffix(text, []byte(":")) || bytes.Contains(text, []byte(": ")) {
			return false
		}
		t.value.end = start + len(text)
		t.end = next
		if commented {
			return true
		}
		for rest = nil; len(rest) == 0; {
			if next == len(l.text) {
				return true
			}
			var line []byte
			start = next
			line, next = l.line(start)
			indent := indentOf(line)
			rest = line[indent:]
			start += indent
			if len(rest) > 0 && (indent <= parent || rest[0] == '#') {
				return true
			}
		}
		t.simple = false
	}
}

func (l *lexer) quoted(t *token, quote byte) bool {
	escaped := false
	for i := t.value.start + 1; i < len(l.text); i++ {
		c := l.text[i]
		switch {
		case c == '\\' && quote == '"':
			escaped = true
			i++
		case c == '\'' && quote == '\'' && i+1 < len(l.text) && l.text[i+1] == '\'':
			i++
		case c == quote:
			var rest []byte
			t.value.end = i + 1
			rest, t.end = l.line(i + 1)
			raw := l.text[t.value.start:t.value.end]
			if bytes.Contains(raw, []byte("\n---")) || bytes.Contains(raw, []byte("\n...")) {
				return false
			}
			if escaped && !hasCommonEscapes(raw) {
				return false
			}
			return isBlankOrComment(rest)
		}
	}
	return false
}

func hasCommonEscapes(raw []byte) bool {
	for i := 0; i < len(raw); i++ {
		if raw[i] != '\\' {
			continue
		}
		if i++; strings.IndexByte("\\\"nrt \r\n", raw[i]) < 0 {
			_, err := yaml.YAMLToJSON(raw)
			return err == nil
		}
	}
	return true
}

func isBlankOrComment(rest []byte) bool {
	n := indentOf(rest)
	return n == len(rest) || n > 0 && rest[n] == '#'
}

// block reads a literal or folded scalar. One that keeps its final blank
// lines, or ends the file without a newline, would change with what follows.
func (l *lexer) block(t *token, header []byte, parent int) bool {
	indent := 0
	header = header[1:]
	if len(header) > 0 && '1' <= header[0] && header[0] <= '9' {
		indent = parent + int(header[0]-'0')
		header = header[1:]
	}
	if !isBlankOrComment(bytes.TrimPrefix(header, []byte("-"))) {
		return false
	}
	for at := t.end; at < len(l.text); {
		line, next := l.line(at)
		n := indentOf(line)
		switch {
		case n == len(line) && n <= max(indent, parent):
		case n == len(line):
			return false
		case n <= parent || n < indent:
			next = len(l.text)
		default:
			t.end = next
			if indent == 0 {
				indent = n
			}
		}
		at = next
	}
	t.value.end = t.end
	return l.text[t.end-1] == '\n'
}

// flow reads a flow collection that ends on its line and has no anchors.
func (l *lexer) flow(t *token, rest []byte) bool {
	if empty := string(rest[:min(len(rest), 2)]); (empty == "[]" || empty == "{}") && isBlankOrComment(rest[2:]) {
		t.value.end = t.value.start + 2
		return true
	}
	t.value.end = t.value.start + len(rest)
	_, err := yaml.YAMLToJSON(slices.Concat([]byte("k: "), rest))
	return err == nil && !bytes.ContainsAny(rest, "&*")
}

// stringOf returns the value of a key as kubectl reads it, and false if that
// is not a string.
func stringOf(text []byte, t token) (string, bool) {
	raw := text[t.value.start:t.value.end]
	if t.simple {
		if s := string(raw); !plain.LooksTyped(s) {
			return s, true
		}
	} else if len(raw) > 1 && raw[0] == '"' && !bytes.ContainsAny(raw, "\\\n") {
		return string(raw[1 : len(raw)-1]), true
	}
	pair := slices.Concat(bytes.Repeat([]byte(" "), t.column), []byte("k: "), raw)
	data, err := yaml.YAMLToJSON(pair)
	var parsed struct{ K string }
	if err != nil || json.Unmarshal(data, &parsed) != nil {
		return "", false
	}
	return parsed.K, true
}
