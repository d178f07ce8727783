package hcledit

import (
	"strings"
	"unicode/utf8"
)

// Change turns a part of the file into some text, and leaves in place what the two share at either end.
// It also returns the part of the text that the edits spell out, which is empty if they only wrap or unwrap the old.
func (f *File) Change(s Span, text string) (edits []Edit, written Span) {
	old := f.Text(s)
	if prefix, suffix, isWrapped := strings.Cut(text, old); isWrapped && prefix != "" && suffix != "" {
		return []Edit{f.Insert(s.Start, prefix), f.Insert(s.End, suffix)}, Span{}
	}
	if prefix, suffix, isUnwrapped := strings.Cut(old, text); isUnwrapped && prefix != "" && suffix != "" {
		opening := Span{Start: s.Start, End: s.Start + len(prefix)}
		closing := Span{Start: s.End - len(suffix), End: s.End}
		return []Edit{f.Replace(opening, ""), f.Replace(closing, "")}, Span{}
	}

	head := sharedHead(old, text)
	tail := sharedTail(old[head:], text[head:])
	written = Span{Start: head, End: len(text) - tail}
	replaced := Span{Start: s.Start + head, End: s.End - tail}
	return []Edit{f.Replace(replaced, text[written.Start:written.End])}, written
}

// sharedHead counts the bytes that two texts start with.
func sharedHead(a, b string) int {
	length := 0
	for length < min(len(a), len(b)) && a[length] == b[length] {
		length++
	}
	for !canSplit(a, length) || !canSplit(b, length) {
		length--
	}
	return length
}

// sharedTail counts the bytes that two texts end with.
func sharedTail(a, b string) int {
	length := 0
	for length < min(len(a), len(b)) && a[len(a)-1-length] == b[len(b)-1-length] {
		length++
	}
	for !canSplit(a, len(a)-length) || !canSplit(b, len(b)-length) {
		length--
	}
	return length
}

// canSplit reports whether a place is neither inside a character nor inside a line ending.
func canSplit(text string, at int) bool {
	return at == 0 || at == len(text) || utf8.RuneStart(text[at]) && text[at-1:at+1] != "\r\n"
}
