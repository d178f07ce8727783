package kubeconfig

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// ErrNoBackup is returned by [Store.Undo] when there is nothing left to revert.
var ErrNoBackup = errors.New("there is nothing to undo")

// Undone says what [Store.Undo] did.
type Undone struct {
	// Label is the one given to the update that was reverted.
	Label string
	// Files has those that were written: none, if all was reverted already or is kept.
	Files []string
	// Before and After are the merged kubeconfig on either side of the undo.
	Before, After *api.Config
	// Kept names the contexts that were left because they have changed since.
	Kept []string
}

// Undo reverts the last [Store.Update] that has a backup. A file that nobody
// has touched since gets its old bytes back. In any other, the entries that
// the update changed are reverted unless they have changed again.
func (s Store) Undo(ctx context.Context) (Undone, error) {
	var u undoing
	err := s.transact(ctx, func(files fileList) ([]revision, error) {
		u = undoing{store: s, files: files}
		return u.plan()
	}, func(revisions []revision) error {
		err := commit(revisions)
		if err == nil {
			u.spendBackups()
		}
		return err
	})
	if err != nil {
		return Undone{}, err
	}
	if len(u.Files) == 0 {
		u.spendBackups()
	}
	return u.Undone, nil
}

type undoing struct {
	Undone

	store Store
	files fileList
	id    int64
}

// newest returns the ID of the last backup of any of the files, or 0.
func (u *undoing) newest() int64 {
	ids := []int64{0}
	for _, f := range u.files {
		ids = append(ids, u.store.backupsOf(f).ids()...)
	}
	return slices.Max(ids)
}

func (u *undoing) spendBackups() {
	for _, f := range u.files {
		u.store.backupsOf(f).spend(u.id)
	}
}

func (u *undoing) plan() (revisions []revision, err error) {
	if u.store.BackupDir != "" {
		u.id = u.newest()
	}
	if u.id == 0 {
		return nil, ErrNoBackup
	}
	for _, f := range u.files {
		// Reverting a part of a file that has been wrecked would help nobody.
		if _, err := f.config(); slices.Contains(u.store.backupsOf(f).ids(), u.id) && (err != nil || len(f.data) == 0) {
			return nil, problem.New("%w", cmp.Or(err, fmt.Errorf("kubeconfig %s is empty or missing", f.path))).
				Try("to get it back as tfctx last wrote it, copy " + filepath.Join(u.store.backupsOf(f).dir(u.id), afterFile) + " over it")
		}
	}
	u.Before, err = u.files.merge()
	if err != nil {
		return nil, err
	}
	result := slices.Clone(u.files)
	for i, f := range u.files {
		if !slices.Contains(u.store.backupsOf(f).ids(), u.id) {
			continue
		}
		r, err := u.revert(f)
		if err != nil {
			return nil, err
		}
		if next := r.next.bytes(); !bytes.Equal(next, f.data) {
			revisions = append(revisions, r)
			u.Files = append(u.Files, f.path)
			result[i] = &file{path: f.path, data: next}
		}
	}
	u.After, err = result.merge()
	return revisions, err
}

func (u *undoing) revert(f *file) (revision, error) {
	folder := u.store.backupsOf(f)
	b, err := folder.get(u.id)
	if err != nil {
		return revision{}, err
	}
	u.Label = b.label
	before, errBefore := parse(b.before)
	after, errAfter := parse(b.after)
	if err := errors.Join(errBefore, errAfter); err != nil {
		return revision{}, folder.damaged(u.id, err)
	}
	if bytes.Equal(f.data, b.after) {
		return revision{f, content{b.before}}, nil
	}

	// Renaming back keeps the entry's place and comments, and what has been done to it since.
	if from, to, ok := revertibleRename(f.parsed, before, after); ok {
		return f.rename(to, from)
	}
	want, err := u.threeWay(f.parsed, before, after)
	if err != nil {
		return revision{}, err
	}
	e, err := diff(f.parsed, want)
	if err != nil || e.isEmpty() {
		return revision{f, content{f.data}}, err
	}
	e.restoreAsWritten(b.before)
	return f.apply(e, want)
}

// threeWay returns now without the change that led from before to after. A
// context stands or falls together with its cluster and user.
func (u *undoing) threeWay(now, before, after *api.Config) (*api.Config, error) {
	// A namespace chosen since is no reason to keep the rest.
	for name, c := range now.Contexts {
		if was := after.Contexts[name]; was != nil && was.Namespace != c.Namespace {
			was.Namespace = c.Namespace
			if before.Contexts[name] != nil {
				before.Contexts[name].Namespace = c.Namespace
			}
		}
	}
	made, errMade := diffKeys(before, after)
	since, errSince := diffKeys(after, now)
	differs, errDiffers := diffKeys(before, now)
	if err := errors.Join(errMade, errSince, errDiffers); err != nil {
		return nil, err
	}

	kept := map[entryKey]bool{}
	for _, config := range []*api.Config{now, before} {
		for name, c := range config.Contexts {
			own := []entryKey{{contextsKey, name}, {clustersKey, c.Cluster}, {usersKey, c.AuthInfo}}
			pending := func(k entryKey) bool { return made[k] && differs[k] }
			if slices.ContainsFunc(own, pending) && slices.ContainsFunc(own, func(k entryKey) bool { return since[k] && differs[k] }) {
				u.Kept = append(u.Kept, name)
				kept[own[0]], kept[own[1]], kept[own[2]] = true, true, true
			}
		}
	}
	slices.Sort(u.Kept)
	u.Kept = slices.Compact(u.Kept)

	want := now.DeepCopy()
	for _, s := range sections() {
		for k := range made {
			if k.section == s.key() && !kept[k] && !since[k] {
				s.copy(want, before, k.name)
			}
		}
	}
	if now.CurrentContext == after.CurrentContext {
		want.CurrentContext = before.CurrentContext
	}
	if now.Contexts[want.CurrentContext] != nil && want.Contexts[want.CurrentContext] == nil {
		want.CurrentContext = ""
	}
	return want, nil
}

type entryKey struct{ section, name string }

func diffKeys(a, b *api.Config) (map[entryKey]bool, error) {
	e, err := diff(a, b)
	keys := map[entryKey]bool{}
	for _, one := range e.entries {
		keys[entryKey{one.section.key(), one.name}] = true
	}
	return keys, err
}
