package readonly

import (
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fakeCluster starts a server, and returns a cluster entry for it.
func fakeCluster(t *testing.T, handler http.HandlerFunc) *api.Cluster {
	t.Helper()
	server := httptest.NewTLSServer(handler)
	t.Cleanup(server.Close)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	return &api.Cluster{Server: server.URL, CertificateAuthorityData: ca}
}

func echoLogin(w http.ResponseWriter, r *http.Request) {
	_, _ = io.WriteString(w, r.Header.Get("Authorization"))
}

// child is a program's view of a read-only context.
type child struct {
	t *testing.T
	// origin is the path of the user's kubeconfig.
	origin string
	copy   private.Kubeconfig
	config *rest.Config
	end    func() error
}

func open(t *testing.T, cluster *api.Cluster, user *api.AuthInfo) child {
	t.Helper()
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	c := child{t: t, origin: filepath.Join(t.TempDir(), "config")}
	must(t, clientcmd.WriteToFile(api.Config{
		Clusters:  map[string]*api.Cluster{"c": cluster},
		AuthInfos: map[string]*api.AuthInfo{"u": user},
		Contexts:  map[string]*api.Context{"prod": {Cluster: "c", AuthInfo: "u"}},
	}, c.origin))
	origin, err := private.LoadOrigin(kubeconfig.Store{Paths: []string{c.origin}})
	must(t, err)
	c.copy, c.end, err = Open(t.Context(), origin, "prod", kube.Console{})
	must(t, err)
	t.Cleanup(func() { must(t, c.end()) })
	c.config, err = clientcmd.BuildConfigFromFlags("", c.copy.Path)
	must(t, err)
	return c
}

func (c child) send(method, path, body string) (*http.Response, error) {
	client, err := rest.HTTPClientFor(c.config)
	must(c.t, err)
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.config.Host+path, strings.NewReader(body))
	must(c.t, err)
	return client.Do(request)
}

// want sends a request whose reply, after its status line, must have a text in it.
func (c child) want(method, path, body, text string) {
	c.t.Helper()
	response, err := c.send(method, path, body)
	must(c.t, err)
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	must(c.t, err)
	reply := response.Status + " " + string(data)
	if !strings.Contains(reply, text) {
		c.t.Fatalf("%s %s: want %q in %q", method, path, text, reply)
	}
}
