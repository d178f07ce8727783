package hcledit

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Span is a range of bytes, as the parser counts them: without a byte order mark.
type Span struct{ Start, End int }

// SpanOf returns the bytes of a range.
func SpanOf(r hcl.Range) Span { return Span{Start: r.Start.Byte, End: r.End.Byte} }

// File makes edits in the manner of one file, with its line endings and its indentation.
type File struct {
	path string
	text string
	// markLength is that of the byte order mark, if there is one.
	markLength      int
	newline, indent string
	comments        []Span
	// firstCode is the first byte that is neither a space nor in a comment.
	firstCode int
}

// New takes a file's content in UTF-8.
func New(path string, content []byte) *File {
	f := &File{path: path, text: strings.TrimPrefix(string(content), "\ufeff"), newline: "\n"}
	f.markLength = len(content) - len(f.text)
	if firstLine, _, _ := strings.Cut(f.text, "\n"); strings.HasSuffix(firstLine, "\r") {
		f.newline = "\r\n"
	}
	tokens := tokensOf(f.text)
	f.comments = commentsAmong(tokens)
	code := slices.DeleteFunc(tokens, func(t hclsyntax.Token) bool {
		return t.Type == hclsyntax.TokenComment || t.Type == hclsyntax.TokenNewline
	})
	// There is always a token for the end of the file.
	f.firstCode = code[0].Range.Start.Byte
	f.indent = f.stepOfIndentation(code)
	return f
}

// stepOfIndentation goes by the first indented line that follows an opening brace.
func (f *File) stepOfIndentation(code hclsyntax.Tokens) string {
	for i, token := range code[1:] {
		start := token.Range.Start.Byte
		if code[i].Type == hclsyntax.TokenOBrace && f.StartsLine(start) && f.indentAt(start) != "" {
			return f.indentAt(start)
		}
	}
	return "  "
}

func leadingSpace(text string) string { return text[:len(text)-len(strings.TrimLeft(text, " \t"))] }

// Text returns a part of the file, or "" if the file has no such part.
func (f *File) Text(s Span) string {
	if s.Start < 0 || s.Start > s.End || s.End > len(f.text) {
		return ""
	}
	return f.text[s.Start:s.End]
}

// Replace puts some text in the place of a span.
func (f *File) Replace(s Span, text string) Edit {
	return Edit{
		File:   f.path,
		Offset: f.markLength + s.Start,
		Length: s.End - s.Start,
		Start:  f.position(s.Start),
		End:    f.position(s.End),
		Text:   f.withOwnNewlines(text),
	}
}

func (f *File) withOwnNewlines(text string) string {
	return strings.NewReplacer("\r\n", f.newline, "\n", f.newline).Replace(text)
}

// Insert puts some text before a byte.
func (f *File) Insert(at int, text string) Edit { return f.Replace(Span{Start: at, End: at}, text) }

func (f *File) position(at int) Position {
	return Position{Line: strings.Count(f.text[:at], "\n") + 1, Column: utf8.RuneCountInString(f.beforeInLine(at)) + 1}
}

func (f *File) lineStart(at int) int { return strings.LastIndexByte(f.text[:at], '\n') + 1 }

// nextLineStart returns the end of the file if there is no next line.
func (f *File) nextLineStart(at int) int {
	rest, _, hasNext := strings.Cut(f.text[at:], "\n")
	if !hasNext {
		return len(f.text)
	}
	return at + len(rest) + 1
}

func (f *File) beforeInLine(at int) string { return f.text[f.lineStart(at):at] }

func (f *File) afterInLine(at int) string { return strings.TrimSpace(f.text[at:f.nextLineStart(at)]) }

// WithBraces returns a block's body from the one brace to the other. The parser leaves them out of a block of one line.
func (f *File) WithBraces(body Span) Span {
	if text := f.Text(body); text == "" || strings.HasPrefix(text, "{") {
		return body
	}
	isBrace := func(at int, brace byte) bool {
		return f.text[at] == brace && len(f.CommentsIn(Span{Start: at, End: at + 1})) == 0
	}
	for body.Start > 0 && !isBrace(body.Start, '{') {
		body.Start--
	}
	for body.End < len(f.text) && !isBrace(body.End, '}') {
		body.End++
	}
	body.End++
	return body
}

// StartsLine reports whether only spaces come before a byte in its line.
func (f *File) StartsLine(at int) bool { return strings.TrimSpace(f.beforeInLine(at)) == "" }

// HasCommaAfter reports whether an item of an object ends in a comma.
func (f *File) HasCommaAfter(item Span) bool {
	return StartsWithComma(f.text[item.End:f.afterLine(item.End)])
}

func (f *File) indentAt(at int) string { return leadingSpace(f.text[f.lineStart(at):]) }

// indented takes code as "terraform fmt" writes it, and indents each line as the file would, from a margin.
func (f *File) indented(code, margin string) string {
	var out strings.Builder
	for line := range strings.Lines(code) {
		if strings.TrimSpace(line) != "" {
			out.WriteString(margin + strings.Repeat(f.indent, len(leadingSpace(line))/2))
		}
		out.WriteString(strings.TrimLeft(line, " "))
	}
	return out.String()
}
