package cloud

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// Transport makes an [http.RoundTripper] of a function.
type Transport func(*http.Request) (*http.Response, error)

// RoundTrip implements [http.RoundTripper].
func (t Transport) RoundTrip(r *http.Request) (*http.Response, error) { return t(r) }

// Retrying is a client for requests that can be repeated, and whose replies are bounded.
// It follows no redirect, which could take a token elsewhere.
func Retrying(next http.RoundTripper) *http.Client {
	return &http.Client{Transport: retrier{Bounded(next)}, CheckRedirect: Stay}
}

// Stay is the policy of following no redirect.
func Stay(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

// Signing is a retrying client that sends the requests for one origin through
// sign and own. Where a redirect or a link leads elsewhere, it goes with no credentials.
func Signing(origin *url.URL, own http.RoundTripper, sign func(*http.Request)) *http.Client {
	route := Transport(func(r *http.Request) (*http.Response, error) {
		r = r.Clone(r.Context())
		r.Header.Del("Referer")
		switch {
		case r.URL.Scheme == origin.Scheme && strings.EqualFold(r.URL.Host, origin.Host):
			sign(r)
			return own.RoundTrip(r)
		case r.URL.Scheme != "https" && !IsLoopback(r.URL) || IsLoopback(r.URL) && !IsLoopback(origin):
			return nil, errors.New("it redirects to an address that is not safe to follow")
		default:
			return http.DefaultTransport.RoundTrip(r)
		}
	})
	return &http.Client{Transport: retrier{Bounded(route)}}
}

// Get sends a GET.
func Get(ctx context.Context, client *http.Client, address string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, errors.New("its address is not a URL")
	}
	return client.Do(request)
}

// IsLoopback reports whether a URL is on this machine.
func IsLoopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || u.Hostname() == "localhost"
}
