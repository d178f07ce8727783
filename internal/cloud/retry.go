package cloud

import (
	"math/rand/v2"
	"net/http"
	"strconv"
	"time"
)

// Attempts is how often a call is tried that is throttled or meets a server's fault.
const Attempts = 5

// Retrying is a transport for requests with no body whose client does not
// retry by itself. It follows no redirect, which could take a token elsewhere.
func Retrying(next http.RoundTripper) *http.Client {
	return &http.Client{Transport: retrier{next}, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
}

type retrier struct{ next http.RoundTripper }

func (r retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := r.next.RoundTrip(request)
		if err != nil || attempt == Attempts || response.StatusCode != http.StatusTooManyRequests && response.StatusCode < 500 {
			return response, err
		}
		response.Body.Close()
		pause := Backoff(attempt)
		if seconds, err := strconv.Atoi(response.Header.Get("Retry-After")); err == nil {
			pause = max(pause, time.Duration(seconds)*time.Second)
		}
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(pause):
		}
	}
}

// Backoff is the pause after an attempt: about a quarter of a second, doubling.
func Backoff(attempt int) time.Duration {
	ceiling := 150 * time.Millisecond << min(attempt, Attempts)
	return ceiling/2 + rand.N(ceiling/2)
}
