package doctor

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// FileChange is what the fixes do to one file.
type FileChange struct {
	// Path is from the working directory, and has no links in it.
	Path          string
	before, after []byte
}

// DiffBase returns the directory that a diff's paths start from. It is the working directory
// unless a file is outside that, since neither git nor patch takes a path that leads upwards.
func (m Mending) DiffBase() string {
	base := "."
	for _, change := range m.Changes {
		for !files.IsBelow(files.RealPath(base), files.RealPath(change.Path)) && !filepath.IsAbs(change.Path) {
			base = filepath.Join(base, "..")
		}
	}
	return base
}

// Diff returns the change as a unified diff without secrets, and whether that still applies to the file.
func (c FileChange) Diff(base string) (diff string, applies bool) {
	path, err := filepath.Rel(files.RealPath(base), files.RealPath(c.Path))
	if err != nil {
		path = c.Path
	}
	path = filepath.ToSlash(path)
	// A tab tells patch where a name with spaces ends.
	if strings.Contains(path, " ") {
		path += "\t"
	}
	diff = udiff.Unified("a/"+path, "b/"+path, fileWithoutSecrets(c.before), fileWithoutSecrets(c.after))
	return diff, diff == udiff.Unified("a/"+path, "b/"+path, string(c.before), string(c.after))
}

// Write changes all of the files or, as far as it can undo its work, none.
func (m Mending) Write() error {
	for i, change := range m.Changes {
		err := replaceIfUnchanged(change.Path, change.before, change.after)
		if err == nil {
			continue
		}
		for _, written := range m.Changes[:i] {
			err = errors.Join(err, replaceIfUnchanged(written.Path, written.after, written.before))
		}
		return problem.New("nothing is mended: %w", err).Try("check the file and its folder, and run this again")
	}
	return nil
}

func replaceIfUnchanged(path string, expected, content []byte) error {
	info, statErr := os.Stat(path)
	current, readErr := files.Disk{}.ReadBytes(path)
	err := errors.Join(statErr, readErr)
	if err == nil && !bytes.Equal(current, expected) {
		err = errors.New("it has been changed since it was read")
	}
	if err == nil {
		err = files.Replace(path, content, info.Mode())
	}
	if err != nil {
		return problem.New("%s: %w", path, problem.OS(err))
	}
	return nil
}
