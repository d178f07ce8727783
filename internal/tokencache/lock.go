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
