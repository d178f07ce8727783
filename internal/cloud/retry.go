package cloud

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"time"
)

// Attempts is how often a call is tried that is throttled, meets a server's fault or loses its connection.
const Attempts = 5

// turns takes the place of Attempts where a rate limit says when to come back. Many
// calls then share each window, and one may lose several in a row with nothing amiss.
const turns = 30

type retrier struct{ next http.RoundTripper }

func (r retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	// A body can be sent only once.
	if request.ContentLength != 0 {
		return r.next.RoundTrip(request)
	}
	for attempt := 1; ; attempt++ {
		response, err := r.next.RoundTrip(request)
		pause := Backoff(attempt)
		again := isDropped(err) && attempt < Attempts
		if err == nil {
			pause, again = pauseAfter(response, attempt)
		}
		if !again {
			return response, err
		}
		if response != nil {
			response.Body.Close()
		}
		if err := Pause(request.Context(), pause); err != nil {
			return nil, err
		}
	}
}

// isDropped reports whether a connection was made and then lost. One that cannot be
// made, for a wrong name, port or certificate, would only fail again.
func isDropped(err error) bool {
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op == "read" || failure.Op == "write"
	}
	return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}

// Pause waits for a time, unless ctx ends first.
func Pause(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

// pauseAfter says whether a reply calls for another attempt, and when.
func pauseAfter(response *http.Response, attempt int) (pause time.Duration, again bool) {
	// Both are in seconds. The second is HCP Terraform's, and has a fraction.
	asked, err := time.ParseDuration(cmp.Or(response.Header.Get("Retry-After"), response.Header.Get("X-Ratelimit-Reset")) + "s")
	// Other servers give a date in that header, as seconds since 1970.
	if err != nil || asked > time.Hour {
		asked = -1
	}
	throttled := response.StatusCode == http.StatusTooManyRequests
	if throttled && asked >= 0 {
		return asked + Backoff(1), attempt < turns
	}
	return max(asked, Backoff(attempt)), attempt < Attempts && (throttled || response.StatusCode >= http.StatusInternalServerError)
}

// Backoff is the pause after an attempt: about a quarter of a second, doubling.
func Backoff(attempt int) time.Duration {
	ceiling := 150 * time.Millisecond << min(attempt, Attempts)
	return ceiling/2 + rand.N(ceiling/2)
}
