package files

import (
	"cmp"
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
)

// Overlay is a [Reader] in which one directory has more files than it really does,
// or fewer, as the folder that Terragrunt puts together for a unit has.
type Overlay struct {
	Reader

	Dir string
	// Copies has the path that each added file is read from, and Texts has the
	// content of those that exist nowhere. Both go by the file's name, and Texts wins.
	Copies map[string]string
	Texts  map[string][]byte
	// Hidden has the names of the directory's own files that are left out.
	Hidden map[string]bool
}

// NameOf returns a path's name in the directory, or "" for a path elsewhere.
func (o Overlay) NameOf(path string) string {
	dir := filepath.Dir(path)
	if dir != filepath.Clean(o.Dir) && (!filepath.IsAbs(dir) || dir != o.RealPath(o.Dir)) {
		return ""
	}
	return filepath.Base(path)
}

// ReadText implements [Reader].
func (o Overlay) ReadText(path string) ([]byte, error) { return readText(o, path) }

// ReadBytes implements [Reader].
func (o Overlay) ReadBytes(path string) ([]byte, error) {
	name := o.NameOf(path)
	if text, isAdded := o.Texts[name]; isAdded {
		return text, nil
	}
	return o.Reader.ReadBytes(cmp.Or(o.Copies[name], path))
}

// List implements [Reader].
func (o Overlay) List(dir string) []fs.DirEntry {
	entries := o.Reader.List(dir)
	if filepath.Clean(dir) != filepath.Clean(o.Dir) {
		return entries
	}
	byName := map[string]fs.DirEntry{}
	for _, entry := range entries {
		if !o.Hidden[entry.Name()] {
			byName[entry.Name()] = entry
		}
	}
	for name := range o.Copies {
		byName[name] = addedFile(name)
	}
	for name := range o.Texts {
		byName[name] = addedFile(name)
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b fs.DirEntry) int { return cmp.Compare(a.Name(), b.Name()) })
}

// addedFile is the entry of a file that an overlay adds.
type addedFile string

func (f addedFile) Name() string { return string(f) }

func (addedFile) IsDir() bool { return false }

func (addedFile) Type() fs.FileMode { return 0 }

func (addedFile) Info() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }
