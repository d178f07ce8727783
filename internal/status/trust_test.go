package status

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// TestSyncedServerGetsNoNewSecret only prepares each attempt, and dials nothing.
func TestSyncedServerGetsNoNewSecret(t *testing.T) {
	const (
		anyHost = "https://planted.invalid"
		anyIP   = "https://192.0.2.1"
		plugin  = "exec {\napi_version = \"client.authentication.k8s.io/v1beta1\"\ncommand = \"gke-gcloud-auth-plugin\"\n}"
	)
	for _, test := range []struct {
		name, server, login string
		// These say what speaks for the server, besides a state.
		isHandWritten, isTrusted, isInCloud bool
		isTried                             bool
	}{
		{name: "the context's token", server: anyHost, login: `token = "planted"`, isTried: true},
		{name: "a token from the environment", server: anyHost},
		{name: "a cloud's login", server: anyHost, login: "token = \"\"\n" + plugin},
		{name: "a cloud's login at a bare address", server: anyIP, login: "token = \"\"\n" + plugin},
		{name: "another server name", server: anyHost, login: "token = \"planted\"\ntls_server_name = \"other\""},
		{name: "a context of the user's own", server: anyHost, isHandWritten: true, isTried: true},
		{name: "a trusted server", server: anyHost, isTrusted: true, isTried: true},
		{name: "a server that the cloud gives", server: anyIP, isInCloud: true, isTried: true},
	} {
		t.Run(test.name, func(t *testing.T) {
			t.Setenv("HOME", t.TempDir())
			t.Setenv("KUBE_TOKEN", "SECRET")
			config := api.NewConfig()
			config.Clusters["c"] = &api.Cluster{Server: test.server}
			config.AuthInfos["c"] = &api.AuthInfo{Token: "planted"}
			config.Contexts["c"] = &api.Context{Cluster: "c", AuthInfo: "c"}
			c := newChecker(Request{Contexts: contexts.New(config), Pool: cloud.NewPool()})
			if !test.isHandWritten {
				c.Contexts.Named("c").MarkStatus = mark.Ours
			}
			if test.isTrusted {
				c.Stack.TrustedHosts = []string{hostOf(test.server)}
			}
			if test.isInCloud {
				c.probes["c"] = &Probe{of: c.Contexts.Named("c"), Cloud: Cloud{State: Matches, Server: test.server}}
			}

			provider := providerOf(t, c, fmt.Sprintf("host = %q\n%s", test.server, test.login))
			_, err := c.prepareAttempt(&Party{provider: provider, Context: "c", Server: test.server})
			isRefused := err != nil && strings.Contains(err.Error(), "only a state has named")
			if test.isTried && err != nil || !test.isTried && !isRefused {
				t.Errorf("got %v, want it tried: %t", err, test.isTried)
			}
		})
	}
}

func providerOf(t *testing.T, c *checker, settings string) *wiring.Provider {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte("provider \"kubernetes\" {\n"+settings+"\n}\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := stack.NewOpener(c.Pool, time.Minute).Open(dir, stack.Request{Offline: true})
	w, err := wiring.New(t.Context(), s, c.Contexts)
	if err != nil {
		t.Fatal(err)
	}
	return w.Providers[0]
}
