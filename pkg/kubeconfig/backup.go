package kubeconfig

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// maxBackups is how many changes to one file can be undone.
const maxBackups = 10

// A backup is the directory BackupDir/HASH/ID, which holds these files. HASH
// stands for the kubeconfig's real path. ID is a time in nanoseconds, and is
// shared by the backups of a change that touched several kubeconfigs.
const (
	beforeFile = "before"
	afterFile  = "after"
	labelFile  = "label"
	pathFile   = "path" // for people who look for a backup by hand
)

// backupFolder is the directory that holds one kubeconfig's backups.
type backupFolder string

func (s Store) backupsOf(f *file) backupFolder {
	sum := sha256.Sum256([]byte(f.real))
	return backupFolder(filepath.Join(s.BackupDir, hex.EncodeToString(sum[:8])))
}

func (s backupFolder) dir(id int64) string {
	return filepath.Join(string(s), strconv.FormatInt(id, 10))
}

// ids returns the backups, oldest first.
func (s backupFolder) ids() []int64 {
	entries, _ := os.ReadDir(string(s)) // no directory, no backups
	var ids []int64
	for _, e := range entries {
		if id, err := strconv.ParseInt(e.Name(), 10, 64); err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids
}

func (s backupFolder) put(id int64, label string, r revision) error {
	draft := filepath.Join(string(s), "new")
	_ = os.RemoveAll(draft)
	defer os.RemoveAll(draft)
	if err := os.MkdirAll(draft, 0o700); err != nil {
		return err
	}
	for name, data := range map[string]content{beforeFile: {r.data}, afterFile: r.next, labelFile: {[]byte(label)}, pathFile: {[]byte(r.real)}} {
		if err := writeSynced(filepath.Join(draft, name), data, nil); err != nil {
			return err
		}
	}
	return os.Rename(draft, s.dir(id))
}

// spend takes a backup out of undo's way. It is kept, since it may be the only
// copy of something, until later backups push it out.
func (s backupFolder) spend(id int64) { _ = os.Rename(s.dir(id), s.dir(id)+".undone") }

// drop removes a backup in one step, so that a kill leaves no half of one.
func (s backupFolder) drop(dir string) {
	trash := filepath.Join(string(s), "old")
	_ = os.RemoveAll(trash)
	_ = os.Rename(dir, trash)
	_ = os.RemoveAll(trash)
}

// trim drops the oldest backups, spent or not, beyond the limit.
func (s backupFolder) trim() {
	entries, _ := os.ReadDir(string(s)) // in order of name, and so of time
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.Name()[0] > '9' })
	for _, e := range entries[:max(len(entries)-maxBackups, 0)] {
		s.drop(filepath.Join(string(s), e.Name()))
	}
}

// backup is one change to one file.
type backup struct {
	label         string
	before, after []byte
}

func (s backupFolder) get(id int64) (backup, error) {
	var b backup
	var label []byte
	for name, into := range map[string]*[]byte{beforeFile: &b.before, afterFile: &b.after, labelFile: &label} {
		var err error
		*into, err = os.ReadFile(filepath.Join(s.dir(id), name))
		if err != nil {
			return backup{}, s.damaged(id, problem.OS(err))
		}
	}
	b.label = string(label)
	return b, nil
}

func (s backupFolder) damaged(id int64, cause error) error {
	return problem.New("the backup %s is damaged: %w", s.dir(id), cause).Try("remove that directory to reach the backups before it")
}

// backUp keeps both sides of the revisions, provided that write succeeds.
func (s Store) backUp(label string, revisions []revision, write func() error) (err error) {
	if s.BackupDir == "" {
		return write()
	}
	id := time.Now().UnixNano()
	for _, r := range revisions {
		id = slices.Max(append(s.backupsOf(r.file).ids(), id-1)) + 1 // the clock may have gone back
	}
	defer func() {
		for _, r := range revisions {
			folder := s.backupsOf(r.file)
			if err == nil || errors.Is(err, errHalfDone) {
				folder.trim()
			} else {
				folder.drop(folder.dir(id))
			}
		}
	}()
	for _, r := range revisions {
		if err := s.backupsOf(r.file).put(id, label, r); err != nil {
			return problem.New("cannot back up %s in %s: %w", r.path, s.BackupDir, problem.OS(err)).
				Try("free some space there, or point XDG_STATE_HOME at a writable directory; the kubeconfig is as it was")
		}
	}
	return write()
}
