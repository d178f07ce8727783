package cli

import (
	"context"
	"errors"
	"os/exec"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/readonly"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

func (a *app) shellCommand() *cobra.Command {
	var l launcher
	cmd := &cobra.Command{
		Use:   "shell [NAME|-|DIR]",
		Short: "Open a shell that is pinned to one context",
		Long: `Open your shell with a private kubeconfig that holds one context, chosen as for
"use". Other terminals are unaffected, and cannot affect it. TFCTX_CONTEXT has
the context's name, for your prompt.

With --read-only the shell reaches the cluster through a local proxy that refuses
writes. That guards against accidents, and is no substitute for RBAC.`,
		Example: examples(
			"", "shell prod",
			"Look around, and change nothing by accident", "shell prod --read-only",
			"Terraform's kubernetes and helm providers follow too", "shell . --terraform",
		),
		Args:              arguments(0, 1, "at most one context"),
		ValidArgsFunction: firstOnly(a.completeContexts(a.userStore, false)),
		RunE: func(cmd *cobra.Command, args []string) error {
			store := a.userStore()
			outline, err := store.Outline()
			if err != nil {
				return err
			}
			name, err := a.choose(cmd.Context(), store, outline, args)
			if err != nil {
				return err
			}
			if err := a.confirmLaunch(cmd.Context(), &l, name); err != nil {
				return err
			}
			return a.launch(cmd.Context(), &l, func() error {
				code, err := l.run(cmd.Context(), name, func(shell *exec.Cmd) {
					a.attach(shell)
					if l.readOnly {
						a.statusf("this shell is pinned to %q, read-only; leave it with exit", name)
					} else {
						a.statusf("this shell is pinned to %q; leave it with exit", name)
					}
				})
				return a.passOn(code, err)
			})
		},
	}
	envFlag(cmd, &a.env)
	l.addFlags(cmd)
	a.protectedFlag(cmd)
	return cmd
}

// launcher runs one command line under private kubeconfigs.
type launcher struct {
	// argv is empty for the user's shell.
	argv      []string
	terraform bool
	readOnly  bool
	// hasNoInput is set for a command that runs on several contexts.
	hasNoInput bool

	streams  Streams
	progress *progressLine
	origin   *private.Origin
	runner   *private.Runner
	tunnels  *tunnel.Manager
	// stopped is closed by the first signal that asks for an end.
	stopped <-chan struct{}
}

func (l *launcher) addFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&l.terraform, "terraform", false, "also set KUBE_CONFIG_PATH and KUBE_CTX, which Terraform's providers read")
	cmd.Flags().BoolVar(&l.readOnly, "read-only", false, "refuse whatever would change the cluster, and exec and port-forward too")
}

// isReadOnly holds for whatever is started under --read-only too, on any context.
func (l *launcher) isReadOnly() bool {
	enclosing, _ := private.Enclosing()
	return l.readOnly || enclosing.IsReadOnly
}

// confirmLaunch asks before a program is given a protected context that it could change.
func (a *app) confirmLaunch(ctx context.Context, l *launcher, names ...string) error {
	if l.isReadOnly() {
		return nil
	}
	outline, err := a.userStore().Outline()
	if err != nil {
		return err
	}
	return a.confirmProtected(ctx, outline, names...)
}

// launch makes l ready for the duration of use.
func (a *app) launch(ctx context.Context, l *launcher, use func() error) (err error) {
	l.streams = a.Streams
	l.progress = &a.progress
	l.readOnly = l.isReadOnly()
	l.origin, err = private.LoadOrigin(a.userStore())
	if err != nil {
		return err
	}
	l.origin.Namespaces, err = a.ownNamespaces()
	if err != nil {
		return err
	}
	if l.terraform {
		a.warnOfOverriders()
	}
	running, stop := context.WithCancel(ctx)
	defer stop()
	l.stopped = running.Done()
	l.runner = private.NewRunner(stop)
	defer l.runner.Close()
	l.tunnels = a.newTunnels()
	defer l.tunnels.Close()
	a.hasChild.Store(true)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return use()
}

// run returns the command's exit code. An error means that it did not start.
func (l *launcher) run(ctx context.Context, name string, connect func(*exec.Cmd)) (int, error) {
	release, code, err := l.openTunnel(ctx, name)
	if err != nil {
		return code, err
	}
	defer release()
	k, remove, err := l.kubeconfig(ctx, name)
	if err != nil {
		return exitError, err
	}
	defer func() {
		if err := remove(); err != nil {
			l.streams.complain("warning", err)
		}
	}()
	cmd, err := l.command(k)
	if err != nil {
		return exitError, err
	}
	connect(cmd)
	if !l.hasNoInput {
		// The command has the terminal, so the lines of --verbose wait until it has ended.
		showAgain := l.progress.hide(l.streams.Err)
		defer showAgain()
	}
	started := time.Now()
	code, err = l.runner.Run(cmd)
	verbose.From(ctx).Record(verbose.Program, started, cmd.Path, "on "+name, verbose.Outcome(err))
	return code, err
}

// openTunnel waits until a context's port is open, or a signal asks for an end. An error comes with its exit code.
func (l *launcher) openTunnel(ctx context.Context, name string) (release func(), code int, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		<-l.stopped
		cancel()
	}()
	release, err = l.tunnels.Open(ctx, l.origin.Tunnel(name))
	if err != nil && ctx.Err() != nil {
		return nil, exitInterrupted, errors.New("interrupted before its tunnel was open")
	}
	return release, exitError, err
}

// kubeconfig makes the private kubeconfig of one run, and a function that removes it.
func (l *launcher) kubeconfig(ctx context.Context, name string) (private.Kubeconfig, func() error, error) {
	if !l.readOnly {
		// A signal is the runner's business now. Ctrl-C in a shell does not even end it.
		return l.origin.Copy(context.WithoutCancel(ctx), name)
	}
	console := kube.Console{Messages: l.streams.Err}
	if !l.hasNoInput && isTerminal(l.streams.In) {
		console.Terminal = l.streams.In
	}
	return readonly.Open(ctx, l.origin, name, console)
}

func (l *launcher) command(k private.Kubeconfig) (*exec.Cmd, error) {
	if len(l.argv) == 0 {
		return k.ShellCommand(l.terraform)
	}
	return k.Command(l.argv, l.terraform), nil
}

func (s Streams) attach(cmd *exec.Cmd) { cmd.Stdin, cmd.Stdout, cmd.Stderr = s.In, s.Out, s.Err }

// passOn ends with a command's exit code.
func (a *app) passOn(code int, err error) error {
	if err != nil {
		a.complain("error", err)
	}
	return exit(code)
}
