package hcledit

import "strings"

// This file adds and removes whole arguments and blocks, which it calls items. The
// code that it is given is as "terraform fmt" writes it, and ends in a line break.

// Rewrite puts other code in the place of an item.
func (f *File) Rewrite(item Span, code string) Edit {
	return f.Replace(item, strings.TrimSpace(f.indented(code, f.indentAt(item.Start))))
}

// Remove takes out items that have their lines to themselves. Their comments
// stay, and no edit repeats one, since it may hold a secret.
func (f *File) Remove(items Span) []Edit {
	lines := f.linesOf(items)
	comments := f.CommentsIn(lines)
	if len(comments) == 0 {
		return []Edit{f.Replace(f.withSpareBlankLine(lines), "")}
	}
	var edits []Edit
	indent := f.indentAt(items.Start)
	gapStart := lines.Start
	separator := indent
	for _, comment := range comments {
		edits = append(edits, f.Replace(Span{Start: gapStart, End: comment.Start}, separator))
		gapStart = comment.End
		separator = "\n" + indent
	}
	if rest := (Span{Start: gapStart, End: lines.End}); f.Text(rest) != f.newline {
		edits = append(edits, f.Replace(rest, "\n"))
	}
	return edits
}

// Cut takes out an item with its comments and those just above it, and returns all of that.
func (f *File) Cut(item Span) (Edit, string) {
	lines := f.linesOf(item)
	lines.Start = f.withCommentsAbove(lines.Start)
	text := strings.TrimSpace(f.Text(lines)) + "\n"
	return f.Replace(f.withSpareBlankLine(lines), ""), text
}

func (f *File) linesOf(item Span) Span {
	return Span{Start: f.lineStart(item.Start), End: f.afterLine(item.End)}
}

// withSpareBlankLine adds to some lines the blank one that would set off nothing once they are gone.
func (f *File) withSpareBlankLine(lines Span) Span {
	next := f.afterInLine(lines.End)
	if lines.Start == 0 {
		if next == "" {
			lines.End = f.nextLineStart(lines.End)
		}
		return lines
	}
	previousStart := f.lineStart(lines.Start - 1)
	if f.afterInLine(previousStart) == "" && (next == "" || strings.HasPrefix(next, "}")) {
		lines.Start = previousStart
	}
	return lines
}

// AddArgumentAfter adds an argument on the line after another, with the two equals
// signs in one column. It returns false if the name is too long for that.
func (f *File) AddArgumentAfter(other Span, name, value string) (Edit, bool) {
	width := strings.IndexAny(f.Text(other), "=:")
	if width <= len(name) || strings.Contains(f.Text(other)+value, "\n") {
		return Edit{}, false
	}
	line := f.indentAt(other.Start) + name + strings.Repeat(" ", width-len(name)) + "= " + value + "\n"
	return f.Insert(f.afterLine(other.End), line), true
}

// EndsInBlankLine reports whether the line above a closing brace is blank.
func (f *File) EndsInBlankLine(braces Span) bool {
	return f.afterInLine(f.lineStart(f.lineStart(braces.End-1)-1)) == ""
}

// AddLast adds code at the end of a block or an object whose closing brace starts its line.
func (f *File) AddLast(braces Span, code string) Edit {
	closing := braces.End - 1
	return f.Insert(f.lineStart(closing), f.indented(code, f.indentAt(closing)+f.indent))
}

// AddBlockAfter adds code at the top level, after a block.
func (f *File) AddBlockAfter(block Span, code string) Edit {
	return f.AddVerbatimAfter(block, f.indented(code, ""))
}

// AddVerbatimAfter is like [File.AddBlockAfter] for the user's own text, whose layout stays.
func (f *File) AddVerbatimAfter(block Span, text string) Edit {
	at := f.afterLine(block.End)
	if !strings.HasSuffix(f.text[:at], "\n") {
		return f.Insert(at, "\n\n"+strings.TrimSuffix(text, "\n"))
	}
	return f.Insert(at, "\n"+text)
}

// AddBlockFirst adds code before the file's first block. Comments that a blank line sets off from that stay on top.
func (f *File) AddBlockFirst(code string) Edit {
	at := f.lineStart(f.firstCode)
	if around := f.CommentsIn(Span{Start: at, End: at}); len(around) > 0 {
		at = f.lineStart(around[0].Start)
	}
	at = f.withCommentsAbove(at)
	return f.Insert(at, f.indented(code, "")+"\n")
}
