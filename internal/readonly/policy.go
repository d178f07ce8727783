package readonly

import (
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
)

// refusal says what is wrong with a request, in words that fit "... is refused".
// It returns "" for a request that may pass.
func refusal(request *http.Request, body []byte) string {
	if !isPlainPath(request.URL) {
		return "a path in an unusual form"
	}
	// These come before the methods, because kubectl opens an exec with a GET.
	target := parseTarget(request.URL.Path)
	if target.tunnel != "" {
		return target.tunnel
	}
	if asksForUpgrade(request.Header) {
		return "an upgrade of the connection"
	}
	if overridesMethod(request.Header) {
		return "a header that overrides the method"
	}

	switch {
	case slices.Contains([]string{http.MethodGet, http.MethodHead, http.MethodOptions}, request.Method):
		return ""
	case request.Method == http.MethodPost && target.isReview():
		return ""
	case isDryRun(request, target, body):
		return ""
	default:
		return request.Method + " " + request.URL.Path
	}
}

// isPlainPath reports whether a path can be read in only one way, so that
// the server, and any gateway before it, see the path that was judged here.
func isPlainPath(u *url.URL) bool {
	// RawPath is set only where a character is escaped that need not be, such as a slash.
	if u.RawPath != "" || u.Host != "" || !strings.HasPrefix(u.Path, "/") {
		return false
	}
	if strings.ContainsAny(u.Path, `%\;?#`) || strings.ContainsFunc(u.Path, unicode.IsControl) {
		return false
	}
	clean := path.Clean(u.Path)
	return u.Path == clean || clean != "/" && u.Path == clean+"/"
}

func asksForUpgrade(header http.Header) bool {
	connection := strings.ToLower(strings.Join(header.Values("Connection"), ","))
	return len(header.Values("Upgrade")) > 0 || strings.Contains(connection, "upgrade")
}

// overridesMethod finds the headers for which some gateways turn a GET into another method.
func overridesMethod(header http.Header) bool {
	return header.Get("X-Http-Method-Override")+header.Get("X-Http-Method")+header.Get("X-Method-Override") != ""
}
