package platform_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// FuzzScan holds that no bytes give a cluster without TLS, or a login command that is not ours.
func FuzzScan(f *testing.F) {
	for _, c := range []fixture.Cluster{"eks:a", "aks:a", "aks:a,entra", "gke:a", "gke:a,noip", "kind:a", "digitalocean:a", "eks:a,as=output"} {
		f.Add(fixture.State("a", 1, c))
		f.Add(append([]byte("log\r\n"), fixture.State("", 0, c)...))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		state, err := tfstate.Read(bytes.NewReader(data), platform.Wants)
		if err != nil {
			return
		}
		for _, s := range platform.Scan(state, "key").Sightings {
			if !strings.HasPrefix(s.Endpoints.Default, "https://") {
				t.Fatalf("the server is %q", s.Endpoints.Default)
			}
			if user, err := platform.Login(s, platform.Options{}); err == nil && user.Exec != nil {
				if login, ok := platform.Recognise(user.Exec); !ok || login.Platform != s.Platform || login.Options.AWSProfile+login.Options.AWSRoleARN != "" {
					t.Fatalf("the login is %+v", user.Exec)
				}
			}
		}
	})
}
