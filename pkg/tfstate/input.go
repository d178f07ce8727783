package tfstate

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

const bufferSize = 64 << 10

// input is the text around and between documents, as UTF-8.
type input struct {
	src     *bufio.Reader
	meter   *meter
	pending []byte // read from src and not yet consumed
	line    int    // the line that the next byte is on
	err     error  // the first failure of src

	sawText       bool
	sawAssignment bool // a line began "name = ", as "terraform output" prints
}

func newInput(r io.Reader) *input {
	src := bufio.NewReaderSize(r, bufferSize)
	head, err := src.Peek(3)
	in := &input{src: src, line: 1}
	in.fail(err)

	utf16 := func(order unicode.Endianness) *bufio.Reader {
		return bufio.NewReaderSize(unicode.UTF16(order, unicode.UseBOM).NewDecoder().Reader(src), bufferSize)
	}
	switch {
	case len(head) < 2:
	case string(head) == "\ufeff":
		_, _ = src.Discard(len(head)) // cannot fail after Peek
	case string(head[:2]) == "\xff\xfe" || head[1] == 0:
		in.src = utf16(unicode.LittleEndian)
	case string(head[:2]) == "\xfe\xff" || head[0] == 0:
		in.src = utf16(unicode.BigEndian)
	}
	in.meter = &meter{Reader: in.src, offset: func() int64 { return 0 }}
	in.src = bufio.NewReaderSize(in.meter, bufferSize)
	return in
}

func (in *input) fail(err error) {
	if in.err == nil && !errors.Is(err, io.EOF) {
		in.err = err
	}
}

func (in *input) Read(p []byte) (n int, err error) {
	if len(in.pending) > 0 {
		n = copy(p, in.pending)
		in.pending = in.pending[n:]
	} else {
		n, err = in.src.Read(p)
		in.fail(err)
	}
	in.line += bytes.Count(p[:n], []byte("\n"))
	return n, err
}

// unread gives back what a decoder read beyond its document.
func (in *input) unread(p []byte) {
	in.line -= bytes.Count(p, []byte("\n"))
	in.pending = slices.Concat(p, in.pending)
}

// peek returns at least the next n bytes, or all that are left.
func (in *input) peek(n int) []byte {
	if len(in.pending) < n {
		more := make([]byte, 16*n)
		read, err := io.ReadAtLeast(in.src, more, n)
		if !errors.Is(err, io.ErrUnexpectedEOF) {
			in.fail(err)
		}
		in.pending = append(in.pending, more[:read]...)
	}
	return in.pending
}

func (in *input) startsWith(prefix string) bool {
	return bytes.HasPrefix(in.peek(len(prefix)), []byte(prefix))
}

// seekObject moves to the next brace that starts a line. An indented brace
// counts only before any other text: later it is part of something else.
func (in *input) seekObject() bool {
	const lookahead = 256
	for {
		head := in.peek(lookahead)
		if len(head) == 0 {
			return false
		}
		text := trimColours(head)
		if !in.sawText {
			text = bytes.TrimLeft(text, " \t")
		}
		if len(text) > 0 && text[0] != '\r' && text[0] != '\n' {
			in.sawText = true
		}
		if bytes.HasPrefix(text, []byte("{")) {
			in.pending = text
			return true
		}
		in.sawAssignment = in.sawAssignment || isAssignment(text)
		in.skipLine()
	}
}

func (in *input) skipLine() {
	for head := in.peek(1); len(head) > 0; head = in.peek(bufferSize / 16) {
		if _, rest, ok := bytes.Cut(head, []byte("\n")); ok {
			in.pending = rest
			in.line++
			return
		}
		in.pending = nil
	}
}

// trimColours drops the escape sequences that a coloured log leaves at the
// start of the following line.
func trimColours(text []byte) []byte {
	for bytes.HasPrefix(text, []byte("\x1b[")) {
		rest := bytes.TrimLeft(text[2:], "0123456789;")
		if len(rest) == 0 {
			break
		}
		text = rest[1:]
	}
	return text
}

func isAssignment(text []byte) bool {
	rest := bytes.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-")
	return len(rest) < len(text) && bytes.HasPrefix(rest, []byte(" = "))
}
