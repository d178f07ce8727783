package kubeconfig

import (
	"context"
	"os"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// The aws CLI, az, gcloud and kubectl empty a kubeconfig and then fill it, and
// most of them take no lock. A file that may be in between is believed only
// once it has been left alone for a while.
const (
	// settleTime is the wait for a file that looks cut short, or is open for writing.
	settleTime = time.Second
	// stalledTime is the wait for a file that is both.
	stalledTime = 5 * time.Second
	// maxSettling is how long a file that never comes to rest is watched.
	maxSettling = 30 * time.Second

	pollInterval = 10 * time.Millisecond
)

// settle returns once none of the files may be half written.
func (files fileList) settle(ctx context.Context) error {
	start := time.Now()
	for {
		f := files.firstUnsettled()
		if f == nil {
			return nil
		}
		if time.Since(start) > maxSettling {
			return problem.New("another program keeps writing kubeconfig %s; nothing was changed", f.path).
				Try("let it finish, and try again")
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollInterval):
		}
		if _, err := files.refresh(); err != nil {
			return err
		}
	}
}

func (files fileList) firstUnsettled() *file {
	for _, f := range files {
		if !f.isSettled() {
			return f
		}
	}
	return nil
}

func (f *file) isSettled() bool {
	if f.info == nil || !f.info.Mode().IsRegular() {
		return true
	}
	// While the system is emptying a file, it may still show the old time.
	if len(f.data) == 0 && isOpenForWriting(f.path) {
		return time.Since(f.readAt) >= stalledTime
	}
	// A file that is dated in the future ages by our own clock.
	age := max(time.Since(f.info.ModTime()), time.Since(f.readAt))
	if age >= stalledTime || isStamped(f.info.ModTime()) {
		return true
	}
	isOpen := isOpenForWriting(f.path)
	if !isOpen && age >= settleTime {
		return true
	}
	if f.looksCutShort() {
		return false
	}
	return !isOpen || age >= settleTime
}

// stampOffset is the part below a millisecond of the modification time of every
// file that we write. Such a file came by a rename and is whole, however it
// looks, so one switch never makes the next wait.
const stampOffset = 731_900 * time.Nanosecond

// stamp marks a file as written by us. Where that fails, or the file system's
// clock is too coarse, the file is treated like any other program's.
func stamp(path string) {
	modified := time.Now().Add(-stampOffset).Truncate(time.Millisecond).Add(stampOffset)
	_ = os.Chtimes(path, time.Time{}, modified)
}

func isStamped(modified time.Time) bool {
	return modified.Sub(modified.Truncate(time.Millisecond)) == stampOffset
}
