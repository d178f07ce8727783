package kubeconfig

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// prepare refuses a file that must not be replaced, and makes the directory
// of one that is new. A rename would replace even a read-only file.
func (f *file) prepare() error {
	if f.info == nil {
		return f.cannotWrite(os.MkdirAll(filepath.Dir(f.real), 0o700))
	}
	if !f.info.Mode().IsRegular() {
		return f.cannotWrite(errors.New("it is not a regular file"))
	}
	if f.info.Mode().Perm()&0o222 == 0 {
		return f.cannotWrite(errors.New("it is read-only"))
	}
	probe, err := os.OpenFile(f.real, os.O_WRONLY, 0)
	if err != nil {
		return f.cannotWrite(err)
	}
	return f.cannotWrite(probe.Close())
}

func (f *file) cannotWrite(err error) error {
	if err == nil {
		return nil
	}
	return problem.New("cannot write kubeconfig %s: %w", f.path, problem.OS(err)).Try(writeRemedy(err))
}

func writeRemedy(err error) string {
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG) {
		return "free some space and try again; the kubeconfig is as it was"
	}
	return "make it and its directory writable, or name another file with --kubeconfig"
}

// draftPath is where a file's new content waits. The name can be fixed, since
// only the lock's holder uses it, so a kill leaves at most one behind.
func (f *file) draftPath() string {
	return filepath.Join(filepath.Dir(f.real), "."+filepath.Base(f.real)+".tfctx-new")
}

// errHalfDone marks a failure after which a kubeconfig may have changed, so
// that the backup and the drafts are needed.
var errHalfDone = errors.New("the change is half made")

// errChanged says that another program has written a file since it was read, and
// that nothing was replaced.
var errChanged = errors.New("the kubeconfig has changed meanwhile")

// commit replaces the files, which must be locked. All drafts are on disk
// before the first rename, so a full disk changes none.
func commit(revisions []revision) (err error) {
	defer func() {
		for _, r := range revisions {
			if !errors.Is(err, errHalfDone) {
				_ = os.Remove(r.draftPath())
			}
		}
	}()
	owned := make([]bool, len(revisions))
	for i, r := range revisions {
		owned[i], err = r.writeDraft()
		if err != nil {
			return r.cannotWrite(err)
		}
	}
	// The backup and the drafts take time, and not every writer respects the lock.
	for _, r := range revisions {
		if !r.isCurrent() {
			return errChanged
		}
	}
	for i, r := range revisions {
		err = r.replace(owned[i])
		if err == nil {
			continue
		}
		if now, _ := os.ReadFile(r.real); i == 0 && bytes.Equal(now, r.data) {
			return r.cannotWrite(err)
		}
		return problem.New("cannot write kubeconfig %s: %w; %w", r.path, problem.OS(err), errHalfDone).
			Try("to finish it, copy " + r.draftPath() + " over it")
	}
	return nil
}

// writeDraft reports whether the draft has the old file's owner.
func (r revision) writeDraft() (owned bool, err error) {
	_ = os.Remove(r.draftPath())
	owned = true
	err = writeSynced(r.draftPath(), r.next, func(f *os.File) error {
		if r.info == nil {
			return nil
		}
		owned = copyOwner(f, r.info) == nil
		if !owned {
			return nil
		}
		return f.Chmod(r.info.Mode().Perm())
	})
	stamp(r.draftPath())
	return owned, err
}

// writeSynced creates a file that only its owner can read, lets finish adjust
// it, and returns once it is on disk.
func writeSynced(path string, data content, finish func(*os.File) error) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	for _, piece := range data {
		if err == nil {
			_, err = f.Write(piece)
		}
	}
	if err == nil && finish != nil {
		err = finish(f)
	}
	if err == nil {
		err = f.Sync()
	}
	if closeErr := f.Close(); err == nil {
		err = closeErr
	}
	return err
}

func (r revision) replace(owned bool) error {
	if !owned {
		return r.overwrite()
	}
	err := os.Rename(r.draftPath(), r.real)
	if errors.Is(err, syscall.EBUSY) { // the file is a mount point, as in a container
		return r.overwrite()
	}
	if err == nil {
		syncDir(filepath.Dir(r.real))
	}
	return err
}

// overwrite writes in place, for a file that a rename cannot replace. The
// draft stays beside it meanwhile, and the file grows before any old byte is
// touched, so that a full disk still leaves the old content.
func (r revision) overwrite() error {
	f, err := os.OpenFile(r.real, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer f.Close()
	next := r.next.bytes()
	old := min(len(r.data), len(next))
	if _, err := f.WriteAt(next[old:], int64(old)); err != nil {
		_ = f.Truncate(int64(len(r.data)))
		return err
	}
	if _, err := f.WriteAt(next[:old], 0); err != nil {
		return err
	}
	if err := f.Truncate(int64(len(next))); err != nil {
		return err
	}
	return f.Sync()
}

// syncDir makes a rename last. Not every system can, and the file is whole
// either way.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
