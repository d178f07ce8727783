package kubeconfig

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

const (
	// staleAge is when a lock that names no holder on this machine is broken.
	staleAge = time.Minute
	// maxWait is how long a living holder is waited for.
	maxWait = 2 * time.Minute
	// quietWait is how long waiting goes unmentioned.
	quietWait = 2 * time.Second
)

// lockSet holds kubectl's lock, a file named PATH.lock, on several kubeconfigs.
// kubectl's own is empty. Ours names its holder, who also keeps it open, so
// one left by a killed process is known at once.
type lockSet struct {
	notify func(string)
	paths  []string
	held   []*os.File
}

// cover makes sure that the revisions' files are locked. Locks are always
// taken together and in order, so two processes cannot wait for each other.
func (s *lockSet) cover(ctx context.Context, revisions []revision) error {
	paths := slices.Clone(s.paths)
	for _, r := range revisions {
		if err := r.prepare(); err != nil {
			return err
		}
		paths = append(paths, r.real+".lock")
		// kubectl locks beside a symlink; others may come by the real path.
		if isSymlink(r.path) {
			paths = append(paths, filepath.Join(realPath(filepath.Dir(r.path)), filepath.Base(r.path)+".lock"))
		}
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	if len(paths) == len(s.paths) {
		return nil
	}
	s.release()
	for _, path := range paths {
		f, err := s.acquire(ctx, path)
		if err != nil {
			return err
		}
		s.paths = append(s.paths, path)
		s.held = append(s.held, f)
	}
	return nil
}

func (s *lockSet) release() {
	for i, f := range s.held {
		unlock(f, s.paths[i])
	}
	s.paths = nil
	s.held = nil
}

func (s *lockSet) say(format string, args ...any) {
	if s.notify != nil {
		s.notify(fmt.Sprintf(format, args...))
	}
}

func (s *lockSet) acquire(ctx context.Context, path string) (*os.File, error) {
	start, mentioned := time.Now(), false
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		waited := time.Since(start)
		f, err := placeLock(path, func() bool { return s.breakStale(path, waited) })
		switch {
		case err == nil:
			return f, nil
		case !errors.Is(err, fs.ErrExist):
			return nil, problem.New("cannot create the lock %s: %w; nothing was changed", path, problem.OS(err)).Try(writeRemedy(err))
		case waited > maxWait:
			return nil, problem.New("%s is still held by %s", path, holderOf(path)).Try("let that process finish, or end it")
		case waited > quietWait && !mentioned:
			mentioned = true
			s.say("waiting for %s, held by %s", path, holderOf(path))
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(pause/2 + rand.N(pause)): //nolint:gosec // jitter
		}
	}
}

// breakStale removes a lock whose holder is gone, and reports whether it did.
func (s *lockSet) breakStale(path string, waited time.Duration) bool {
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	if strings.HasSuffix(holderOf(path), hostSuffix()) {
		if removed, known := removeAbandoned(path); known {
			return removed
		}
	}
	// A lock dated in the future ages by our own clock.
	age := time.Since(info.ModTime())
	if age < 0 {
		age = waited
	}
	if age < staleAge || os.Remove(path) != nil {
		return false
	}
	s.say("removed %s, a lock left behind %s ago", path, age.Round(time.Second))
	return true
}

const holderPrefix = "kubectl-tfctx, process "

func holderLine() string { return fmt.Sprintf("%s%d%s\n", holderPrefix, os.Getpid(), hostSuffix()) }

func hostSuffix() string {
	host, _ := os.Hostname() // without a name, all machines count as one
	return " on " + host
}

func holderOf(path string) string {
	if text, _ := os.ReadFile(path); strings.HasPrefix(string(text), holderPrefix) {
		return strings.TrimSpace(string(text))
	}
	return "kubectl or another program; it is broken once it is a minute old"
}

// createHeld creates a lock file that names us and shows that we are alive.
func createHeld(path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	hold(f)
	if _, err := f.WriteString(holderLine()); err != nil {
		unlock(f, path)
		return nil, err
	}
	return f, nil
}
