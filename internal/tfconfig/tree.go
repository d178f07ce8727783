package tfconfig

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// Tree is a root module together with the modules that it calls. Each module is
// parsed once, when it is first needed. A Tree is not for concurrent use.
type Tree struct {
	Root *Module
	// Files is where the code is read from.
	Files files.Reader

	layout Layout
	// installed maps the key of each module that init has fetched to its directory.
	installed map[string]string
	parsed    map[string]*Module
	faults    []error
}

// maxModuleDepth is far above real use, and ends a module that calls itself.
const maxModuleDepth = 32

// NewTree parses the root module in dir. dataDir is the folder in which init
// keeps the modules that it has fetched.
func NewTree(reader files.Reader, dir, dataDir string) *Tree {
	return NewTreeOf(Layout{Files: reader, Dir: dir, DataDir: dataDir, InitDir: dir})
}

// NewTreeOf is like [NewTree], for code that is put together from several places.
func NewTreeOf(layout Layout) *Tree {
	t := &Tree{Files: layout.Files, layout: layout, installed: map[string]string{}, parsed: map[string]*Module{}}
	t.Root = t.load(layout.Dir)

	// There is no manifest before init, and a broken one installs nothing.
	var manifest struct{ Modules []struct{ Key, Dir string } }
	text, err := t.Files.ReadText(filepath.Join(layout.DataDir, "modules", "modules.json"))
	if err == nil && json.Unmarshal(text, &manifest) == nil {
		for _, m := range manifest.Modules {
			t.installed[m.Key] = files.Under(layout.InitDir, m.Dir)
		}
	}
	return t
}

func (t *Tree) load(dir string) *Module {
	if t.parsed[dir] == nil {
		started := time.Now()
		t.parsed[dir] = load(t.Files, t.layout.Cache, dir)
		t.layout.Log.RecordOnce(verbose.Code, started, dir)
		t.layout.relocate(t.parsed[dir])
		t.faults = append(t.faults, t.parsed[dir].Errs...)
	}
	return t.parsed[dir]
}

// Faults returns the syntax errors of all the files that have been read so far.
func (t *Tree) Faults() []error { return t.faults }

// AddFault adds a [SyntaxError] of a file that the code depends on.
func (t *Tree) AddFault(err error) {
	if !slices.Contains(t.faults, err) {
		t.faults = append(t.faults, err)
	}
}

// CallKey returns the key by which init knows a call, given that of the calling
// module. The root's key is empty.
func CallKey(callerKey string, call *Block) string {
	return strings.TrimPrefix(callerKey+"."+call.Labels[0], ".")
}

// Called returns the code that a call names, or nil if that is not installed.
func (t *Tree) Called(caller *Module, key string, call *Block) *Module {
	dir := t.installed[key]
	if source := call.Literal("source"); IsLocalSource(source) {
		dir = filepath.Join(caller.Dir, source)
	}
	if dir == "" || strings.Count(key, ".") > maxModuleDepth {
		return nil
	}
	if t.parsed[dir] == nil && !IsModule(t.Files, dir) {
		return nil
	}
	return t.load(dir)
}

// Versions returns what the lock file and all the modules say of the providers' versions.
func (t *Tree) Versions() Versions {
	v := readLockFile(t.Files, t.Root.Dir)
	for _, m := range t.Modules() {
		v.addConstraints(m)
	}
	return v
}

// Modules returns the root and the installed modules below it. As for
// init, a call counts even if it has no instance.
func (t *Tree) Modules() []*Module {
	var all []*Module
	seen := map[*Module]bool{}
	var visit func(m *Module, key string)
	visit = func(m *Module, key string) {
		seen[m] = true
		all = append(all, m)
		for _, address := range m.Calls {
			call := m.Named[address]
			childKey := CallKey(key, call)
			if child := t.Called(m, childKey, call); child != nil && !seen[child] {
				visit(child, childKey)
			}
		}
	}
	visit(t.Root, "")
	return all
}

// VariableFile returns what a file of variables sets. A syntax error in it is
// added to the tree's faults.
func (t *Tree) VariableFile(path string) hcl.Attributes {
	started := time.Now()
	text, readErr := readCode(t.Files, path)
	body, parseErr := parse(text, path)
	if readErr == nil {
		t.layout.Log.RecordOnce(verbose.Variables, started, path, verbose.Outcome(parseErr))
	}
	if err := cmp.Or(readErr, parseErr); err != nil {
		t.AddFault(t.layout.relocateError(err))
	}
	attributes, _ := body.JustAttributes()
	return attributes
}

// ErrOutsideCheckout is the error for a file that the code may not read.
var ErrOutsideCheckout = errors.New("the file is outside the checkout")

// ReadFile reads a file for the code. What a checkout reads may end up in a
// report, so it may read only itself.
func (t *Tree) ReadFile(path string) ([]byte, error) {
	if !t.Files.InCheckout(t.Root.Dir, path) {
		return nil, ErrOutsideCheckout
	}
	return t.Files.ReadText(path)
}
