package kubeconfig

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

// lexer reads block-style YAML a line at a time, hundreds of times faster than
// a parser, because it builds nothing. It knows the YAML that kubectl, the
// vendors' tools and most people write, and gives up on anything else.
type lexer struct {
	text []byte
	at   int
	// stack holds the collections that enclose the last token.
	stack []collection
	// opener is the column of the last key if its value is yet to come, else -1.
	opener int
	// doubt is set when the text is outside what the lexer knows, or broken.
	doubt bool
	// hasTabs says that tokens must be searched for them.
	hasTabs bool
	token   token
}

type collection struct {
	column int
	isList bool
}

// span is a range of the text.
type span struct{ start, end int }

// token is a key with its scalar, if it has one, or a list's scalar item.
type token struct {
	// span covers whole lines.
	span

	// depth counts the enclosing mappings and lists; the top level is 1.
	depth int
	// dash is the column of the "-" that starts a list's item, or -1.
	dash   int
	column int
	key    []byte
	value  span
	// simple is set for a value that is on one line and needs no unquoting.
	simple bool
}

func newLexer(text []byte) *lexer {
	return &lexer{text: text, hasTabs: bytes.IndexByte(text, '\t') >= 0}
}

// line returns the line at offset i without its ending, and the next's offset.
func (l *lexer) line(i int) (line []byte, next int) {
	line = l.text[i:]
	next = len(l.text)
	if n := bytes.IndexByte(line, '\n'); n >= 0 {
		line = line[:n]
		next = i + n + 1
	}
	if n := len(line) - 1; n >= 0 && line[n] == '\r' {
		line = line[:n]
	}
	return line, next
}

func indentOf(line []byte) int {
	n := 0
	for n < len(line) && line[n] == ' ' {
		n++
	}
	return n
}

// next returns a token that lasts until the next call, or false at the end of
// the text and when in doubt.
func (l *lexer) next() (*token, bool) {
	for !l.doubt && l.at < len(l.text) {
		line, next := l.line(l.at)
		t := &l.token
		*t = token{span: span{l.at, next}, dash: -1, column: indentOf(line)}
		if t.column == len(line) || line[t.column] == '#' {
			l.at = next
			continue
		}
		if len(l.stack) == 0 && l.opener == 0 && string(bytes.TrimRight(line, " ")) == "---" {
			l.at = next
			l.opener = -1
			continue
		}
		l.doubt = !l.read(t, line) || !l.nest(t) || l.hasTabs && bytes.IndexByte(l.text[t.start:t.value.end], '\t') >= 0
		l.at = t.end
		return t, !l.doubt
	}
	return nil, false
}

func (l *lexer) read(t *token, line []byte) bool {
	if line[t.column] == '-' && t.column+1 < len(line) && line[t.column+1] == ' ' {
		t.dash = t.column
		t.column += 1 + indentOf(line[t.dash+1:])
	}
	at, parent := t.column, t.dash
	if n := keyLength(line[at:]); n > 0 {
		t.key = line[at : at+n]
		parent = t.column
		at += n + len(":")
	} else if t.dash < 0 {
		return false
	}
	t.value = span{t.start + at, t.start + at}
	at += indentOf(line[at:])
	if at == len(line) || line[at] == '#' {
		return t.key != nil
	}
	t.value.start = t.start + at
	return l.scalar(t, line[at:], parent)
}

// keyLength returns the length of the unquoted key that starts s, or 0.
func keyLength(s []byte) int {
	const longest = 256
	for i, c := range s[:min(len(s), longest)] {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_':
		case i > 0 && ('0' <= c && c <= '9' || c == '-' || c == '.' || c == '/'):
		case c == ':' && (i+1 == len(s) || s[i+1] == ' '):
			return i
		default:
			return 0
		}
	}
	return 0
}

// nest places a token among the open collections by its indentation.
func (l *lexer) nest(t *token) bool {
	own := collection{t.column, false}
	if t.dash >= 0 {
		own = collection{t.dash, true}
	}
	switch {
	case len(l.stack) == 0:
		if own != (collection{}) {
			return false
		}
		l.stack = append(l.stack, own)
	case l.opener >= 0 && (own.column > l.opener || own.column == l.opener && own.isList):
		l.stack = append(l.stack, own)
	default:
		for l.stack[len(l.stack)-1] != own {
			l.stack = l.stack[:len(l.stack)-1]
			if len(l.stack) == 0 {
				return false
			}
		}
	}
	if t.dash >= 0 && t.key != nil {
		l.stack = append(l.stack, collection{t.column, false})
	}
	t.depth = len(l.stack)
	l.opener = -1
	if t.value.start == t.value.end {
		l.opener = t.column
	}
	return true
}

// isOrdinary reports whether text has only characters that YAML allows, and no
// line break but LF and CRLF.
func isOrdinary(text []byte) bool {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for i := 0; i < len(text); i++ {
		// Eight bytes at a time, while none is below a space or above a tilde.
		for ; i+8 < len(text); i += 8 {
			if w := binary.LittleEndian.Uint64(text[i:]); (w|(w-ones*' ')|(w+ones))&highs != 0 {
				break
			}
		}
		c := text[i]
		switch {
		case c-' ' < 0x7f-' ', c == '\n', c == '\t':
		case c == '\r':
			if i+1 == len(text) || text[i+1] != '\n' {
				return false
			}
		default:
			r, size := utf8.DecodeRune(text[i:])
			if r < 0xa0 || r == '\u2028' || r == '\u2029' || r == '\ufeff' || r >= utf8.RuneError && r <= 0xffff {
				return false
			}
			i += size - 1
		}
	}
	return true
}
