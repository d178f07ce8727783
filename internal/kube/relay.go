package kube

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"

	// This registers the "oidc" auth-provider, the only one that kubectl still has.
	_ "k8s.io/client-go/plugin/pkg/client/auth/oidc"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Console is how a login program reaches the user.
type Console struct {
	// Terminal is nil if there is none to read answers from.
	Terminal io.Reader
	Messages io.Writer
}

// Relay sends another program's requests to a context's server, and keeps the
// context logged in for as long as that takes. It is safe for concurrent use.
type Relay struct {
	console Console

	// mu guards the client's connection and the fields below, so that one login runs at a time.
	mu         sync.Mutex
	client     *Client
	isLoggedIn bool
	// expiry is zero for credentials that last until the server refuses them.
	expiry time.Time
}

// expiryMargin keeps credentials from expiring on their way to the server.
const expiryMargin = 10 * time.Second

// NewRelay returns a relay for config's current context, which must have its cluster.
// Renewed OIDC tokens are given to the keeper.
func NewRelay(config *api.Config, keeper rest.AuthProviderConfigPersister, console Console) (*Relay, error) {
	entry := config.Contexts[config.CurrentContext]
	settings, err := settingsFor(config.Clusters[entry.Cluster], cmp.Or(config.AuthInfos[entry.AuthInfo], api.NewAuthInfo()))
	if err != nil {
		return nil, err
	}
	if settings.AuthProvider != nil {
		// client-go shares one login among all users of an address, so each relay makes an address up.
		provider, err := rest.GetAuthProvider(rand.Text(), settings.AuthProvider, keeper)
		if err != nil {
			return nil, unusable(err)
		}
		settings.AuthProvider = nil
		settings.Wrap(provider.WrapTransport)
	}
	client := &Client{config: settings}
	client.base, _, err = rest.DefaultServerUrlFor(settings)
	if err != nil {
		return nil, unusable(err)
	}
	if err := client.connect(func(*rest.Config) {}); err != nil {
		return nil, err
	}
	return &Relay{console: console, client: client}, nil
}

// Login runs the login program, if there is one, and lets it use the terminal.
// Call it before another program is given that terminal.
func (r *Relay) Login(ctx context.Context) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	login := r.client.config.ExecProvider
	if login == nil {
		return nil
	}
	if err := r.client.CheckProgram(); err != nil {
		return err
	}
	interactive := r.console.Terminal != nil && login.InteractiveMode != api.NeverExecInteractiveMode
	if !interactive && login.InteractiveMode == api.AlwaysExecInteractiveMode {
		return problem.New("its login program, %s, needs a terminal", login.Command).Try("run this at a terminal, on one context")
	}
	cmd, err := r.client.loginCommand(ctx, interactive)
	if err != nil {
		return err
	}
	cmd.Stderr = r.console.Messages
	if interactive {
		cmd.Stdin = r.console.Terminal
	}
	r.expiry, err = r.client.logInWith(ctx, cmd)
	r.isLoggedIn = err == nil
	return err
}

// renew runs the login program with no terminal. A shell has that by now, and
// the system would stop both the program and this process for reading from it.
func (r *Relay) renew(ctx context.Context) error {
	cmd, err := r.client.loginCommand(ctx, false)
	if err != nil {
		return err
	}
	cmd.Stderr = r.console.Messages
	detach(cmd)
	r.expiry, err = r.client.logInWith(ctx, cmd)
	r.isLoggedIn = err == nil
	if err != nil {
		return problem.New("%w", err).Try("log in again; if the login has to ask you something, start this shell or command again")
	}
	return nil
}

// transport returns a connection whose credentials have not expired. If they are those
// of a transport that the server has refused, it gets new ones.
func (r *Relay) transport(ctx context.Context, refused http.RoundTripper) (http.RoundTripper, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	hasExpired := !r.expiry.IsZero() && time.Until(r.expiry) < expiryMargin
	needsLogin := !r.isLoggedIn || hasExpired || r.client.transport == refused
	if needsLogin && r.client.config.ExecProvider != nil {
		if err := r.renew(ctx); err != nil {
			return nil, err
		}
	}
	return r.client.transport, nil
}

// RoundTrip sends a request, whose path starts at the API's root, and follows no redirect.
// A request with a body must have GetBody, since it may be sent again after a new login.
func (r *Relay) RoundTrip(request *http.Request) (*http.Response, error) {
	transport, err := r.transport(request.Context(), nil)
	if err != nil {
		return nil, err
	}
	response, err := r.send(transport, request)
	if err != nil || response.StatusCode != http.StatusUnauthorized || r.client.config.ExecProvider == nil {
		return response, err
	}
	response.Body.Close()
	transport, err = r.transport(request.Context(), transport)
	if err != nil {
		return nil, err
	}
	return r.send(transport, request)
}

func (r *Relay) send(transport http.RoundTripper, original *http.Request) (*http.Response, error) {
	var progress progress
	request := original.Clone(progress.watch(original.Context()))
	base := r.client.base
	request.Host = ""
	request.URL.Scheme = base.Scheme
	request.URL.Host = base.Host
	request.URL.Path = strings.TrimSuffix(base.Path, "/") + original.URL.Path
	if original.Body != nil {
		body, err := original.GetBody()
		if err != nil {
			return nil, err
		}
		request.Body = body
	}
	response, err := transport.RoundTrip(request)
	if err == nil {
		return response, nil
	}
	if r.client.config.WrapTransport != nil && !progress.hasStarted() {
		// The issuer's own words are left out, since they may quote a token.
		return nil, &Failure{errors.New("its OIDC tokens cannot be renewed; log in again, and start this shell or command again"), Login}
	}
	return nil, r.client.classify(original.Context(), request, &progress, err)
}
