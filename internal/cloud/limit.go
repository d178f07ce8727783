package cloud

import (
	"context"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Clock measures the time that counts against a limit. It stands still while a person is being waited for.
type Clock struct {
	mu sync.Mutex
	// counted is the time up to the last pause, and resumed is when that ended.
	counted time.Duration
	resumed time.Time
	pauses  int
}

type clockKey struct{}

// WithClock makes the limits of ctx go by a new clock.
func WithClock(ctx context.Context) (context.Context, *Clock) {
	clock := &Clock{resumed: time.Now()}
	return context.WithValue(ctx, clockKey{}, clock), clock
}

// Pause stops the clock until resume is called.
func (c *Clock) Pause() (resume func()) {
	c.addPauses(1)
	return func() { c.addPauses(-1) }
}

func (c *Clock) elapsed() time.Duration { return c.addPauses(0) }

// addPauses brings the count up to date first, and returns it.
func (c *Clock) addPauses(n int) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.pauses == 0 {
		c.counted += now.Sub(c.resumed)
	}
	c.resumed = now
	c.pauses += n
	return c.counted
}

// Limit gives ctx the deadline of --timeout, with a cause that says so.
func Limit(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return LimitWithCause(ctx, timeout, problem.New("no answer within %s", timeout).Try("try again, or allow more with --timeout"))
}

// LimitWithCause ends ctx after some time, by its [Clock] if it has one.
func LimitWithCause(ctx context.Context, timeout time.Duration, cause error) (context.Context, context.CancelFunc) {
	clock, hasClock := ctx.Value(clockKey{}).(*Clock)
	if !hasClock {
		return context.WithTimeoutCause(ctx, timeout, cause)
	}
	// The shortest wait keeps a paused clock with little time left from being read without rest.
	const shortestWait = 10 * time.Millisecond
	ctx, cancel := context.WithCancelCause(ctx)
	end := clock.elapsed() + timeout
	go func() {
		for left := timeout; left > 0; left = end - clock.elapsed() {
			select {
			case <-ctx.Done():
				return
			case <-time.After(max(left, shortestWait)):
			}
		}
		cancel(cause)
	}()
	return ctx, func() { cancel(nil) }
}
