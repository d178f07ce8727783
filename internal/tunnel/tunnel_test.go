//go:build unix

package tunnel_test

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func TestValuesStayOneWord(t *testing.T) {
	for _, c := range []struct{ server, name, template, want string }{
		{"https://a.example", "prod", "{{.Port}}:{{.Host}}:{{.RemotePort}}", "ssh 8443:a.example:443"},
		{"https://[fd00::1]:6443", "prod", "{{.Host}}:{{.RemotePort}}", "ssh '[fd00::1]:6443'"},
		{"https://a.example", "prod", "it's {{.Name}}", `ssh 'it'\''s prod'`},
		{"https://-v", "prod", "{{.Host}}", ""},
		{"https://a,port=22", "prod", "host={{.Host}}", ""},
		{"https://a.example", "two words", "{{.Name}}", ""},
		{"https://a.example", "", "{{.Name}}-bastion", ""},
		{"https://a.example", "a-v", "{{slice .Name 1}}", ""},
	} {
		to := tunnel.Tunnel{Address: "127.0.0.1:8443", Server: c.server, Identity: cluster.Identity{Name: c.name}}
		command, err := to.Fill([]string{"ssh", c.template})
		if tunnel.Quote(command) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, command, err)
		}
	}
}

// closedTunnel returns a manager, and a tunnel to a port that was the test's own a moment ago.
func closedTunnel(t *testing.T, command ...string) (*tunnel.Manager, tunnel.Tunnel) {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = listener.Close() }()
	m := &tunnel.Manager{Store: tunnel.Store{StateDir: t.TempDir()}, Dir: t.TempDir(), Messages: io.Discard, Limit: 500 * time.Millisecond}
	t.Cleanup(m.Close)
	if err := m.Store.Keep(command); err != nil {
		t.Fatal(err)
	}
	return m, tunnel.Tunnel{Address: listener.Addr().String(), Digest: tunnel.Digest(command)}
}

func TestOnlyTheUsersOwnCommandIsRun(t *testing.T) {
	m, to := closedTunnel(t, "true")
	to.Digest = tunnel.Digest([]string{"false"})
	_, err := m.Open(t.Context(), to)
	if err == nil || !strings.Contains(err.Error(), "not one from your settings") {
		t.Fatalf("got %v", err)
	}
}

func TestAHungCommandIsEndedWithItsChildren(t *testing.T) {
	m, to := closedTunnel(t, "sh", "-c", "trap '' TERM; echo no answer; while :; do echo >>beats; sleep 0.02; done & wait")
	_, err := m.Open(t.Context(), to)
	if err == nil || !strings.Contains(err.Error(), "it was given 500ms: no answer") {
		t.Fatalf("got %v", err)
	}
	beats := filepath.Join(m.Dir, "beats")
	if err := os.Remove(beats); err != nil {
		t.Fatal(err)
	}
	time.Sleep(200 * time.Millisecond)
	if _, err := os.Stat(beats); err == nil {
		t.Fatal("a child is still running")
	}
}
