package google

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// withLog returns a context whose lines of --verbose are gathered.
func withLog(t *testing.T) (context.Context, *strings.Builder) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CLOUDSDK_CONFIG", t.TempDir())
	var lines strings.Builder
	log := verbose.New(func(line string) { lines.WriteString(line + "\n") })
	return verbose.With(t.Context(), log), &lines
}

func TestVerboseHidesWhereAFederatedLoginGetsItsToken(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"access_token": "token", "expires_in": 3600}`)
	}))
	defer server.Close()
	credentials := fmt.Sprintf(`{
		"type": "external_account",
		"audience": "pool",
		"subject_token_type": "urn:ietf:params:oauth:token-type:jwt",
		"token_url": "%[1]s/token",
		"credential_source": {"url": "%[1]s/jobs/SECRET"}
	}`, server.URL)

	ctx, lines := withLog(t)
	if _, err := (Source{Credentials: credentials, Own: true}).baseToken(ctx); err != nil {
		t.Fatal(err)
	}
	want := "GET " + server.Listener.Addr().String() + "/(hidden), 200"
	if got := lines.String(); !strings.Contains(got, want) || strings.Contains(got, "SECRET") {
		t.Errorf("the log is:\n%swant %q and no secret", got, want)
	}
}

func TestVerboseNamesOnlyAKeyFileThatExists(t *testing.T) {
	path := filepath.Join(t.TempDir(), "key.json")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	tests := map[string]string{
		path:                        "Google login of gcloud, file " + path + "\n",
		`{"private_key": "SECRET"}`: "Google login of gcloud, file that is missing\n",
	}
	for value, want := range tests {
		ctx, lines := withLog(t)
		t.Setenv("CLOUDSDK_AUTH_ACCESS_TOKEN_FILE", value)
		TokenRequest{}.recordGcloud(ctx, time.Now(), nil)
		if got := lines.String(); !strings.HasSuffix(got, want) {
			t.Errorf("the log is %q, want it to end in %q", got, want)
		}
	}
}
