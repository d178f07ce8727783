package google

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// quotaProject returns the project that the user has chosen to count calls against,
// or "". credentials is the content of the file that they log in with, if any.
func quotaProject(credentials []byte) string {
	var file struct {
		Project string `json:"quota_project_id"`
	}
	_ = json.Unmarshal(credentials, &file) // a login may have no file
	configured := property("billing", "quota_project")
	// Words in capitals, such as LEGACY, are gcloud's modes and not projects.
	if configured != strings.ToLower(configured) {
		configured = ""
	}
	return cmp.Or(os.Getenv("GOOGLE_CLOUD_QUOTA_PROJECT"), configured, file.Project)
}

// withQuotaProject names a quota project in requests that have no body. A login may be
// refused that project and yet be let in without one, so a refused request is sent again.
func withQuotaProject(project string, next http.RoundTripper) http.RoundTripper {
	if project == "" {
		return next
	}
	return cloud.Transport(func(plain *http.Request) (*http.Response, error) {
		named := plain.Clone(plain.Context())
		named.Header.Set("X-Goog-User-Project", project)
		first, err := next.RoundTrip(named)
		if err != nil || first.StatusCode != http.StatusForbidden {
			return first, err
		}
		refusal, _ := io.ReadAll(first.Body) // it is in memory already
		first.Body = io.NopCloser(bytes.NewReader(refusal))

		second, err := next.RoundTrip(plain)
		if err != nil || second.StatusCode != http.StatusForbidden || bytes.Contains(refusal, []byte("USER_PROJECT_DENIED")) {
			return second, err
		}
		// Of two refusals, the first is about the user's own project.
		second.Body.Close()
		return first, nil
	})
}
