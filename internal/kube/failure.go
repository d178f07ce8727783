package kube

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Step is one on the way to a server.
type Step string

// The steps, in order. Skipped is for a login that was not tried.
const (
	Kubeconfig   Step = "kubeconfig"
	Skipped      Step = "skipped"
	LoginProgram Step = "login-program"
	Login        Step = "login"
	DNS          Step = "dns"
	TCP          Step = "tcp"
	Proxy        Step = "proxy"
	TLS          Step = "tls"
	Unauthorized Step = "401"
	Forbidden    Step = "403"
	Server       Step = "server"
)

// Failure is the step that failed. It wraps the reason, which has a remedy.
type Failure struct {
	error

	Step Step
}

func (f *Failure) Unwrap() error { return f.error }

// StepOf returns the step that an error is of.
func StepOf(err error) Step {
	if f, ok := errors.AsType[*Failure](err); ok {
		return f.Step
	}
	return Server
}

// IsNetwork reports whether a step comes before any answer.
func (s Step) IsNetwork() bool { return s == DNS || s == TCP || s == Proxy || s == TLS }

func unusable(err error) error {
	if strings.Contains(err.Error(), "://") { // it may quote a proxy's password
		err = errors.New("a URL in it is not valid")
	}
	return &Failure{problem.New("the context cannot be used: %w", cloud.Brief(err)).Try("sync it again, or mend it with kubectl config"), Kubeconfig}
}

// progress is how far a request has come, which is all there is to tell of one that times out.
type progress struct {
	mu      sync.Mutex
	step    Step
	address string
}

func (p *progress) watch(ctx context.Context) context.Context {
	reach := func(step Step, address string) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.step = step
		if address != "" {
			p.address = address
		}
	}
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		DNSStart:          func(httptrace.DNSStartInfo) { reach(DNS, "") },
		ConnectStart:      func(_, address string) { reach(TCP, address) },
		TLSHandshakeStart: func() { reach(TLS, "") },
		GotConn:           func(httptrace.GotConnInfo) { reach(Server, "") },
	})
}

// hasStarted reports whether the request has been on its way to the server at all.
func (p *progress) hasStarted() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.step != ""
}

const privateRemedy = "its endpoint is private: it takes a VPN, a bastion or a proxy (proxy-url, or a rule in your settings)"

func (c *Client) classify(ctx context.Context, request *http.Request, p *progress, err error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	cause, step, host := cloud.Brief(err), p.step, c.base.Hostname()
	if ctx.Err() != nil {
		cause = errors.New("no answer in time")
	}
	proxyFor := http.ProxyFromEnvironment
	if c.config.Proxy != nil {
		proxyFor = c.config.Proxy
	}
	proxy, _ := proxyFor(request)
	dialled, _ := netip.ParseAddrPort(p.address)
	_, isLookup := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, isForeign := errors.AsType[x509.UnknownAuthorityError](err)
	private := dialled.Addr().IsPrivate() || strings.Contains(host, ".privatelink.")
	switch {
	case proxy != nil && (step != TLS && step != Server || strings.Contains(err.Error(), "proxyconnect")):
		return &Failure{problem.New("the proxy %s does not lead to %s: %w", proxy.Host, host, cause).Try("start the tunnel, or check proxy-url and HTTPS_PROXY"), Proxy}
	case (isLookup || step == DNS) && private:
		return &Failure{problem.New("%s cannot be resolved", host).Try(privateRemedy), DNS}
	case isLookup || step == DNS:
		return &Failure{problem.New("%s cannot be resolved", host).Try("if the cluster was rebuilt or deleted, run: kubectl tfctx sync --all --refresh"), DNS}
	case isForeign:
		return &Failure{problem.New("the context's CA does not fit the certificate of %s, so the cluster may have been rebuilt", c.base.Host).
			Run("kubectl tfctx sync --all --refresh"), TLS}
	case isCertificate || step == TLS:
		return &Failure{problem.New("TLS with %s fails: %w", c.base.Host, cause).Try("check the clock, tls-server-name, and what stands in between"), TLS}
	case step == Server:
		return &Failure{problem.New("%s takes the connection and then fails: %w", c.base.Host, cause).Try("try again, or allow more with --timeout"), Server}
	case private:
		return &Failure{problem.New("%s takes no connection: %w", c.base.Host, cause).Try(privateRemedy), TCP}
	case dialled.Addr().IsLoopback():
		return &Failure{problem.New("%s takes no connection: %w", c.base.Host, cause).Try("start the local cluster, or the tunnel to it"), TCP}
	default:
		return &Failure{problem.New("%s takes no connection: %w", c.base.Host, cause).Try("check that the cluster is running, and that it admits your address"), TCP}
	}
}

func (c *Client) refusal(status int) error {
	e := problem.New("%d %s", status, http.StatusText(status))
	switch status {
	case http.StatusUnauthorized:
		remedy := "its credentials have expired or are another cluster's; refresh the state, and run: kubectl tfctx sync --all"
		if c.config.ExecProvider != nil {
			remedy = "the cluster does not know this user; sync with the profile or role that has access, or grant it some"
		}
		return &Failure{e.Try(remedy), Unauthorized}
	case http.StatusForbidden:
		return &Failure{e.Try("the user lacks the right, or the context has no credentials; bind a role to it or its group"), Forbidden}
	default:
		return &Failure{e.Try("try again"), Server}
	}
}
