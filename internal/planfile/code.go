package planfile

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// Code is the copy of a root and of all its modules that a saved plan holds.
type Code struct {
	members archive
	// byPath has the names of the members, by the paths that they had from the root.
	byPath map[string]string
	// manifest lists the modules as init does.
	manifest []byte
}

// DataDir is the folder of the root in which the code's manifest of modules appears.
const DataDir = ".terraform"

const lockFile = ".terraform.lock.hcl"

func (a archive) readCode() (*Code, error) {
	list, err := a.read("tfconfig/modules.json")
	if err != nil {
		return nil, err
	}
	var modules []struct{ Key, Dir string }
	if json.Unmarshal(list, &modules) != nil {
		return nil, errCutShort
	}
	dirs := map[string]string{}
	for i, m := range modules {
		// The plan may have been made on Windows.
		modules[i].Dir = strings.ReplaceAll(m.Dir, `\`, "/")
		dirs["tfconfig/m-"+m.Key] = modules[i].Dir
	}

	c := &Code{members: a, byPath: map[string]string{}}
	for name := range a {
		if dir, isOfModule := dirs[path.Dir(name)]; isOfModule {
			c.byPath[path.Join(dir, path.Base(name))] = name
		}
	}
	if a[lockFile] != nil {
		c.byPath[lockFile] = lockFile
	}
	c.manifest, err = json.Marshal(struct{ Modules []struct{ Key, Dir string } }{modules})
	return c, err
}

// IsFrom reports whether a directory has the very files of the plan's root.
func (c *Code) IsFrom(dir string) bool {
	for name, member := range c.byPath {
		if path.Dir(name) != "." || name == lockFile {
			continue
		}
		// A file that cannot be read differs from any that has something in it.
		planned, _ := c.members.read(member)
		onDisk, _ := files.Disk{}.ReadBytes(filepath.Join(dir, name))
		if !bytes.Equal(planned, onDisk) {
			return false
		}
	}
	return true
}

// At shows the code as if it were in a directory. A file that the code reads is not in
// the plan. It is taken from the disk if hasCheckout is set, and is otherwise not known.
func (c *Code) At(dir string, hasCheckout bool) files.Reader {
	r := codeReader{code: c, hasCheckout: hasCheckout, members: map[string]string{}, entries: map[string][]fs.DirEntry{}}
	for _, name := range slices.Sorted(maps.Keys(c.byPath)) {
		at := filepath.Clean(files.Under(dir, filepath.FromSlash(name)))
		r.members[at] = c.byPath[name]
		r.entries[filepath.Dir(at)] = append(r.entries[filepath.Dir(at)], fs.FileInfoToDirEntry(c.members[c.byPath[name]].FileInfo()))
	}
	r.manifestPath = filepath.Join(dir, DataDir, "modules", "modules.json")
	return r
}

// codeReader implements [files.Reader].
type codeReader struct {
	files.Disk

	code         *Code
	hasCheckout  bool
	manifestPath string
	// members has their names by path, and entries has the files of each module's directory.
	members map[string]string
	entries map[string][]fs.DirEntry
}

func (r codeReader) ReadBytes(name string) ([]byte, error) {
	member, isInPlan := r.members[filepath.Clean(name)]
	switch {
	case name == r.manifestPath:
		return r.code.manifest, nil
	case isInPlan:
		return r.code.members.read(member)
	case r.hasCheckout:
		return r.Disk.ReadBytes(name)
	default:
		return nil, fs.ErrNotExist
	}
}

func (r codeReader) ReadText(name string) ([]byte, error) {
	data, err := r.ReadBytes(name)
	if err != nil {
		return nil, err
	}
	return files.ToUTF8(data)
}

func (r codeReader) List(dir string) []fs.DirEntry { return r.entries[filepath.Clean(dir)] }

func (r codeReader) InCheckout(dir, name string) bool {
	return r.hasCheckout && r.Disk.InCheckout(dir, name)
}
