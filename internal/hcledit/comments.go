package hcledit

import (
	"bytes"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

func tokensOf(code string) hclsyntax.Tokens {
	// Code with a fault still has tokens, and nothing here depends on their being right.
	tokens, _ := hclsyntax.LexConfig([]byte(code), "", hcl.InitialPos)
	return tokens
}

// commentsAmong returns the places of the comments, without their line breaks.
func commentsAmong(tokens hclsyntax.Tokens) []Span {
	var comments []Span
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenComment {
			start := token.Range.Start.Byte
			comments = append(comments, Span{Start: start, End: start + len(bytes.TrimRight(token.Bytes, "\r\n"))})
		}
	}
	return comments
}

// Comments returns those in some code, without their line breaks.
func Comments(code string) []string {
	var comments []string
	for _, comment := range commentsAmong(tokensOf(code)) {
		comments = append(comments, code[comment.Start:comment.End])
	}
	return comments
}

// StartsWithComma reports whether a comma comes first in some code, apart from comments and line breaks.
func StartsWithComma(code string) bool {
	for _, token := range tokensOf(code) {
		if token.Type != hclsyntax.TokenComment && token.Type != hclsyntax.TokenNewline {
			return token.Type == hclsyntax.TokenComma
		}
	}
	return false
}

// CommentsIn returns the comments that lie in a part of the file, even partly.
func (f *File) CommentsIn(s Span) []Span {
	first, _ := slices.BinarySearchFunc(f.comments, s.Start+1, func(c Span, at int) int { return c.End - at })
	end, _ := slices.BinarySearchFunc(f.comments, s.End, func(c Span, at int) int { return c.Start - at })
	return f.comments[first:max(first, end)]
}

// afterLine returns the start of the next line that is not in the middle of a comment.
func (f *File) afterLine(at int) int {
	next := f.nextLineStart(at)
	if around := f.CommentsIn(Span{Start: next, End: next}); len(around) > 0 {
		return f.afterLine(around[0].End)
	}
	return next
}

// withCommentsAbove returns the start of the comments that stand directly above a line, or else that of the line.
func (f *File) withCommentsAbove(lineStart int) int {
	for lineStart > 0 {
		above := f.CommentsIn(Span{Start: f.lineStart(lineStart - 1), End: lineStart})
		if len(above) == 0 || !f.StartsLine(above[0].Start) || f.afterInLine(above[0].End) != "" {
			break
		}
		lineStart = f.lineStart(above[0].Start)
	}
	return lineStart
}
