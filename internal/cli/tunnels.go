package cli

import (
	"context"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// tunnelLimit leaves time to type a passphrase.
const tunnelLimit = time.Minute

func (a *app) tunnelStore() tunnel.Store {
	// With no home, the state directory is beside the kubeconfig, and may have come with it.
	if home() == "" {
		return tunnel.Store{}
	}
	return tunnel.Store{StateDir: stateDir(a.userStore())}
}

// newTunnels returns a manager, which the caller must close.
func (a *app) newTunnels() *tunnel.Manager {
	return &tunnel.Manager{Store: a.tunnelStore(), Dir: home(), Messages: a.Err, Limit: tunnelLimit}
}

// keepTunnels stores the commands that a sync's marks are about to refer to.
func (a *app) keepTunnels() error {
	user, err := settings.ReadUser(a.log, home())
	if err != nil {
		return err
	}
	for _, rule := range user.Rules {
		if !rule.HasCommand() {
			continue
		}
		if err := a.tunnelStore().Keep(rule.Tunnel); err != nil {
			return problem.New("cannot keep a tunnel's command: %w", err).Try("check the permissions of the state directory")
		}
	}
	return nil
}

// warnOfClosedPort prints the command that opens a context's port, if that is closed.
func (a *app) warnOfClosedPort(ctx context.Context, store kubeconfig.Store, name string) {
	set, err := contexts.Load(store)
	if err != nil {
		a.complain("warning", err)
		return
	}
	c := set.Named(name)
	if c == nil {
		return
	}
	t := c.Tunnel()
	if t.Address != "" && !tunnel.IsOpen(ctx, t.Address) {
		a.complain("warning", a.tunnelStore().Advice(t))
	}
}
