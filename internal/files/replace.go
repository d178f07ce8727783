package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives a file its content and its mode in one step, so that nobody ever
// reads a part of it. If the path is a link, the link stays, and so does the owner if that is allowed.
func Replace(path string, content []byte, mode fs.FileMode) error {
	target := RealPath(path)
	draft, err := os.CreateTemp(filepath.Dir(target), ".tfctx-draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())

	copyOwner(draft, target)
	_, writeErr := draft.Write(content)
	if err := errors.Join(writeErr, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}
