package main

import (
	"crypto/sha1"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

const ssoProfiles = 10

// expiredSSO is a home whose profiles, p0 and on, share one SSO token that has expired.
type expiredSSO struct {
	scratch

	cloud *fixture.Cloud
	env   []string
}

func newExpiredSSO(t *testing.T) expiredSSO {
	t.Helper()
	// The latency keeps the first call open while the others start.
	s := expiredSSO{scratch: newScratch(t), cloud: &fixture.Cloud{PageSize: 100, Latency: 300 * time.Millisecond}}
	env, stop := s.cloud.Start(s.home)
	t.Cleanup(stop)
	s.env = env

	config := []byte("[sso-session corp]\nsso_start_url = https://sso.invalid/start\nsso_region = us-east-1\n")
	for i := range ssoProfiles {
		config = fmt.Appendf(config, "[profile p%[1]d]\nsso_session = corp\nsso_account_id = %012[1]d\nsso_role_name = Admin\n", i)
	}
	s.write(".aws/config", config)
	s.write(fmt.Sprintf(".aws/sso/cache/%x.json", sha1.Sum([]byte("corp"))),
		[]byte(`{"accessToken": "old", "expiresAt": "2020-01-01T00:00:00Z", "refreshToken": "first", "clientId": "id", "clientSecret": "s"}`))
	return s
}

func (s expiredSSO) runAtOnce(lines ...string) {
	var all sync.WaitGroup
	for _, line := range lines {
		all.Go(func() {
			cmd := s.command("kubectl-tfctx", strings.Fields(line)...)
			cmd.Env = append(cmd.Env, s.env...)
			var stderr strings.Builder
			cmd.Stderr = &stderr
			if err := cmd.Run(); err != nil {
				s.Errorf("%s: %v\n%s", line, err, &stderr)
			}
		})
	}
	all.Wait()
}

func (s expiredSSO) wantCalls(path string, want int) {
	s.Helper()
	if got := strings.Count(strings.Join(s.cloud.Calls(), "\n"), path); got != want {
		s.Errorf("%d calls to %s, want %d", got, path, want)
	}
}

func TestProfilesRefreshTheirSSOTokenOnce(t *testing.T) {
	s := newExpiredSSO(t)
	s.runAtOnce("sync --cloud aws --aws-profile p* --aws-region us-east-1")
	s.wantCalls("/token", 1)
	s.wantCalls("/federation/credentials", ssoProfiles)
}

func TestProcessesRefreshTheirSSOTokenOnce(t *testing.T) {
	s := newExpiredSSO(t)
	var lines []string
	for i := range ssoProfiles {
		lines = append(lines, fmt.Sprint("token eks --cluster-name e --profile p", i))
	}
	s.runAtOnce(lines...)
	s.wantCalls("/token", 1)
}

func TestProcessesShareOneToken(t *testing.T) {
	s := newExpiredSSO(t)
	var lines []string
	for range 10 {
		lines = append(lines, "token eks --cluster-name e --role-arn arn:aws:iam::222222222222:role/r")
	}
	s.runAtOnce(lines...)
	s.wantCalls("POST / ", 1)
}
