package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace gives a file its content and its mode in one step, so that nobody ever
// reads a part of it. If the path is a link, the link stays.
func Replace(path string, content []byte, mode fs.FileMode) error {
	target := RealPath(path)
	draft, err := os.CreateTemp(filepath.Dir(target), ".tfctx-draft-")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())

	_, writeErr := draft.Write(content)
	if err := errors.Join(writeErr, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), target)
}
