package backend

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// web is the http backend, which has one workspace.
type web struct {
	address *url.URL
	client  *http.Client
}

func newHTTP(c Config, t *trust) (store, error) {
	address := c.get("address", "TF_HTTP_ADDRESS")
	if err := c.need("address", address.text); err != nil {
		return nil, err
	}
	user, password := c.get("username", "TF_HTTP_USERNAME"), c.get("password", "TF_HTTP_PASSWORD")
	key, header := c.get("client_private_key_pem", "TF_HTTP_CLIENT_PRIVATE_KEY_PEM"), http.Header{}
	credentials := []setting{user, password, key}
	for _, name := range c.below("headers") {
		header.Set(name, c.text("headers."+name))
		credentials = append(credentials, c.get("headers."+name))
	}
	u, err := t.admit(address, credentials...)
	if err != nil {
		return nil, err
	}
	transport, err := httpTransport(c.text("client_ca_certificate_pem", "TF_HTTP_CLIENT_CA_CERTIFICATE_PEM"),
		c.text("client_certificate_pem", "TF_HTTP_CLIENT_CERTIFICATE_PEM"), key.text)
	if err != nil {
		return nil, err
	}
	return web{u, cloud.Signing(u, transport, func(r *http.Request) {
		for name := range header {
			r.Header.Set(name, header.Get(name))
		}
		if user.text != "" {
			r.SetBasicAuth(user.text, password.text)
		}
	})}, nil
}

func httpTransport(ca, certificate, key string) (http.RoundTripper, error) {
	if ca+certificate+key == "" {
		return http.DefaultTransport, nil
	}
	config := &tls.Config{}
	if ca != "" {
		config.RootCAs = x509.NewCertPool()
		if !config.RootCAs.AppendCertsFromPEM([]byte(ca)) {
			return nil, problem.New("its client_ca_certificate_pem holds no certificate").Try("give the PEM itself, not a file's name")
		}
	}
	if certificate+key != "" {
		pair, err := tls.X509KeyPair([]byte(certificate), []byte(key))
		if err != nil {
			return nil, problem.New("its client certificate and key are not a pair").Try("give the PEM of both, not files' names")
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: config}, nil
}

// key has only a digest of the query, which may both name the state and hold a token.
func (w web) key(workspace string) string {
	key := (&url.URL{Scheme: w.address.Scheme, Host: w.address.Host, Path: w.address.Path, RawPath: w.address.RawPath}).String()
	if query := w.address.RawQuery; query != "" {
		key += fmt.Sprintf("#%.6x", sha256.Sum256([]byte(query)))
	}
	if workspace != tfconfig.DefaultWorkspace && workspace != "" {
		key += "#" + workspace
	}
	return key
}

func (w web) open(ctx context.Context, workspace string) (io.ReadCloser, error) {
	if workspace != tfconfig.DefaultWorkspace && workspace != "" {
		return nil, fs.ErrNotExist
	}
	response, err := cloud.Get(cloud.ForState(ctx), w.client, w.address.String())
	if err != nil {
		return nil, cloud.Unanswered(err, checkAddress)
	}
	if response.StatusCode == http.StatusOK {
		return response.Body, nil
	}
	response.Body.Close()
	// The protocol has no other way to say that there is no state.
	if response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusNoContent {
		return nil, fs.ErrNotExist
	}
	return nil, refusal(response.StatusCode).explain("set TF_HTTP_USERNAME and TF_HTTP_PASSWORD; for GitLab, the password is a token that has not expired")
}

func (web) workspaces(context.Context) ([]string, error) {
	return []string{tfconfig.DefaultWorkspace}, nil
}

// refusal is an HTTP status that is no success.
type refusal int

func (r refusal) Error() string { return fmt.Sprintf("%d %s", int(r), http.StatusText(int(r))) }

// explain adds the remedy. login is the one for credentials that are refused.
func (r refusal) explain(login string) error {
	if r == http.StatusUnauthorized || r == http.StatusForbidden {
		return problem.New("%w", r).Try(login)
	}
	return problem.New("%w", r).Try("try again")
}

// checkAddress is the remedy for a request that gets no reply.
const checkAddress = "check the network, and the backend's address"
