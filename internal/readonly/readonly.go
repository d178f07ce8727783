// Package readonly puts a proxy between a program and its cluster. The proxy listens
// on loopback, holds the credentials, and passes on only what changes nothing.
package readonly

import (
	"context"
	"net/http"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Open logs in to a context, starts a proxy for it, and makes a private kubeconfig that
// leads there. The function that it returns ends both, and says if renewed tokens could
// not be kept. The end of ctx interrupts the login, and does not stop the proxy.
func Open(ctx context.Context, origin *private.Origin, name string, console kube.Console) (private.Kubeconfig, func() error, error) {
	one, err := origin.Extract(name)
	if err != nil {
		return private.Kubeconfig{}, nil, err
	}
	cluster := &upstream{origin: origin, console: console}
	err = cluster.connect(one)
	if err == nil {
		err = cluster.relay.Login(ctx)
	}
	if err != nil {
		return private.Kubeconfig{}, nil, problem.New("context %q: %w", name, err)
	}

	proxy, err := startProxy(name, cluster)
	if err != nil {
		return private.Kubeconfig{}, nil, problem.New("cannot start the read-only proxy: %w", err)
	}
	k, remove, err := origin.CopyReadOnly(context.WithoutCancel(ctx), proxy.kubeconfig(one))
	if err != nil {
		proxy.stop()
		return private.Kubeconfig{}, nil, err
	}
	cluster.follow(k)
	return k, func() error {
		proxy.stop()
		remove()
		return cluster.saveTokens()
	}, nil
}

// upstream is the way to the real cluster. It follows a sync that is run under the private kubeconfig.
type upstream struct {
	origin  *private.Origin
	console kube.Console

	mu     sync.Mutex
	relay  *kube.Relay
	keeper *private.TokenKeeper
	// revision is that of the copy when the relay was made.
	copy     private.Kubeconfig
	revision string
}

func (u *upstream) connect(one *api.Config) error {
	keeper := u.origin.TokenKeeper(one)
	relay, err := kube.NewRelay(one, keeper, u.console)
	if err != nil {
		return err
	}
	u.relay = relay
	u.keeper = keeper
	return nil
}

func (u *upstream) follow(k private.Kubeconfig) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.copy = k
	u.revision = k.Revision()
}

func (u *upstream) saveTokens() error {
	u.mu.Lock()
	defer u.mu.Unlock()
	return u.keeper.Save()
}

func (u *upstream) RoundTrip(request *http.Request) (*http.Response, error) {
	relay, err := u.currentRelay()
	if err != nil {
		return nil, err
	}
	return relay.RoundTrip(request)
}

// currentRelay reads the context again if there has been a sync since the last request.
func (u *upstream) currentRelay() (*kube.Relay, error) {
	u.mu.Lock()
	defer u.mu.Unlock()
	revision := u.copy.Revision()
	if revision == u.revision {
		return u.relay, nil
	}
	if err := u.origin.Reload(); err != nil {
		return nil, err
	}
	one, err := u.origin.Extract(u.copy.Context)
	if err != nil {
		return nil, err
	}
	if err := u.connect(one); err != nil {
		return nil, err
	}
	u.revision = revision
	return u.relay, nil
}
