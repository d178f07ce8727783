package files

import (
	"io/fs"
	"path/filepath"
)

// Mount is a [Reader] that shows a file system, such as an archive or a map in
// memory, as if it were a directory. Nothing exists outside that directory.
type Mount struct {
	// Dir is the absolute path at which the files appear.
	Dir string
	FS  fs.FS
}

// nameOf returns a path's name in the file system. For a path outside the
// mount it returns a name that no file system accepts.
func (m Mount) nameOf(path string) string {
	rest, err := filepath.Rel(m.Dir, m.RealPath(path))
	if err != nil {
		return ".."
	}
	return filepath.ToSlash(rest)
}

// ReadText implements [Reader].
func (m Mount) ReadText(path string) ([]byte, error) { return readText(m, path) }

// ReadBytes implements [Reader].
func (m Mount) ReadBytes(path string) ([]byte, error) {
	info, err := fs.Stat(m.FS, m.nameOf(path))
	if err != nil {
		return nil, err
	}
	if err := checkReadable(path, info); err != nil {
		return nil, err
	}
	return fs.ReadFile(m.FS, m.nameOf(path))
}

// List implements [Reader].
func (m Mount) List(dir string) []fs.DirEntry {
	entries, _ := fs.ReadDir(m.FS, m.nameOf(dir))
	return entries
}

// RealPath implements [Reader]. A relative path starts at the mount's directory.
func (m Mount) RealPath(path string) string { return filepath.Clean(Under(m.Dir, path)) }

// InCheckout implements [Reader]. The whole mount is one checkout.
func (m Mount) InCheckout(_, path string) bool { return IsBelow(m.Dir, m.RealPath(path)) }
