package cli

import (
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// verboseFlag has no short form, since -v is --version.
func (a *app) verboseFlag(root *cobra.Command) {
	root.PersistentFlags().BoolVar(&a.isVerbose, "verbose", false, "show on stderr which files, states, addresses and identities are used, and how long each takes")
}

// startLog gives the command a log, if --verbose asks for one.
func (a *app) startLog(cmd *cobra.Command) {
	if !a.isVerbose {
		return
	}
	a.log = verbose.New(func(line string) { a.progress.printAbove(a.Err, line) })
	cmd.SetContext(verbose.With(cmd.Context(), a.log))
}

func (a *app) recordKubeconfig(path, outcome string, started time.Time) {
	a.log.Record(verbose.Kubeconfig, started, path, outcome)
}

// newOpener returns an opener that logs what its stacks read.
func (a *app) newOpener(timeout time.Duration) *stack.Opener {
	opener := stack.NewOpener(cloud.NewPool(), timeout)
	opener.Log = a.log
	return opener
}
