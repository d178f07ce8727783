package doctor

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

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
	f.Manual = x.manual
	if x.manual == "" {
		f.Edits = slices.SortedStableFunc(slices.Values(x.edits), hcledit.Compare)
		f.Caution = x.caution
		f.usesContext = x.usesContext
	}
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

// open returns the file that has some code, or leaves the fix and returns nil.
func (x *patch) open(at hcl.Range) *hcledit.File {
	if reason := x.whyNotEditable(at.Filename); reason != "" {
		x.leave(reason)
		return nil
	}
	if x.opened[at.Filename] == nil {
		content, err := x.reader.ReadBytes(at.Filename)
		if err != nil {
			x.leave(generatedOrFetched)
			return nil
		}
		x.opened[at.Filename] = hcledit.New(at.Filename, content)
	}
	return x.opened[at.Filename]
}

const generatedOrFetched = "the code is generated or downloaded, so change it where it comes from"

func (e *editor) whyNotEditable(path string) string {
	realPath := files.RealPath(path)
	isCopy := func(folder string) bool {
		return slices.Contains([]string{".terraform", ".terragrunt-cache", ".terragrunt-stack"}, folder)
	}
	isInCopy := slices.ContainsFunc(strings.Split(filepath.ToSlash(path+"/"+realPath), "/"), isCopy)
	isInDataDir := files.IsBelow(files.RealPath(tfconfig.DataDir(e.wiring.Stack.Dir)), realPath)
	switch extension := filepath.Ext(path); {
	case isInCopy || isInDataDir:
		return generatedOrFetched
	case extension == ".json":
		return "the code is in JSON, which a program usually writes, so change it there"
	case extension != ".tf" && extension != ".tofu":
		return generatedOrFetched
	case !slices.ContainsFunc(e.tops, func(top string) bool { return files.IsBelow(top, realPath) }):
		return "the file " + path + " is outside the checkout"
	default:
		return ""
	}
}

// openBlock is [patch.open] for a block, which has to stand in the file as it has been read.
func (x *patch) openBlock(b *tfconfig.Block) *hcledit.File {
	f := x.open(b.At)
	if f != nil && (!strings.HasPrefix(f.Text(spanOfBlock(b)), b.Type) || !isInBraces(f, hcledit.SpanOf(b.Braces))) {
		x.leave(generatedOrFetched)
		return nil
	}
	return f
}

func isInBraces(f *hcledit.File, s hcledit.Span) bool {
	return strings.HasPrefix(f.Text(s), "{") && strings.HasSuffix(f.Text(s), "}")
}

// addBlock puts new code after one of the user's blocks.
func (x *patch) addBlock(after *tfconfig.Block, code string) {
	if f := x.openBlock(after); f != nil {
		x.add(f.AddBlockAfter(spanOfBlock(after), code))
	}
}

// placeForProvider returns the root's block that a new provider block goes after: its last
// provider block that may be edited, or else the one that leads to a resource.
func (x *patch) placeForProvider(near *tfeval.Resource) *tfconfig.Block {
	for _, block := range slices.Backward(x.wiring.Root.Code.Providers) {
		if x.whyNotEditable(block.At.Filename) == "" {
			return block
		}
	}
	if near.Module.IsRoot() {
		return near.Block
	}
	return near.Module.Top().Call
}

// chosenContext returns the context that the user has chosen for some code, or leaves the fix and returns "".
func (x *patch) chosenContext(in *tfeval.Module, suggestion string) string {
	s := x.wiring.Stack
	dir := files.RealPath(in.Code.Dir)
	switch {
	case x.context == "" && suggestion != "":
		x.leave("choose its cluster with --context; the code suggests " + suggestion)
	case x.context == "":
		x.leave("choose its cluster with --context NAME")
	case s.HasEnvironments():
		x.leave("one context would serve every environment of this root, so take its name from a variable")
	case !files.IsBelow(s.Dir, dir) || s.CallsOf(dir) > 1 || in.IsRoot() && s.CallsOf(dir) > 0 || strings.Contains(in.Address, "["):
		x.leave("one context would serve all who share this code, so take its name from a variable")
	default:
		x.caution = "everyone who applies this needs a context named " + x.context
		x.usesContext = true
		return x.context
	}
	return ""
}
