package doctor

import (
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
)

// This file changes a block or an object item by item.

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
