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
	if f == nil {
		return
	}
	before = before.withBraces(f)
	firstWord := strings.Fields(before.header + " " + before.name)[0]
	switch {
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

// withBraces returns a block with its place right even if it is on one line.
func (n *node) withBraces(f *hcledit.File) *node {
	if n.header == "" {
		return n
	}
	block := *n
	block.inner = f.WithBraces(n.inner)
	block.whole.End = block.inner.End
	return &block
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
		hasDistantComma := f.HasCommaAfter(child.whole) && f.Text(byteAfter(child)) != ","
		fitsBlock := strings.HasPrefix(rest, "=") && !hasDistantComma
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
		return
	}
	x.add(f.Replace(header, after.name+" "))
	// A block takes no commas.
	for _, child := range before.children {
		if after.counterpart(child) != nil && f.Text(byteAfter(child)) == "," {
			x.add(f.Replace(byteAfter(child), ""))
		}
	}
}

func byteAfter(n *node) hcledit.Span { return hcledit.Span{Start: n.whole.End, End: n.whole.End + 1} }
