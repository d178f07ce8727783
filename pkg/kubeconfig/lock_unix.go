//go:build unix

package kubeconfig

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// placeLock tries once for a lock, and returns [fs.ErrExist] if it is taken.
// The file is finished under another name and linked into place, so no kill
// can leave one that names nobody.
func placeLock(path string, breakStale func() bool) (*os.File, error) {
	// Our processes take turns here, so that two cannot both break one lock
	// and the draft can have a fixed name, which the next run cleans up.
	draft := path + ".tfctx"
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	err = flock(dir)
	switch {
	case errors.Is(err, syscall.EWOULDBLOCK):
		return nil, fs.ErrExist
	case err != nil:
		draft += rand.Text()
	}

	_ = os.Remove(draft)
	if _, err := os.Lstat(path); err == nil && !breakStale() {
		return nil, fs.ErrExist
	}
	f, err := createHeld(draft)
	if err != nil {
		return nil, err
	}
	defer os.Remove(draft)
	err = os.Link(draft, path)
	if err == nil {
		return f, nil
	}
	_ = f.Close()
	if errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	return createHeld(path) // a file system without hard links
}

func flock(f *os.File) error { return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) }

// hold marks f as in use until it is closed, which the kernel does for a
// killed process. Where that fails, removeAbandoned cannot tell either.
func hold(f *os.File) { _ = flock(f) }

// removeAbandoned removes a lock of ours that no process holds. known is false
// if the file system cannot tell.
func removeAbandoned(path string) (removed, known bool) {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return false, errors.Is(err, fs.ErrNotExist)
	}
	defer f.Close()
	if err := flock(f); err != nil {
		return false, errors.Is(err, syscall.EWOULDBLOCK)
	}
	// The holder may have let go since, and kubectl taken its place.
	opened, errOpened := f.Stat()
	now, errNow := os.Lstat(path)
	return errOpened == nil && errNow == nil && os.SameFile(opened, now) && os.Remove(path) == nil, true
}

func unlock(f *os.File, path string) {
	// Should this fail, the next run finds the lock abandoned.
	_ = os.Remove(path)
	_ = f.Close()
}
