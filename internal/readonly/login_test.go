package readonly

import (
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
)

// countingLogin returns a user whose program gives token-1, then token-2, and so on.
// The program fails once the file that it counts in is gone.
func countingLogin(t *testing.T, expiry string) (user *api.AuthInfo, counter string) {
	t.Helper()
	if runtime.GOOS == "windows" {
		t.Skip("the login program is a shell script")
	}
	counter = filepath.Join(t.TempDir(), "runs")
	must(t, os.WriteFile(counter, nil, 0o600))
	const script = `test -f "$0" && echo >>"$0" && printf '{"status": {"token": "token-%d", "expirationTimestamp": "%s"}}' $(wc -l <"$0") "$1"`
	return &api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1beta1",
		Command:    "sh",
		Args:       []string{"-c", script, counter, expiry},
	}}, counter
}

func TestAnExpiredTokenIsRenewed(t *testing.T) {
	user, counter := countingLogin(t, "2001-01-01T00:00:00Z")
	c := open(t, fakeCluster(t, echoLogin), user)
	c.want("GET", pods, "", "Bearer token-2")

	must(t, os.Remove(counter))
	c.want("GET", pods, "", "502 Bad Gateway tfctx: context prod: its login fails")
	must(t, os.WriteFile(counter, nil, 0o600))
	c.want("GET", pods, "", "Bearer token-1")
}

func TestATokenLastsUntilTheServerRefusesIt(t *testing.T) {
	var valid atomic.Int32
	user, _ := countingLogin(t, "2999-01-01T00:00:00Z")
	c := open(t, fakeCluster(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != fmt.Sprint("Bearer token-", valid.Load()) {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = io.Copy(w, r.Body)
	}), user)
	for _, number := range []int32{1, 1, 2, 2} {
		valid.Store(number)
		c.want("POST", pods+"?dryRun=All", "the body", "200 OK the body")
	}
	valid.Store(0)
	c.want("GET", pods, "", "401")
}

func TestRenewedOIDCTokensAreWrittenBack(t *testing.T) {
	var renewals atomic.Int32
	expired := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp": 1}`)) + ".e30"
	issuer := fakeCluster(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch {
		case r.URL.Path != "/token":
			fmt.Fprintf(w, `{"token_endpoint": "https://%s/token"}`, r.Host)
		case r.FormValue("refresh_token") == fmt.Sprint("refresh-", renewals.Load()):
			fmt.Fprintf(w, `{"access_token": "a", "id_token": %q, "refresh_token": "refresh-%d"}`, expired, renewals.Add(1))
		default:
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		}
	})
	c := open(t, fakeCluster(t, echoLogin), &api.AuthInfo{AuthProvider: &api.AuthProviderConfig{Name: "oidc", Config: map[string]string{
		"idp-issuer-url":                 issuer.Server,
		"idp-certificate-authority-data": base64.StdEncoding.EncodeToString(issuer.CertificateAuthorityData),
		"client-id":                      "kubernetes",
		"refresh-token":                  "refresh-0",
	}}})
	for _, want := range []string{"refresh-1", "refresh-2"} {
		c.want("GET", pods, "", "Bearer "+expired)
		config, err := clientcmd.LoadFromFile(c.origin)
		must(t, err)
		if config.AuthInfos["u"].AuthProvider.Config["refresh-token"] != want {
			t.Fatalf("the kubeconfig lacks %s", want)
		}
	}
	renewals.Add(1)
	c.want("GET", pods, "", "its OIDC tokens cannot be renewed")
}
