package doctor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// editor makes the edits for the findings of one stack.
type editor struct {
	wiring *wiring.Wiring
	reader files.Reader
	// tops are the real paths of the directories whose files may be changed.
	tops []string
	// context is the one that the user has chosen, or "".
	context string
	opened  map[string]*hcledit.File
}

func newEditor(w *wiring.Wiring, r Request) *editor {
	e := &editor{wiring: w, reader: r.Stack.Files, tops: []string{w.Stack.Checkout()}, context: r.Context, opened: map[string]*hcledit.File{}}
	if e.reader == nil {
		e.reader = files.Disk{}
	}
	for _, dir := range r.Named {
		e.tops = append(e.tops, files.RealPath(dir))
	}
	return e
}

// addEdits gives a finding its edits, or else the reason that it has none.
func (e *editor) addEdits(f *Finding) {
	f.Edits = []hcledit.Edit{}
	if f.mend == nil {
		return
	}
	x := patch{editor: e}
	f.mend(&x)
	if len(x.edits) == 0 {
		x.leave(notWrittenOut)
	}
	if slices.ContainsFunc(x.edits, repeatsSecretComment) {
		x.leave(writesSecret)
	}
	f.Manual = x.manual
	if x.manual == "" {
		f.Edits = slices.SortedStableFunc(slices.Values(x.edits), hcledit.Compare)
		f.Caution = x.caution
		f.usesContext = x.usesContext
	}
}

func repeatsSecretComment(e hcledit.Edit) bool {
	return slices.ContainsFunc(hcledit.Comments(e.Text), secretInComment().MatchString)
}

// patch gathers the edits of one finding. Once any step has left the fix to a person, none of them count.
type patch struct {
	*editor

	edits           []hcledit.Edit
	manual, caution string
	usesContext     bool
}

const notWrittenOut = "the code is not written out where the fix has to go, so make the change by hand"

// leave gives the fix up, unless the reason is "". The first reason stands.
func (x *patch) leave(reason string) { x.manual = cmp.Or(x.manual, reason) }

func (x *patch) add(edits ...hcledit.Edit) { x.edits = append(x.edits, edits...) }

// addBlock puts new code after one of the user's blocks.
func (x *patch) addBlock(after *tfconfig.Block, code string) {
	if f := x.openBlock(after); f != nil {
		x.add(f.AddBlockAfter(spanOfBlock(after), code))
	}
}

// isInOverrideFile reports whether a block is where nothing new belongs, since such a file is seldom committed.
func isInOverrideFile(b *tfconfig.Block) bool {
	stem := strings.TrimSuffix(filepath.Base(b.At.Filename), filepath.Ext(b.At.Filename))
	return strings.HasSuffix("_"+stem, "_override")
}

// placeForProvider returns the root's block that a new provider block goes after: its last
// provider block that may be edited, or else the one that leads to a resource.
func (x *patch) placeForProvider(near *tfeval.Resource) *tfconfig.Block {
	for _, block := range slices.Backward(x.wiring.Root.Code.Providers) {
		if !isInOverrideFile(block) && x.whyNotEditable(block.At.Filename) == "" {
			return block
		}
	}
	if near.Module.IsRoot() {
		return near.Block
	}
	return near.Module.Top().Call
}

const sharesContext = "one context would serve all who share this code, so take its name from a variable"

// chosenContext returns the context that the user has chosen for some code, or leaves the fix and returns "".
func (x *patch) chosenContext(in *tfeval.Module, suggestion string) string {
	switch {
	case x.context == "" && suggestion != "":
		x.leave("choose its cluster with --context; the code suggests " + suggestion)
	case x.context == "":
		x.leave("choose its cluster with --context NAME")
	case x.wiring.Stack.HasEnvironments():
		x.leave("one context would serve every environment of this root, so take its name from a variable")
	case x.isShared(in):
		x.leave(sharesContext)
	default:
		x.caution = "everyone who applies this needs a context named " + x.context
		x.usesContext = true
		return x.context
	}
	return ""
}

// isShared reports whether a module's code serves other stacks, calls or instances too.
func (e *editor) isShared(m *tfeval.Module) bool {
	s := e.wiring.Stack
	dir := files.RealPath(m.Code.Dir)
	ownCalls := 1
	if m.IsRoot() {
		ownCalls = 0
	}
	hasInstances := strings.Contains(m.Address, "[")
	return !files.IsBelow(s.Dir, dir) || s.CallsOf(dir) > ownCalls || hasInstances
}
