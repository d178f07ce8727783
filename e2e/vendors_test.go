//go:build e2e

package e2e

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// standIn is a vendor's program that gives a token for one command line alone.
const standIn = `#!/bin/sh
[ "$*" = %q ] || { echo "unexpected: $0 $*" >&2; exit 1; }
echo '{"apiVersion": "client.authentication.k8s.io/v1beta1", "kind": "ExecCredential", "status": {"token": %q}}'
`

// behindRancher serves an API server under Rancher's path for it. It returns Rancher's host and CA.
func behindRancher(t *testing.T, server *fixture.APIServer) (host string, ca []byte) {
	t.Helper()
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(server.CA)
	proxy := httputil.NewSingleHostReverseProxy(got(url.Parse(server.URL)))
	proxy.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}}
	rancher := httptest.NewTLSServer(http.StripPrefix("/k8s/clusters/local", proxy))
	t.Cleanup(rancher.Close)
	return strings.TrimPrefix(rancher.URL, "https://"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: rancher.Certificate().Raw})
}

func TestVendorsProgramsLogIn(t *testing.T) {
	server := fixture.StartAPIServer("vendor")
	t.Cleanup(server.Close)
	direct := ",server=" + server.URL + ",ca=" + fixture.Base64(server.CA)
	host, ca := behindRancher(t, server)
	proxied := ",server=https://" + host + "/k8s/clusters/local,ca=" + fixture.Base64(ca)

	for _, test := range []struct{ program, cluster, arguments string }{
		{"doctl", "digitalocean:prod" + direct, "kubernetes cluster kubeconfig exec-credential --version=v1beta1 " + fixture.DigitalOceanID},
		{"oci", "oci:prod" + direct, "ce cluster generate-token --cluster-id " + fixture.OracleID + " --region us-phoenix-1"},
		{"rancher", "rancher:prod" + proxied, "token --server=" + host + " --user=u"},
	} {
		t.Run(test.program, func(t *testing.T) {
			u := newUser(t).in("app")
			writeFile(u.home+"/bin/"+test.program, fmt.Sprintf(standIn, test.arguments, server.Token))
			writeFile(u.home+"/cluster.tfstate", string(fixture.State("a", 1, fixture.Cluster(test.cluster))))
			u.run("kubectl tfctx sync ~/cluster.tfstate --auth vendor --use")
			u.want("kubectl get --raw /api/v1/namespaces/kube-system", "cluster-vendor")
			u.run("kubectl tfctx hcl prod >providers.tf")
			u.write("main.tf", `resource "kubernetes_config_map_v1" "app" {}`)
			u.run("kubectl tfctx doctor")
			u.want("kubectl tfctx status", "tester, in admins", "Terraform and kubectl agree on prod")
		})
	}
}
