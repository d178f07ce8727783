package private

import (
	"context"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Origin is the user's kubeconfig, from which copies are made, and to which the
// tokens that kubectl renews in them go back. It is safe for concurrent use.
type Origin struct {
	// Namespaces has, by context, those that copies get in the place of the kubeconfig's. It is set before the first copy.
	Namespaces map[string]string

	store kubeconfig.Store

	mu sync.Mutex
	// config is the kubeconfig as it was loaded, with the tokens renewed since.
	config *api.Config
}

// LoadOrigin reads the user's kubeconfig.
func LoadOrigin(store kubeconfig.Store) (*Origin, error) {
	config, err := store.Load()
	// A renewal is not a change for undo to revert.
	store.BackupDir = ""
	return &Origin{store: store, config: config}, err
}

// Reload reads the user's kubeconfig again.
func (o *Origin) Reload() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	config, err := o.store.Load()
	if err != nil {
		return err
	}
	o.config = config
	return nil
}

// Extract returns one context of the user's kubeconfig, as the function [Extract] does.
func (o *Origin) Extract(name string) (*api.Config, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	one, err := Extract(o.config, name)
	if err == nil && o.Namespaces[name] != "" {
		one.Contexts[name].Namespace = o.Namespaces[name]
	}
	return one, err
}

// Tunnel returns the local port that a context of the user's kubeconfig needs.
func (o *Origin) Tunnel(name string) tunnel.Tunnel {
	o.mu.Lock()
	defer o.mu.Unlock()
	one, err := Extract(o.config, name)
	if err != nil {
		// Making the copy reports this.
		return tunnel.Tunnel{}
	}
	return contexts.New(one).Named(name).Tunnel()
}

// Copy makes a private kubeconfig with one context. The function that it returns
// removes that, and says if renewed tokens could not be kept.
func (o *Origin) Copy(ctx context.Context, name string) (k Kubeconfig, remove func() error, err error) {
	one, err := o.Extract(name)
	if err != nil {
		return Kubeconfig{}, nil, err
	}
	k, err = newCopy(ctx, one, o.store.Paths)
	if err != nil {
		return Kubeconfig{}, nil, err
	}

	user := one.Contexts[name].AuthInfo
	r := renewals{origin: o, copy: k, user: user, saved: oidcLoginOf(one.AuthInfos[user])}
	stopWatching := r.watch(ctx)
	return k, func() error {
		defer k.remove()
		return stopWatching()
	}, nil
}
