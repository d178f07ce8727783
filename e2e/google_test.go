//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// googleEnv starts as much of the GKE API as the google provider needs. Its
// one cluster is the API server beta.
var googleEnv = sync.OnceValue(func() []string {
	_, beta := servers()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodConnect:
			// The provider asks Google who it is, and retries for minutes unless it is refused.
			w.WriteHeader(http.StatusForbidden)
		case r.Method != http.MethodGet, strings.Contains(r.URL.Path, "/operations/"):
			fmt.Fprint(w, `{"name": "operation", "status": "DONE"}`)
		case strings.HasSuffix(r.URL.Path, "/clusters/beta"):
			fmt.Fprintf(w, `{"name": "beta", "location": "europe-west1", "status": "RUNNING", "initialNodeCount": 1,
				"endpoint": %q, "masterAuth": {"clusterCaCertificate": %q},
				"resourceLabels": {"goog-terraform-provisioned": "true"}, "networkConfig": {"network": "projects/acme/global/networks/default"},
				"legacyAbac": {}, "shieldedNodes": {"enabled": true},
				"controlPlaneEndpointsConfig": {"dnsEndpointConfig": {}, "ipEndpointsConfig": {"enabled": true, "enablePublicEndpoint": true}}}`,
				beta.address(), fixture.Base64(beta.ca.certPEM()))
		default:
			http.NotFound(w, r)
		}
	}))
	return []string{"GOOGLE_CONTAINER_CUSTOM_ENDPOINT=" + server.URL + "/v1/", "GOOGLE_OAUTH_ACCESS_TOKEN=google-token", "HTTPS_PROXY=" + server.URL}
})
