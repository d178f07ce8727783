//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"runtime"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// newNetwork returns the paths of the tests' network namespace, and of a new one with nothing but its own loopback.
func newNetwork(t *testing.T) (servers, laptop string) {
	t.Helper()
	pathOfCurrent := func() string {
		file := got(os.Open("/proc/thread-self/ns/net"))
		t.Cleanup(func() { must(file.Close()) })
		return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), file.Fd())
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		// The thread stays locked, so that nothing else ever runs on it.
		runtime.LockOSThread()
		servers = pathOfCurrent()
		must(unix.Unshare(unix.CLONE_NEWNET))
		must(raiseLoopback())
		laptop = pathOfCurrent()
	}()
	<-done
	return servers, laptop
}

// behindBastion returns a user who has synced alpha and beta, and the start of a command line that runs in
// a network without them. From there, only the sshd of the host "bastion" is in the servers' network.
func behindBastion(t *testing.T) (u user, onLaptop string) {
	t.Helper()
	alpha, beta := servers()
	u = newUser(t).with("SHELL=/bin/bash")
	serversNetwork, laptop := newNetwork(t)
	must(os.MkdirAll("/run/sshd", 0o755))
	u.run(`ssh-keygen -qt ed25519 -N '' -f host && ssh-keygen -qt ed25519 -N '' -f key && echo "bastion $(cat host.pub)" >known`)
	u.write("sshd_config", fmt.Sprintf("HostKey %[1]s/host\nAuthorizedKeysFile %[1]s/key.pub\nStrictModes no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n", u.home))
	// The sshd gets a session of its own, out of the reach of the signals that are meant for the tunnel.
	u.write("ssh_config", fmt.Sprintf("IdentityFile %[1]s/key\nIdentitiesOnly yes\nUserKnownHostsFile %[1]s/known\nExitOnForwardFailure yes\n"+
		"ProxyCommand setsid nsenter --net=%s /usr/sbin/sshd -i -f %[1]s/sshd_config\n", u.home, serversNetwork))
	u.write(".config/tfctx/config.yaml", `rules:
  - via: 127.0.0.1:8443
    tunnel: [ssh, -F, ssh_config, -N, -L, "{{.Port}}:{{.Host}}:{{.RemotePort}}", bastion]
  - match: {cluster: beta}
    variant: socks
    via: none
    proxy: socks5://127.0.0.1:1080
    tunnel: [ssh, -F, ssh_config, -N, -D, "{{.Port}}", bastion]
`)
	resource := func(s *apiServer) string {
		client := s.ca.issue("owner")
		login := fmt.Sprintf("{client-certificate-data: %s, client-key-data: %s}", fixture.Base64(client.certPEM()), fixture.Base64(client.keyPEM()))
		config := fixture.Kubeconfig(s.name, fmt.Sprint("https://localhost:", s.port), fixture.Base64(s.ca.certPEM()), login)
		return fixture.Resource("managed", "kind_cluster", s.name, fmt.Sprintf(`{"name": %q, "kubeconfig": %s}`, s.name, fixture.Quote(config)))
	}
	u.write("state", fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "a", "resources": [%s, %s]}`, resource(alpha), resource(beta)))
	u.run("kubectl tfctx sync state")
	return u, "nsenter --net=" + laptop + " "
}

const (
	printServerName = "kubectl get configmap server-name -o jsonpath='{.data.name}'"
	// noSSHIsLeft waits a moment, for a process that has been killed to go.
	noSSHIsLeft = `for i in $(seq 50); do grep -qsE '^[0-9]+ \(sshd?\) [^Z]' /proc/[0-9]*/stat || exit 0; sleep 0.1; done; exit 1`
)

func TestTunnelThroughSSH(t *testing.T) {
	_, beta := servers()
	u, onLaptop := behindBastion(t)
	tfctx := onLaptop + "kubectl-tfctx "

	u.fails(onLaptop+"kubectl --context beta get --raw /version", "refused")
	u.fails(onLaptop+"kubectl --context beta --server "+beta.url()+" get --raw /version", "refused")
	u.want(tfctx+"use beta 2>&1", "run: ssh -F ssh_config -N -L 8443:localhost:6444 bastion")
	u.want(tfctx+"env beta-socks --shell bash 2>&1", "run: ssh -F ssh_config -N -D 1080 bastion")

	// alpha and beta take turns at their one port.
	u.want(tfctx+"exec '*' -- "+printServerName, "alpha      | alpha", "beta       | beta", "beta-socks | beta")
	u.want(tfctx+"exec alpha --read-only -- "+printServerName, "alpha")
	u.want(tfctx+"status --all", "3 of 3 contexts can be reached")
	u.run(noSSHIsLeft)

	// A port that is open already stays so, and TLS keeps another cluster's context from using it.
	u.want(tfctx+"exec beta -- bash -c "+plain.Shell("kubectl-tfctx exec beta -- true && "+printServerName), "beta")
	u.fails(tfctx+"exec beta -- kubectl-tfctx exec alpha -- kubectl get --raw /version", "certificate")

	stack := u.in("stack")
	stack.write("objects.tf", configMap("tunnelled", "kubernetes"))
	stack.run("kubectl tfctx hcl beta >providers.tf && terraform init")
	stack.run(tfctx + "exec beta -- terraform apply -auto-approve")
	u.wantOnlyIn(beta, "tunnelled")
	stack.want(tfctx+"status --strict", "1 present", "agree on beta")
	u.run(tfctx + "use alpha")
	stack.fails(tfctx+"status", "taken by the tunnel of another cluster")
	stack.fails(tfctx+"status", "kubectl points at alpha")
	u.run(tfctx + "use beta")

	for _, signal := range []string{"TERM", "HUP", "KILL"} {
		u.fails(tfctx+"exec beta -- sh -c 'echo open; kill -s "+signal+" $PPID; exec sleep 1'", "open")
		u.run(noSSHIsLeft)
	}

	u.write("key.pub", "")
	u.fails(tfctx+"exec beta -- true", "Permission denied (publickey)")
	u.fails(tfctx+"status -o json", `"tunnel"`)
	u.run(noSSHIsLeft)
}

func TestTunnelAsksOnTheTerminalAndOutlivesCtrlC(t *testing.T) {
	u, onLaptop := behindBastion(t)
	u.run("ssh-keygen -qp -a 1 -P '' -N sesame -f key")
	u.write(".bashrc", "PS1='inside> '\n")
	term := u.open("bash --norc", "PS1='"+prompt+" '")

	term.enter(onLaptop + "kubectl-tfctx shell beta")
	term.await("Enter passphrase")
	term.press("C-c")
	term.await(`did not open(?s:.*)` + prompt)
	term.clear()

	term.enter(onLaptop + "kubectl-tfctx shell beta")
	term.await("Enter passphrase")
	term.enter("sesame")
	term.await("inside>")
	term.enter("echo sleep$((1+1)); sleep 60")
	term.await("sleep2")
	term.press("C-c")
	term.await(`\^C\s+inside>`)
	term.enter("echo on $(" + printServerName + "); exit")
	term.await(`on beta(?s:.*)` + prompt)
	term.clear()

	// A command shares its process group with tfctx, which the shell does not.
	term.enter(onLaptop + "kubectl-tfctx exec beta -- bash -c " + plain.Shell("trap : INT; echo sleep$((1+1)); sleep 60; echo on $("+printServerName+")"))
	term.await("Enter passphrase")
	term.enter("sesame")
	term.await("sleep2")
	term.press("C-c")
	term.await(`on beta\s+` + prompt)
	u.run(noSSHIsLeft)
}
