package cloud

import (
	"cmp"
	"math/rand/v2"
	"net/http"
	"time"
)

// Attempts is how often a call is tried that is throttled or meets a server's fault.
const Attempts = 5

// turns takes the place of Attempts where a rate limit says when to come back. Many
// calls then share each window, and one may lose several in a row with nothing amiss.
const turns = 30

type retrier struct{ next http.RoundTripper }

func (r retrier) RoundTrip(request *http.Request) (*http.Response, error) {
	for attempt := 1; ; attempt++ {
		response, err := r.next.RoundTrip(request)
		if err != nil || request.ContentLength != 0 {
			return response, err
		}
		pause, again := pauseAfter(response, attempt)
		if !again {
			return response, nil
		}
		response.Body.Close()
		select {
		case <-request.Context().Done():
			return nil, request.Context().Err()
		case <-time.After(pause):
		}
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
