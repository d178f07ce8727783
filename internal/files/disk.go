package files

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
)

// Disk is the [Reader] of this machine's files.
type Disk struct{}

// ReadText implements [Reader].
func (Disk) ReadText(path string) ([]byte, error) { return ReadText(path) }

// ReadText reads a file from the disk, as a [Reader] does.
func ReadText(path string) ([]byte, error) { return readText(Disk{}, path) }

// ReadBytes implements [Reader].
func (Disk) ReadBytes(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if err := checkReadable(path, info); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// List implements [Reader].
func (Disk) List(dir string) []fs.DirEntry {
	entries, _ := os.ReadDir(dir)
	return entries
}

// RealPath implements [Reader].
func (Disk) RealPath(path string) string { return RealPath(path) }

// InCheckout implements [Reader]. The checkout is the Git repository around dir.
// If there is none, or it is the user's whole home, the checkout is dir alone.
func (Disk) InCheckout(dir, path string) bool {
	dir = RealPath(dir)
	return IsBelow(cmp.Or(RepositoryOf(dir), dir), RealPath(path))
}

// RepositoryOf returns the top of the Git repository around a real path. It
// returns "" if there is none, or if that is the user's whole home.
func RepositoryOf(dir string) string {
	for !isTopOfDisk(dir) && !Exists(filepath.Join(dir, ".git")) {
		dir = filepath.Dir(dir)
	}
	if IsTooWide(dir) {
		return ""
	}
	return dir
}

// IsTooWide reports whether a real path is the user's home or the top of a disk, which no checkout is.
func IsTooWide(dir string) bool {
	// A user without a home has none to protect.
	home, _ := os.UserHomeDir()
	return isTopOfDisk(dir) || home != "" && dir == RealPath(home)
}

func isTopOfDisk(dir string) bool { return filepath.Dir(dir) == dir }

// RealPath returns the absolute path, without links, by which a local source is
// keyed. Of a path that no longer exists, it resolves the part that does.
func RealPath(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	if isTopOfDisk(abs) {
		return abs
	}
	return filepath.Join(RealPath(filepath.Dir(abs)), filepath.Base(abs))
}

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Under returns a path that, unless it is absolute, starts in dir.
func Under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// IsBelow reports whether a path is dir, or is inside it.
func IsBelow(dir, path string) bool {
	rest, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rest)
}

// Like returns an absolute path in the manner of another: from the working directory if that one is relative.
func Like(manner, path string) string {
	if filepath.IsAbs(manner) || !filepath.IsAbs(path) {
		return path
	}
	fromHere, err := filepath.Rel(RealPath("."), path)
	if err != nil {
		return path
	}
	return fromHere
}
