package private

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"
)

// readOnlyMarker is a file beside a read-only copy. It keeps the copy read-only for a
// program that has lost the variable, and its text changes whenever a sync has run.
const readOnlyMarker = "read-only"

// CopyReadOnly makes a private kubeconfig from one that leads to a proxy. The function
// that it returns removes that.
func (o *Origin) CopyReadOnly(ctx context.Context, viaProxy *api.Config) (k Kubeconfig, remove func(), err error) {
	k, err = newCopy(ctx, viaProxy, o.store.Paths)
	if err != nil {
		return Kubeconfig{}, nil, err
	}
	k.IsReadOnly = true
	if err := k.writeReadOnlyMarker(); err != nil {
		k.remove()
		return Kubeconfig{}, nil, err
	}
	return k, k.remove, nil
}

// Revision returns a text that changes with each [Kubeconfig.Refresh] of a read-only copy.
func (k Kubeconfig) Revision() string {
	// A marker that cannot be read gives "", which is one more revision.
	text, _ := os.ReadFile(filepath.Join(k.Dir(), readOnlyMarker))
	return string(text)
}

func (k Kubeconfig) writeReadOnlyMarker() error { return k.writeBeside(readOnlyMarker, rand.Text()) }

func (k Kubeconfig) hasReadOnlyMarker() bool {
	if k.Path == "" {
		return false
	}
	_, err := os.Stat(filepath.Join(k.Dir(), readOnlyMarker))
	return err == nil
}

// TokenKeeper writes the OIDC tokens that a proxy renews to the user's kubeconfig.
type TokenKeeper struct {
	name string

	mu       sync.Mutex
	renewals renewals
	latest   oidcLogin
}

// TokenKeeper returns the keeper for a kubeconfig that [Origin.Extract] has returned.
func (o *Origin) TokenKeeper(one *api.Config) *TokenKeeper {
	user := one.Contexts[one.CurrentContext].AuthInfo
	return &TokenKeeper{
		name:     one.CurrentContext,
		renewals: renewals{origin: o, user: user, saved: oidcLoginOf(one.AuthInfos[user])},
	}
}

// Persist takes a renewed login from client-go. It reports no failure, because client-go
// would then drop the new tokens, and the issuer may no longer take the old ones.
func (t *TokenKeeper) Persist(login map[string]string) error {
	t.mu.Lock()
	t.latest = login
	t.mu.Unlock()
	_ = t.Save() // The proxy calls Save again when it ends, and reports what still fails.
	return nil
}

// Save writes the latest tokens, unless they have been written already.
func (t *TokenKeeper) Save() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if err := t.renewals.writeBack(context.Background(), t.latest); err != nil {
		return tokensLost(t.name, err)
	}
	return nil
}
