package doctor

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// This file compares a block's copy before and after a change, and makes the least edits that give the same change.

const (
	writesSecret = "the fix would write out again what may be a secret, so make the change by hand"
	dropsComment = "the fix would drop a comment, so make the change by hand"
)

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
	firstWord := strings.Fields(before.header + " " + before.name)[0]
	switch {
	case f == nil:
	case before.value != "" && after.value != "" && f.Text(before.inner) == before.value:
		x.changeValue(f, before, after.value)
	case before.value == "" && after.value == "" && canKeepLayout(f, before, after):
		x.changeSyntax(f, before, after)
		x.changeOldChildren(f, before, after)
		x.addNewChildren(f, before, after)
	case !strings.HasPrefix(strings.TrimPrefix(f.Text(before.whole), `"`), firstWord):
		x.leave(generatedOrFetched)
	case len(f.CommentsIn(before.whole)) > 0:
		x.leave(dropsComment)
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
	if hasSameItems(before, after) && before.isObject == after.isObject {
		return true
	}
	becomesBlock := before.isObject && !after.isObject
	for _, child := range before.children {
		if child.at.Filename != before.at.Filename {
			continue
		}
		rest := strings.TrimSpace(strings.TrimPrefix(f.Text(child.whole), child.name))
		fitsBlock := strings.HasPrefix(rest, "=") && !f.HasCommaAfter(child.whole)
		if !f.StartsLine(child.whole.Start) || becomesBlock && !fitsBlock {
			return false
		}
	}
	return f.StartsLine(before.inner.End - 1)
}

// hasSameItems reports whether no item comes or goes, and none becomes a block, which needs a line of its own.
func hasSameItems(before, after *node) bool {
	isDifferent := func(child *node) bool {
		old := before.counterpart(child)
		return old == nil || old.isObject && !child.isObject
	}
	return len(before.children) == len(after.children) && !slices.ContainsFunc(after.children, isDifferent)
}

// changeSyntax turns a block into an object, or the reverse.
func (x *patch) changeSyntax(f *hcledit.File, before, after *node) {
	if before.isObject == after.isObject {
		return
	}
	header := hcledit.Span{Start: before.whole.Start, End: before.inner.Start}
	if len(f.CommentsIn(header)) > 0 {
		x.leave(dropsComment)
	}
	if after.isObject {
		x.add(f.Replace(header, after.name+" = "))
	} else {
		x.add(f.Replace(header, after.name+" "))
	}
}

// changeOldChildren changes or removes each child. Neighbours are removed as one, so that no blank line is left over.
func (x *patch) changeOldChildren(f *hcledit.File, before, after *node) {
	var removed []hcledit.Span
	followsRemoved := false
	for _, old := range before.children {
		changed := after.counterpart(old)
		switch {
		case changed != nil:
			x.compare(old, changed)
		case old.at.Filename != before.at.Filename:
			x.leave("an override file has a part of the block, so make the change by hand")
			return
		case followsRemoved:
			removed[len(removed)-1].End = old.whole.End
		default:
			removed = append(removed, old.whole)
		}
		followsRemoved = changed == nil
	}
	for _, items := range removed {
		x.add(f.Remove(items)...)
	}
}

func (x *patch) addNewChildren(f *hcledit.File, before, after *node) {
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
