//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// apiServer is a real kube-apiserver with a CA of its own. On EKS it is the
// cluster of this name in this region.
type apiServer struct {
	name, region string
	// port is fixed, since the network is ours alone.
	port   int
	ca     identity
	client *http.Client
	// users has the names that its webhook has been asked about.
	users sync.Map
}

var servers = sync.OnceValues(func() (alpha, beta *apiServer) {
	const etcd = "http://127.0.0.1:2379"
	start("etcd", tool("kubernetes", "etcd"), "--data-dir", shared("etcd"), "--listen-client-urls", etcd, "--advertise-client-urls", etcd)
	alpha = startAPIServer("alpha", "us-east-1", 6443, etcd)
	beta = startAPIServer("beta", "eu-west-1", 6444, etcd)
	for _, s := range []*apiServer{alpha, beta} {
		body := `{"metadata": {"name": "server-name"}, "data": {"name": "` + s.name + `"}}`
		await(s.name, func() bool {
			return status(s.client.Get(s.url()+"/readyz")) == http.StatusOK &&
				status(s.client.Post(s.url()+configMaps, "application/json", strings.NewReader(body))) == http.StatusCreated
		})
	}
	return alpha, beta
})

const configMaps = "/api/v1/namespaces/default/configmaps"

func startAPIServer(name, region string, port int, etcd string) *apiServer {
	s := &apiServer{name: name, region: region, port: port, ca: identity{}.issue(name)}
	roots := x509.NewCertPool()
	roots.AddCert(s.ca.cert)
	s.client = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, Certificates: s.ca.issue("test").tls()}}}

	file := func(base, content string) string { return writeFile(shared(name+"/"+base), content) }
	serving := s.ca.issue("serving")
	key := file("key.pem", serving.keyPEM())
	webhook := file("webhook.yaml", fmt.Sprintf(`{clusters: [{name: w, cluster: {server: %q}}], users: [{name: w}],
  contexts: [{name: w, context: {cluster: w, user: w}}], current-context: w}`, httptest.NewServer(http.HandlerFunc(s.reviewToken)).URL))
	start(name, tool("kubernetes", "kube-apiserver"),
		"--etcd-servers="+etcd, "--etcd-prefix=/"+name, fmt.Sprint("--secure-port=", port),
		"--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--endpoint-reconciler-type=none",
		"--tls-cert-file="+file("cert.pem", serving.certPEM()), "--tls-private-key-file="+key, "--client-ca-file="+file("ca.pem", s.ca.certPEM()),
		"--service-account-issuer=https://"+name, "--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--authorization-mode=RBAC", "--authentication-token-webhook-config-file="+webhook, "--authentication-token-webhook-version=v1",
		"--authentication-token-webhook-cache-ttl=0", "--audit-policy-file="+file("audit.yaml", auditPolicy), "--audit-log-path="+file("audit.log", ""))
	return s
}

func (s *apiServer) address() string { return fmt.Sprint("127.0.0.1:", s.port) }

func (s *apiServer) url() string { return "https://" + s.address() }

// has asks the server itself, past any kubeconfig, whether a ConfigMap exists.
func (s *apiServer) has(configMap string) bool {
	code := status(s.client.Get(s.url() + configMaps + "/" + configMap))
	if code != http.StatusOK && code != http.StatusNotFound {
		panic(fmt.Sprint(s.name, " answered ", code))
	}
	return code == http.StatusOK
}

// wantOnlyIn checks that a ConfigMap is in one of the two servers alone.
func (u user) wantOnlyIn(server *apiServer, configMap string) {
	u.Helper()
	alpha, beta := servers()
	for _, s := range []*apiServer{alpha, beta} {
		if s.has(configMap) != (s == server) {
			u.Fatalf("%s should be in %s alone; in %s: %t", configMap, server.name, s.name, s.has(configMap))
		}
	}
}

func status(response *http.Response, err error) int {
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

// start runs a server until the tests end.
func start(name, program string, args ...string) {
	cmd := exec.Command(program, args...)
	log := got(os.Create(shared(name + ".log")))
	cmd.Stdout, cmd.Stderr, cmd.Env = log, log, []string{"HOME=" + shared("")}
	must(cmd.Start())
}

func await(name string, ready func() bool) {
	for deadline := time.Now().Add(3 * time.Minute); !ready(); time.Sleep(200 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic(fmt.Sprintf("%s did not start:\n%s", name, got(os.ReadFile(shared(name+".log")))))
		}
	}
}
