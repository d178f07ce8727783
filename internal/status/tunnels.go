package status

import (
	"context"
	"errors"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
)

// tunnelStep comes before all the steps of a connection.
const tunnelStep kube.Step = "tunnel"

// openTunnel opens a context's port, if it needs one. A probe whose client is used again keeps
// the port to the end of the check, so another cluster's probe cannot wait for its turn.
func (c *checker) openTunnel(ctx context.Context, of *contexts.Context, options probeOptions) (done func(), err error) {
	if options.isLastUse {
		return c.Tunnels.Open(ctx, of.Tunnel())
	}
	_, err = c.Tunnels.TryOpen(ctx, of.Tunnel())
	return func() {}, err
}

// reachThroughTunnel returns the step that has failed, if one has.
func (c *checker) reachThroughTunnel(ctx context.Context, p *Probe, options probeOptions) (kube.Step, error) {
	done, err := c.openTunnel(ctx, p.of, options)
	if errors.Is(err, tunnel.ErrBusy) {
		return kube.Skipped, err
	}
	if err != nil {
		return tunnelStep, err
	}
	defer done()
	if err := c.reach(ctx, p, options); err != nil {
		return kube.StepOf(err), err
	}
	return "", nil
}
