package cloud

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

// TestRetrying runs on synctest's clock, so the pauses cost nothing.
func TestRetrying(t *testing.T) {
	for _, test := range []struct {
		status, calls int
		header        string
		least, most   time.Duration
	}{
		{status: 403, calls: 1},
		{status: 200, header: "X-RateLimit-Reset: 0.5", calls: 1},
		{status: 503, calls: Attempts, least: 2 * time.Second, most: 5 * time.Second},
		{status: 503, header: "Retry-After: 10", calls: Attempts, least: 40 * time.Second, most: 40 * time.Second},
		{status: 429, calls: Attempts, least: 2 * time.Second, most: 5 * time.Second},
		{status: 429, header: "X-RateLimit-Reset: 0.5", calls: turns, least: 15 * time.Second, most: 25 * time.Second},
		{status: 429, header: "X-RateLimit-Reset: 1800000000", calls: Attempts, least: 2 * time.Second, most: 5 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			calls, start := 0, time.Now()
			response, err := Get(t.Context(), Retrying(Transport(func(*http.Request) (*http.Response, error) {
				calls++
				header := http.Header{}
				if name, value, ok := strings.Cut(test.header, ": "); ok {
					header.Set(name, value)
				}
				return &http.Response{StatusCode: test.status, Header: header, Body: io.NopCloser(strings.NewReader("{}"))}, nil
			})), "https://api.test")
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			if waited := time.Since(start); calls != test.calls || waited < test.least || waited > test.most {
				t.Errorf("%+v: %d calls, with pauses of %s in all", test, calls, waited)
			}
		})
	}
}
