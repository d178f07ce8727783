package tokencache

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	// longestWait bounds the wait for a holder that hangs, perhaps at a prompt.
	longestWait = 20 * time.Second
	pollEvery   = 10 * time.Millisecond
)

// Lock waits for a turn at fetching a token, among all processes that name the same
// file. A turn only saves calls, so if none can be had the caller goes on without one.
func Lock(ctx context.Context, path string) (unlock func()) {
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	// Without its folder the lock fails, which is dealt with below.
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	lock := flock.New(path)
	isHeld, _ := lock.TryLockContext(ctx, pollEvery)
	if !isHeld {
		return func() {}
	}
	return func() {
		// Removing the file can let two in at once, but only after the token has been stored for both.
		_ = lock.Unlock()
		_ = os.Remove(path)
	}
}

// TryHold takes a lock that may be held for as long as a person thinks. Its file stays, so that
// two never get in at once. Where no file can be locked, it is not busy.
func TryHold(path string) (unlock func(), isBusy bool) {
	// Without its folder the lock fails, and so is not busy.
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	lock := flock.New(path)
	isHeld, err := lock.TryLock()
	return func() { _ = lock.Unlock() }, !isHeld && err == nil
}

// Hold waits for the lock of [TryHold] until ctx ends.
func Hold(ctx context.Context, path string) (unlock func()) {
	lock := flock.New(path)
	// The caller sees for itself whether ctx has ended.
	_, _ = lock.TryLockContext(ctx, pollEvery)
	return func() { _ = lock.Unlock() }
}
