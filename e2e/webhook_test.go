//go:build e2e

package e2e

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

func awsSecret(keyID string) string { return "secret-of-" + keyID }

// reviewToken answers the API server's TokenReview, as each cloud's own webhook would.
func (s *apiServer) reviewToken(w http.ResponseWriter, r *http.Request) {
	var review struct{ Spec struct{ Token string } }
	must(json.NewDecoder(r.Body).Decode(&review))
	name := map[string]string{"entra-token": "entra-user", "google-token": "google-user"}[review.Spec.Token]
	if keyID, ok := s.verifyEKSToken(review.Spec.Token); ok {
		name = "aws-" + keyID
	}
	group := "system:masters"
	if review.Spec.Token == "guest-token" {
		name, group = "guest", "guests"
	}
	s.users.Store(name, true)
	fmt.Fprintf(w, `{"apiVersion": "authentication.k8s.io/v1", "kind": "TokenReview",
		"status": {"authenticated": %t, "user": {"username": %q, "groups": [%q]}}}`, name != "", name, group)
}

// wantOnlyUser checks who has logged in by token since s.users was cleared.
func (s *apiServer) wantOnlyUser(t *testing.T, want string) {
	t.Helper()
	var seen []string
	for name := range s.users.Range {
		seen = append(seen, fmt.Sprint(name))
	}
	if len(seen) != 1 || seen[0] != want {
		t.Fatalf("%s saw %q, want %s alone", s.name, seen, want)
	}
}

// verifyEKSToken signs the token's request again, for this cluster's name and
// region. The name is in no part of the token but its signature.
func (s *apiServer) verifyEKSToken(token string) (keyID string, ok bool) {
	encoded, ok := strings.CutPrefix(token, "k8s-aws-v1.")
	if !ok {
		return "", false
	}
	// The host is moto's where that stands for STS, so the region is checked in the scope.
	signed := got(url.Parse(string(got(base64.RawURLEncoding.DecodeString(encoded)))))
	query := signed.Query()
	signature, date := query.Get("X-Amz-Signature"), query.Get("X-Amz-Date")
	query.Del("X-Amz-Signature")
	keyID, _, _ = strings.Cut(query.Get("X-Amz-Credential"), "/")

	digest := func(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }
	request := strings.Join([]string{
		"GET", "/", query.Encode(), "host:" + signed.Host, "x-k8s-aws-id:" + s.name, "", "host;x-k8s-aws-id", digest(""),
	}, "\n")
	scope := []string{date[:len("20060102")], s.region, "sts", "aws4_request"}
	key := []byte("AWS4" + awsSecret(keyID))
	for _, text := range append(scope, strings.Join([]string{"AWS4-HMAC-SHA256", date, strings.Join(scope, "/"), digest(request)}, "\n")) {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(text))
		key = mac.Sum(nil)
	}
	return keyID, hex.EncodeToString(key) == signature
}
