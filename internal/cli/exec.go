package cli

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"slices"
	"sync"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

func (a *app) execCommand() *cobra.Command {
	var l launcher
	var parallel int
	cmd := &cobra.Command{
		Use:   "exec NAME|GLOB|DIR... -- COMMAND [ARG...]",
		Short: "Run a command against one context, or against many",
		Long: `Run a command with a private kubeconfig that holds one context. Signals and the
exit code pass through. A name must be whole: its start is not enough.

With a glob or several names, the command runs on each match with no standard
input. Each line of output starts with its context, and the exit code is 1 if
any run failed.

With --read-only the command reaches the cluster through a local proxy that refuses
writes. That guards against accidents, and is no substitute for RBAC.`,
		Example: examples(
			"One cluster, whatever is current", "exec prod -- helm list",
			"Every production cluster", "exec 'prod-*' -- kubectl get nodes",
			"A script that should only look", "exec prod --read-only -- ./report.sh",
			"Terraform, against this directory's cluster", "exec . --terraform -- terraform plan",
		),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
			if slices.Contains(a.args, "--") { // cobra's own record is spoilt by one that it adds
				return nil, cobra.ShellCompDirectiveDefault
			}
			return a.completeContexts(a.userStore, false)(cmd, args, typed)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash < 0 || dash == 0 && a.env == "" || dash == len(args) {
				return usageError{problem.New("exec takes a context, then --, then a command").Try("such as: kubectl tfctx exec prod -- kubectl get nodes")}
			}
			if parallel < 1 {
				return usage("--parallel must be at least 1")
			}
			chosen, err := a.selectContexts(cmd.Context(), a.userStore(), args[:dash])
			if err != nil {
				return err
			}
			if err := a.confirmLaunch(cmd.Context(), &l, chosen.names...); err != nil {
				return err
			}
			l.argv = args[dash:]
			l.hasNoInput = chosen.many
			if program := private.TerraformIn(l.argv); program != "" && !private.PinsTerraform(l.terraform) {
				a.complain("warning", problem.New("the providers of %s ignore KUBECONFIG, so this context does not reach them", program).
					Try("to point them at it, put --terraform before the --"))
			}
			return a.launch(cmd.Context(), &l, func() error {
				if chosen.many {
					return a.fanOut(cmd.Context(), &l, chosen.names, parallel)
				}
				return a.passOn(l.run(cmd.Context(), chosen.names[0], a.attach))
			})
		},
	}
	envFlag(cmd, &a.env)
	l.addFlags(cmd)
	a.protectedFlag(cmd)
	cmd.Flags().IntVarP(&parallel, "parallel", "p", 4, "run on at most `N` contexts at a time")
	return cmd
}

// fanOut runs the command on each context, a few at a time, and sums up.
func (a *app) fanOut(ctx context.Context, l *launcher, names []string, parallel int) error {
	if in, err := a.In.Stat(); err == nil && (in.Mode()&fs.ModeNamedPipe != 0 || in.Mode().IsRegular() && in.Size() > 0) {
		a.complain("warning", problem.New("standard input is not passed to a command that runs on several contexts").
			Try("give the command a file; </dev/null silences this"))
	}
	width := 0
	for _, name := range names {
		width = max(width, utf8.RuneCountInString(name))
	}
	var output sync.Mutex
	var runs sync.WaitGroup
	failures := make([]error, len(names))
	slots := make(chan struct{}, parallel)
	for i, name := range names {
		slots <- struct{}{}
		runs.Go(func() {
			defer func() { <-slots }()
			prefix := fmt.Sprintf("%-*s | ", width, plain.Text(name))
			stdout, stderr := &prefixer{to: a.Out, lock: &output, prefix: prefix}, &prefixer{to: a.Err, lock: &output, prefix: prefix}
			defer stdout.flush()
			defer stderr.flush()
			code, err := l.run(ctx, name, func(cmd *exec.Cmd) { cmd.Stdout, cmd.Stderr = stdout, stderr })
			if err == nil && code != 0 {
				err = exit(code)
			}
			failures[i] = err
		})
	}
	runs.Wait()

	failed := 0
	for i, err := range failures {
		if err != nil {
			failed++
			a.statusf("failed on %s: %v", names[i], err)
		}
	}
	a.statusf("%d succeeded, %d failed", len(names)-failed, failed)
	if failed > 0 {
		return exit(exitError)
	}
	return nil
}

// prefixer writes whole lines, each after a prefix, so that those of commands
// running side by side do not mingle.
type prefixer struct {
	to      io.Writer
	lock    *sync.Mutex
	prefix  string
	partial []byte
}

func (p *prefixer) Write(data []byte) (int, error) {
	var out []byte
	for line := range bytes.Lines(data) {
		p.partial = append(p.partial, line...)
		if bytes.HasSuffix(line, []byte("\n")) {
			out = append(out, p.prefix...)
			out = append(out, p.partial...)
			p.partial = p.partial[:0]
		}
	}
	p.lock.Lock()
	defer p.lock.Unlock()
	_, err := p.to.Write(out)
	return len(data), err
}

func (p *prefixer) flush() {
	if len(p.partial) > 0 {
		_, _ = p.Write([]byte("\n")) // the command has ended, so there is nobody to tell
	}
}
