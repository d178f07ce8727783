// Package kubeconfig reads and edits kubeconfig files without harming them.
//
// An edit takes kubectl's lock, changes only the entries that differ, and
// replaces the file in one rename. Comments, order, unknown fields, encoding,
// line endings, mode, owner and symlinks survive. A file in flow style or with
// anchors is encoded anew, which keeps its meaning and comments but not its
// spacing; JSON stays JSON.
//
// Other programs write in place. So a file that one of them has just changed,
// and that is empty or looks cut short, is waited for before it is believed.
package kubeconfig

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"
)

// Store is the list of files that kubectl reads as one kubeconfig. The first
// file to define a name wins.
type Store struct {
	Paths []string
	// BackupDir is where [Store.Update] keeps what [Store.Undo] needs. Without
	// one there are no backups.
	BackupDir string
	// Notify, if set, is told when a lock is waited for or broken.
	Notify func(message string)
	// Observe, if set, is told of each file that has just been used: a word for
	// what happened, such as "read" or "written", and when that began.
	Observe func(path, outcome string, started time.Time)
}

func (s Store) observe(path, outcome string, started time.Time) {
	if s.Observe != nil {
		s.Observe(path, outcome, started)
	}
}

// Paths chooses files as kubectl does: the one named by its flag, else those
// in the KUBECONFIG list, else the one under home.
func Paths(flag, list, home string) []string {
	if flag != "" {
		return []string{flag}
	}
	paths := slices.DeleteFunc(filepath.SplitList(list), func(path string) bool { return path == "" })
	if len(paths) == 0 && home != "" {
		return []string{filepath.Join(home, ".kube", "config")}
	}
	return paths
}

// Target returns the file that receives new entries and the current context:
// the first that exists, else the last. It is "" if a kubeconfig's text stands in place of the paths.
func (s Store) Target() string {
	if slices.ContainsFunc(s.Paths, isPastedText) {
		return ""
	}
	for _, path := range s.Paths {
		if exists(path) {
			return path
		}
	}
	if len(s.Paths) == 0 {
		return ""
	}
	return s.Paths[len(s.Paths)-1]
}

// Load returns the merged kubeconfig. Each entry's LocationOfOrigin names its
// file; relative paths inside entries are left as they are written.
func (s Store) Load() (*api.Config, error) {
	files, err := s.read(context.Background())
	if err != nil {
		return nil, err
	}
	return files.merge()
}

// Update lets edit change the merged kubeconfig, stores the difference, and
// returns the files that it wrote. An entry is changed in the file where it
// lives. A new one goes to the file that its LocationOfOrigin names, or else to
// the [Store.Target]. If another process writes meanwhile, edit is called again with the
// new content, so it must be quick and have no other effect. The label names
// the change for [Store.Undo].
func (s Store) Update(ctx context.Context, label string, edit func(*api.Config) error) ([]string, error) {
	return s.change(ctx, label, func(files fileList) ([]revision, error) {
		before, err := files.merge()
		if err != nil {
			return nil, err
		}
		after := before.DeepCopy()
		if err := edit(after); err != nil {
			return nil, err
		}
		return files.revise(before, after)
	})
}

// change stores what plan returns, with a backup, and returns the files that it wrote.
func (s Store) change(ctx context.Context, label string, plan func(fileList) ([]revision, error)) ([]string, error) {
	var written []string
	err := s.transact(ctx, plan, func(revisions []revision) error {
		written = nil
		for _, r := range revisions {
			written = append(written, r.path)
		}
		return s.backUp(label, revisions, func() error { return commit(revisions) })
	})
	if err != nil {
		return nil, err
	}
	return written, nil
}

// maxRereads bounds how often a failed plan is tried again on new content.
const maxRereads = 3

// transact plans without a lock, so that a run with nothing to write takes
// none, and plans again under the locks only if a file has changed meanwhile.
func (s Store) transact(ctx context.Context, plan func(fileList) ([]revision, error), write func([]revision) error) error {
	held := &lockSet{notify: s.Notify}
	defer held.release()

	files, err := s.read(ctx)
	if err != nil {
		return err
	}
	for failures := 0; ; {
		revisions, planErr := plan(files)
		if planErr == nil {
			if len(revisions) == 0 {
				return nil
			}
			if err := held.cover(ctx, revisions); err != nil {
				return err
			}
		}
		// Other tools write in place, so an error may be of half a file.
		changed, err := files.refresh()
		switch {
		case err != nil:
			return err
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case planErr != nil && (!changed || failures == maxRereads):
			return planErr
		case planErr != nil:
			failures++
		case !changed:
			if err := s.writeObserved(revisions, write); !errors.Is(err, errChanged) {
				return err
			}
			if _, err := files.refresh(); err != nil {
				return err
			}
		}
		if err := files.settle(ctx); err != nil {
			return err
		}
	}
}

func (s Store) writeObserved(revisions []revision, write func([]revision) error) error {
	started := time.Now()
	if err := write(revisions); err != nil {
		return err
	}
	for _, r := range revisions {
		s.observe(r.path, "written", started)
	}
	return nil
}
