package status

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
)

// probeOptions say how much a probe may do.
type probeOptions struct {
	// isOneOfMany keeps a login from prompting, and spares it for a server that is not there.
	isOneOfMany bool
	skipsCloud  bool
	// isLastUse says that the probe's client is not needed afterwards.
	isLastUse bool
}

// probe asks a context's server and its cloud, side by side.
func (c *checker) probe(ctx context.Context, of *contexts.Context, options probeOptions) *Probe {
	p := &Probe{
		Context:  of.Name,
		ID:       of.Identity.ID(),
		Platform: of.Identity.Platform,
		Cluster:  of.Identity.Name,
		Account:  of.Identity.Account,
		Server:   of.PrintableServer(),
		Console:  of.Console(),
		of:       of,
	}
	var cloudAnswer sync.WaitGroup
	cloudAnswer.Go(func() { p.Cloud, p.cloudErr = c.askCloud(ctx, of, options) })
	p.FailedStep, p.err = c.reachThroughTunnel(ctx, p, options)
	p.Reachable = p.err == nil
	cloudAnswer.Wait()
	return p
}

// reach logs in to a probe's server, and fills in what that says.
func (c *checker) reach(ctx context.Context, p *Probe, options probeOptions) error {
	client, err := kube.Open(c.Contexts.Config, p.Context)
	if err != nil {
		return err
	}
	p.client = client
	// A login takes a second of the processor, which adds up over many contexts.
	if options.isOneOfMany {
		if err := c.ping(ctx, p); err != nil {
			return cmp.Or(client.CheckProgram(), err)
		}
	}
	if err := c.login(ctx, client, options); err != nil {
		return err
	}

	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	user, err := client.WhoAmI(ctx)
	if err != nil {
		return err
	}
	p.User = user.Username
	p.Groups = user.Groups
	if p.Version == "" {
		p.Version, err = client.Version(ctx)
	}
	if err == nil && !options.isOneOfMany {
		p.uid = client.UID(ctx)
	}
	return err
}

// ping asks for the version without logging in. It fails only if the server is not there.
func (c *checker) ping(ctx context.Context, p *Probe) error {
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	version, err := p.client.Version(ctx)
	p.Version = version
	if err != nil && (kube.StepOf(err).IsNetwork() || ctx.Err() != nil) {
		return err
	}
	return nil
}

// login runs a client's login program when its turn comes. It does not wait
// again for a program that has hung for another context.
func (c *checker) login(ctx context.Context, client *kube.Client, options probeOptions) error {
	_, err := cloud.Call(ctx, c.logins, func() (struct{}, error) {
		earlier, _ := c.hungPrograms.Load(client.Program())
		if err, hasHung := earlier.(error); hasHung {
			return struct{}{}, err
		}
		ctx, cancel := cloud.Limit(ctx, c.Timeout)
		defer cancel()
		err := client.Login(ctx, options.isOneOfMany)
		if err != nil && ctx.Err() != nil {
			c.hungPrograms.Store(client.Program(), err)
		} else if err != nil {
			err = logInWithMFA(ctx, client, err)
		}
		return struct{}{}, err
	})
	return err
}

// addProbe adds a probe to the report, with the problems that it has found.
func (r *Report) addProbe(p *Probe) {
	r.Contexts = append(r.Contexts, p)
	defer r.attributeTo(p, len(r.Problems), len(r.Unchecked))
	causes := map[CloudState]Cause{Gone: ClusterGone, NotReady: ClusterNotReady, Differs: ContextStale}
	if cause, isProblem := causes[p.Cloud.State]; isProblem {
		r.addProblem(cause, p.withFittingRemedy(p.cloudErr))
	} else if p.cloudErr != nil {
		r.addUnchecked(fmt.Errorf("the cloud: %w", p.cloudErr))
	}

	if p.FailedStep == kube.Skipped {
		r.addUnchecked(fmt.Errorf("%s: %w", p.Context, p.err))
	} else if p.err != nil {
		r.addProblem(Unreachable, fmt.Errorf("%s cannot be reached: %w", p.Context, p.withFittingRemedy(p.err)))
	}
}

// withFittingRemedy replaces advice to sync or forget that would do nothing for the probe's context.
func (p *Probe) withFittingRemedy(err error) error {
	remedy := strings.Join(problem.Remedy(err), "\n")
	advisesSync := strings.Contains(remedy, "tfctx sync")
	if !p.of.IsOurs() && (advisesSync || strings.Contains(remedy, "tfctx forget")) {
		return problem.New("%w", err).Try("tfctx did not write this context: write it again as it was made, or take it over with sync --adopt")
	}
	// No state can be read again for a piped context, so only its cloud can mend it.
	cloudCanMend := p.ID != "" && strings.Contains(remedy, "--refresh")
	if !advisesSync || !p.of.IsPipedOnly() || cloudCanMend {
		return err
	}
	const piped = "this context came through a pipe; in its stack, run: "
	if p.of.Mark.Best().Key == source.Stdin {
		// Outputs have no lineage, by which the context would be found again.
		return problem.New("%w", err).Try(piped + "kubectl tfctx forget " + plain.Shell(p.Context) + " && " + workdir.PipedSync("output -json"))
	}
	return problem.New("%w", err).Try(piped + workdir.PipedSync("state pull"))
}
