package doctor

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// This file compares a block's copy before and after a change, and makes the least edits that give the same change.

const writesSecret = "the fix would write out again what may be a secret, so make the change by hand"

// changeBlock adds the edits that turn one of the user's blocks into its changed copy.
func (x *patch) changeBlock(b *tfconfig.Block, changed *node) {
	if x.openBlock(b) != nil {
		x.compare(copyBlock(b), changed)
	}
}

func (x *patch) compare(before, after *node) {
	if before.source() == after.source() {
		return
	}
	f := x.open(before.at)
	switch {
	case f == nil:
	case before.value != "" && after.value != "" && f.Text(before.inner) == before.value:
		x.changeValue(f, before, after.value)
	case before.value == "" && after.value == "" && canKeepLayout(f, before, after):
		x.changeSyntax(f, before, after)
		x.compareChildren(f, before, after)
	case !strings.HasPrefix(strings.TrimPrefix(f.Text(before.whole), `"`), strings.Fields(before.header + " " + before.name)[0]):
		x.leave(generatedOrFetched)
	case len(hcledit.Comments(f.Text(before.whole))) > 0:
		x.leave("the fix would drop a comment, so make the change by hand")
	default:
		x.add(f.Rewrite(before.whole, x.sourceOf(after)))
	}
}

// sourceOf returns the code for a node, and leaves the fix if that cannot be written safely.
func (x *patch) sourceOf(n *node) string {
	source := n.source()
	if n.hasSecret() {
		x.leave(writesSecret)
	}
	// Indenting a heredoc would change its text.
	if strings.Contains(source, "<<") {
		x.leave(notWrittenOut)
	}
	return source
}

// changeValue never repeats what the old and the new value share, since that may be a secret.
func (x *patch) changeValue(f *hcledit.File, before *node, value string) {
	old := before.value
	at := before.inner
	if prefix, suffix, isWrapped := strings.Cut(value, old); isWrapped && prefix != "" && suffix != "" {
		x.add(f.Insert(at.Start, prefix), f.Insert(at.End, suffix))
		return
	}
	if prefix, suffix, isUnwrapped := strings.Cut(old, value); isUnwrapped && prefix != "" && suffix != "" {
		x.add(f.Replace(hcledit.Span{Start: at.Start, End: at.Start + len(prefix)}, ""))
		x.add(f.Replace(hcledit.Span{Start: at.End - len(suffix), End: at.End}, ""))
		return
	}

	head := sharedPrefix(old, value)
	tail := sharedSuffix(old[head:], value[head:])
	isRepeated := func(secret hcledit.Span) bool { return secret.Start < len(value)-tail && secret.End > head }
	if slices.ContainsFunc(secretsIn(before.name, value), isRepeated) {
		x.leave(writesSecret)
	}
	x.add(f.Replace(hcledit.Span{Start: at.Start + head, End: at.End - tail}, value[head:len(value)-tail]))
}

// sharedPrefix and sharedSuffix count bytes, and never split a character.
func sharedPrefix(a, b string) int {
	for i, c := range a {
		if !strings.HasPrefix(b[i:], string(c)) {
			return i
		}
	}
	return len(a)
}

func sharedSuffix(a, b string) int {
	length := 0
	for _, c := range slices.Backward([]rune(a)) {
		if !strings.HasSuffix(b[:len(b)-length], string(c)) {
			break
		}
		length += len(string(c))
	}
	return length
}

// counterpart returns the child that stands at the same place as a node of the other copy, or nil.
func (n *node) counterpart(other *node) *node {
	for _, child := range n.children {
		if child.whole != (hcledit.Span{}) && child.whole == other.whole && child.at.Filename == other.at.Filename {
			return child
		}
	}
	return nil
}

// canKeepLayout reports whether a block or an object can be changed item by item.
// To gain or lose items, or to change its syntax, it has to have each on lines of its own.
func canKeepLayout(f *hcledit.File, before, after *node) bool {
	if !isInBraces(f, before.inner) {
		return false
	}
	isNew := func(child *node) bool { return before.counterpart(child) == nil }
	becomesBlock := before.isObject && !after.isObject
	if len(before.children) == len(after.children) && !slices.ContainsFunc(after.children, isNew) && before.isObject == after.isObject {
		return true
	}
	for _, child := range before.children {
		if child.at.Filename != before.at.Filename {
			continue
		}
		rest := strings.TrimSpace(strings.TrimPrefix(f.Text(child.whole), child.name))
		if !f.StartsLine(child.whole.Start) || becomesBlock && (f.HasCommaAfter(child.whole) || !strings.HasPrefix(rest, "=")) {
			return false
		}
	}
	return f.StartsLine(before.inner.End - 1)
}

// changeSyntax turns a block into an object, or the reverse.
func (x *patch) changeSyntax(f *hcledit.File, before, after *node) {
	header := hcledit.Span{Start: before.whole.Start, End: before.inner.Start}
	if after.isObject && !before.isObject {
		x.add(f.Replace(header, after.name+" = "))
	}
	if before.isObject && !after.isObject {
		x.add(f.Replace(header, after.name+" "))
	}
}

func (x *patch) compareChildren(f *hcledit.File, before, after *node) {
	for _, old := range before.children {
		if changed := after.counterpart(old); changed != nil {
			x.compare(old, changed)
		} else if old.at.Filename == before.at.Filename {
			x.add(f.Remove(old.whole))
		} else {
			x.leave("an override file has a part of the block, so make the change by hand")
		}
	}

	// A new argument joins the one before it if it fits there, and anything else goes last.
	var previous *node
	last := &node{name: "last"}
	for _, child := range after.children {
		if before.counterpart(child) != nil {
			previous = child
			continue
		}
		x.sourceOf(child)
		if !x.addAfter(f, previous, child, before) {
			last.children = append(last.children, child)
		}
	}
	if len(last.children) == 0 {
		return
	}
	code := bodyOf(last.source())
	if previous != nil && !f.EndsInBlankLine(before.inner) {
		code = "\n" + code
	}
	x.add(f.AddLast(before.inner, code))
}

func (x *patch) addAfter(f *hcledit.File, previous, argument, parent *node) bool {
	if previous == nil || previous.value == "" || argument.value == "" || previous.at.Filename != parent.at.Filename {
		return false
	}
	edit, fits := f.AddArgumentAfter(previous.whole, argument.name, argument.value)
	if fits {
		x.add(edit)
	}
	return fits
}

// bodyOf returns what is between the braces of a formatted block, one step less indented.
func bodyOf(block string) string {
	_, body, _ := strings.Cut(block, "\n")
	return format(strings.TrimSuffix(body, "}\n"))
}
