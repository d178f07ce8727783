package tfconfig

import (
	"cmp"
	"os"
	"path/filepath"
)

// DataDir returns the folder in which init keeps what it knows of a root.
func DataDir(root string) string {
	return Under(root, cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"))
}

// Under returns a path that, unless it is absolute, starts in dir.
func Under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// RealPath returns the path by which a local source is keyed. Of one that no
// longer exists, it resolves the part that does.
func RealPath(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	if dir := filepath.Dir(abs); dir != abs {
		return filepath.Join(RealPath(dir), filepath.Base(abs))
	}
	return abs
}

// Exists reports whether a path leads to anything.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// IsInCheckout reports whether a path, with its links followed, is in dir's repository or, lacking one, in dir.
func IsInCheckout(dir, path string) bool {
	dir = RealPath(dir)
	top := dir
	for filepath.Dir(top) != top && !Exists(filepath.Join(top, ".git")) {
		top = filepath.Dir(top)
	}
	if home, _ := os.UserHomeDir(); filepath.Dir(top) == top || top == RealPath(home) {
		top = dir
	}
	return isBelow(top, RealPath(path))
}
