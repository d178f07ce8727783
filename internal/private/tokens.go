package private

import (
	"context"
	"maps"
	"sync"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// oidcLogin is the settings of a user who logs in through kubectl's own OIDC
// support. kubectl renews the tokens among them, and writes them to the kubeconfig
// that it has read. The issuer may then refuse the old refresh token.
type oidcLogin map[string]string

// oidcLoginOf returns nil for a user of another kind, or for none.
func oidcLoginOf(user *api.AuthInfo) oidcLogin {
	if user == nil || user.AuthProvider == nil || user.AuthProvider.Name != "oidc" {
		return nil
	}
	return user.AuthProvider.Config
}

// isRenewalOf reports whether l differs from an earlier login, and only in its tokens.
func (l oidcLogin) isRenewalOf(earlier oidcLogin) bool {
	return l != nil && earlier != nil && !maps.Equal(l, earlier) && maps.Equal(l.withoutTokens(), earlier.withoutTokens())
}

func (l oidcLogin) withoutTokens() oidcLogin {
	rest := maps.Clone(l)
	delete(rest, "id-token")
	delete(rest, "refresh-token")
	return rest
}

// renewals carries the tokens of one copy back to the origin.
type renewals struct {
	origin *Origin
	copy   Kubeconfig
	user   string
	// saved is the copy's login as the origin last had it.
	saved oidcLogin
}

// watch saves the tokens every second, since other terminals need them while a
// shell is open, and once more when it is stopped.
func (r *renewals) watch(ctx context.Context) (stop func() error) {
	if len(r.saved) == 0 {
		return func() error { return nil }
	}
	stopped := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(time.Second):
				_ = r.save(ctx) // the last try reports what still fails
			}
		}
	})
	return func() error {
		close(stopped)
		watching.Wait()
		if err := r.save(ctx); err != nil {
			return tokensLost(r.copy.Context, err)
		}
		return nil
	}
}

func tokensLost(name string, err error) error {
	return problem.New("the OIDC tokens that kubectl renewed for %q could not be kept: %w", name, err).
		Try("if the cluster refuses you, log in again")
}

func (r *renewals) save(ctx context.Context) error {
	copied, err := r.copy.store().Load()
	if err != nil {
		return err
	}
	return r.writeBack(ctx, oidcLoginOf(copied.AuthInfos[r.user]))
}

func (r *renewals) writeBack(ctx context.Context, renewed oidcLogin) error {
	if !renewed.isRenewalOf(r.saved) {
		return nil
	}

	r.origin.mu.Lock()
	defer r.origin.mu.Unlock()
	r.putInto(r.origin.config, renewed)
	_, err := r.origin.store.Update(ctx, "", func(config *api.Config) error {
		r.putInto(config, renewed)
		return nil
	})
	if err == nil {
		r.saved = renewed
	}
	return err
}

// putInto leaves alone a login that has changed elsewhere meanwhile.
func (r *renewals) putInto(config *api.Config, renewed oidcLogin) {
	user := config.AuthInfos[r.user]
	if maps.Equal(oidcLoginOf(user), r.saved) {
		user.AuthProvider.Config = renewed
	}
}
