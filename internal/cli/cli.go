// Package cli is the command line: a file for each verb, and the only code
// that prints.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// The exit codes.
const (
	exitOK          = 0
	exitError       = 1
	exitUsage       = 2
	exitAttention   = 3
	exitInterrupted = 130
)

// exit ends a command that has already said all there is to say.
type exit int

func (e exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// usageError is a mistake on the command line.
type usageError struct{ error }

func (e usageError) Unwrap() error { return e.error }

func usage(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// app is what the commands share.
type app struct {
	Streams

	// args is the command line without the program's name.
	args    []string
	version string
	// kubeconfig is the value of --kubeconfig.
	kubeconfig string
	// isVerbose is the value of --verbose, and log is nil without it.
	isVerbose bool
	log       *verbose.Log
	// env is the --env of a command that takes a directory in the place of a context.
	env string
	// entersProtected is the --yes of a command that goes into a context.
	entersProtected bool
	// started is set once the command line has been accepted.
	started bool
	// hasChild is set once shell or exec has taken over the signals for its program.
	hasChild atomic.Bool
	// progress is the line that counts calls.
	progress progressLine
	// tildeWarning keeps a command that opens the kubeconfig twice from warning twice.
	tildeWarning sync.Once
}

// grace is how long a command has to end after a signal.
const grace = 1500 * time.Millisecond

// Run runs one command line, program name first, and returns its exit code.
func Run(args []string, streams Streams, version string) int {
	// A background job ignores Ctrl-C, and so must the programs that it starts.
	ctx, stop := signal.NotifyContext(context.Background(), slices.DeleteFunc([]os.Signal{os.Interrupt, syscall.SIGTERM}, signal.Ignored)...)
	defer stop()

	a := &app{Streams: streams, args: args[1:], version: version}
	code := make(chan int, 1)
	go func() { code <- a.execute(ctx) }()
	select {
	case c := <-code:
		return c
	case <-ctx.Done():
	}

	// No context can end a read of a pipe or a device, so the command may never return.
	select {
	case c := <-code:
		return c
	case <-time.After(grace):
	}
	if a.hasChild.Load() {
		return <-code
	}
	a.statusf("interrupted")
	return exitInterrupted
}

// execute runs the command, prints its error, and returns its exit code.
func (a *app) execute(ctx context.Context) int {
	started := time.Now()
	root := a.root()
	root.SetArgs(a.args)
	cmd, err := root.ExecuteContextC(ctx)
	a.log.Record(verbose.Total, started, cmd.CommandPath())

	if code, ok := errors.AsType[exit](err); ok || err == nil {
		return int(code)
	}
	if ctx.Err() != nil && errors.Is(err, context.Cause(ctx)) {
		a.statusf("interrupted; nothing was changed")
		return exitInterrupted
	}
	if _, ok := errors.AsType[usageError](err); !ok && a.started {
		a.complain("error", err)
		return exitError
	}
	if problem.Remedy(err) == nil {
		err = problem.New("%w", err).Run("%s --help", cmd.CommandPath())
	}
	a.complain("error", err)
	return exitUsage
}

func (a *app) root() *cobra.Command {
	root := &cobra.Command{
		Use:   "kubectl-tfctx",
		Short: "Keep kubectl and Terraform pointed at the same clusters",
		Long: `Write a named kubeconfig context for each cluster in your Terraform state, switch
between contexts, and prove that Terraform and kubectl reach the same cluster.`,
		Example: examples(
			"After terraform apply: write the contexts", "sync",
			"See them, and switch", "list", "", "use prod",
			"Before an apply: say which cluster a plan would reach", "check plan --expect prod",
			"Find out where the objects went", "status",
		),
		Annotations:       map[string]string{cobra.CommandDisplayNameAnnotation: "kubectl tfctx"},
		Version:           a.versionString(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		CompletionOptions: cobra.CompletionOptions{DisableDefaultCmd: true},
		PersistentPreRunE: a.start,
		Args:              unknownCommand,
		RunE:              func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.PersistentFlags().StringVar(&a.kubeconfig, "kubeconfig", "", "the kubeconfig `FILE` to use, in place of KUBECONFIG or ~/.kube/config")
	a.verboseFlag(root)
	root.SetUsageFunc(printUsage)
	root.AddCommand(
		a.syncCommand(), a.listCommand(), a.currentCommand(), a.useCommand(), a.nsCommand(), a.shellCommand(), a.execCommand(),
		a.envCommand(), a.promptCommand(),
		a.hclCommand(), a.mapCommand(), a.doctorCommand(), a.checkCommand(), a.statusCommand(),
		a.consoleCommand(), a.tokenCommand(), a.forgetCommand(), a.cleanCommand(), a.renameCommand(), a.exportCommand(),
		a.undoCommand(), a.completionCommand(), a.versionCommand(),
	)
	completeNothingElse(root)
	return root
}

// start runs once the command line has been accepted.
func (a *app) start(cmd *cobra.Command, _ []string) error {
	a.started = true
	a.startLog(cmd)
	cmd.SetContext(a.withMFA(cmd.Context()))
	return a.tendOverlay(cmd)
}

func unknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	err := problem.New("%q is not a command", args[0])
	cmd.SuggestionsMinimumDistance = 2
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
		return err.Try("did you mean " + problem.Choices(near) + "?")
	}
	return err
}

// arguments accepts between least and most arguments; most is -1 for any number.
func arguments(least, most int, what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) < least || most >= 0 && len(args) > most {
			return usage("%s takes %s", cmd.Name(), what)
		}
		return nil
	}
}

// examples lays out pairs of a comment, which may be empty, and a command line.
// A line without "kubectl tfctx" in it is given that start.
func examples(pairs ...string) string {
	var out strings.Builder
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i] != "" {
			out.WriteString("\n  # " + pairs[i] + "\n")
		}
		line := pairs[i+1]
		if !strings.Contains(line, "kubectl tfctx") {
			line = "kubectl tfctx " + line
		}
		out.WriteString("  " + line + "\n")
	}
	return strings.Trim(out.String(), "\n")
}
