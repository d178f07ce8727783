package kubeconfig

import (
	"io/fs"
	"os"
)

// placeLock tries once for a lock, and returns [fs.ErrExist] if it is taken.
func placeLock(path string, breakStale func() bool) (*os.File, error) {
	if _, err := os.Lstat(path); err == nil && !breakStale() {
		return nil, fs.ErrExist
	}
	return createHeld(path)
}

// hold has nothing to do: Windows lets nobody remove a file that is open.
func hold(*os.File) {}

// removeAbandoned removes a lock of ours that no process holds.
func removeAbandoned(path string) (removed, known bool) { return os.Remove(path) == nil, true }

func unlock(f *os.File, path string) {
	// Should this fail, the next run finds the lock abandoned.
	_ = f.Close()
	_ = os.Remove(path)
}
