package tfconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// Layout says where a tree's code is.
type Layout struct {
	Files files.Reader
	Dir   string
	// DataDir is the folder in which init keeps the modules that it has fetched, and
	// InitDir is the one that init ran in. For a Terragrunt unit, that is not Dir.
	DataDir, InitDir string
	// Cache may be nil.
	Cache *Cache
	// Origin, if it is set, says where the user would edit a file that is a copy or
	// is generated. It returns the zero Place for any other.
	Origin func(path string) Place
	// Log, if it is set, is told of each directory and file of variables that is read.
	Log *verbose.Log
}

// Place is a file, and the one line of it that something stems from. Line 0 means that lines stay as they are.
type Place struct {
	Path string
	Line int
}

// Cache keeps parsed files for the trees that share them. The zero Cache is ready,
// and it is safe for concurrent use.
type Cache struct{ parsed sync.Map }

// parse is like the function, and also works on a nil cache.
func (c *Cache) parse(text []byte, path string) (hcl.Body, error) {
	if c == nil {
		return parse(text, path)
	}
	type key struct{ path, text string }
	stored, _ := c.parsed.LoadOrStore(key{path: path, text: string(text)}, sync.OnceValues(func() (hcl.Body, error) { return parse(text, path) }))
	once, _ := stored.(func() (hcl.Body, error))
	return once()
}

// relocate moves every position in a module to where the user would edit it.
func (l Layout) relocate(m *Module) {
	if l.Origin == nil {
		return
	}
	for _, b := range slices.Concat(slices.Collect(maps.Values(m.Named)), m.Providers, m.Imports, m.Settings) {
		l.relocateBlock(b)
	}
	for name, r := range m.Required {
		r.At = l.relocateRange(r.At)
		m.Required[name] = r
	}
	for i, err := range m.Errs {
		m.Errs[i] = l.relocateError(err)
	}
}

func (l Layout) relocateBlock(b *Block) {
	b.At = l.relocateRange(b.At)
	for name, argument := range b.Arguments {
		argument.At = l.relocateRange(argument.At)
		b.Arguments[name] = argument
	}
	for _, nested := range b.Blocks {
		l.relocateBlock(nested)
	}
}

// relocateRange leaves the bytes as they are, since they still give the order within a block.
func (l Layout) relocateRange(at hcl.Range) hcl.Range {
	origin := l.Origin(at.Filename)
	at.Filename = cmp.Or(origin.Path, at.Filename)
	at.Start.Line = cmp.Or(origin.Line, at.Start.Line)
	return at
}

func (l Layout) relocateError(err error) error {
	fault, isFault := errors.AsType[SyntaxError](err)
	if !isFault || l.Origin == nil {
		return err
	}
	origin := l.Origin(fault.Path)
	if origin.Line > 0 {
		fault.Summary = fmt.Sprintf("%s, in line %d of %s", fault.Summary, fault.Line, filepath.Base(fault.Path))
	}
	return SyntaxError{Path: cmp.Or(origin.Path, fault.Path), Line: cmp.Or(origin.Line, fault.Line), Summary: fault.Summary}
}
