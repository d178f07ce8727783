package cli

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/stackmap"
)

const formatMermaid = "mermaid"

type mapFlags struct {
	stackFlags

	remote, allEnvs bool
	output          string
}

func (a *app) mapCommand() *cobra.Command {
	var f mapFlags
	cmd := &cobra.Command{
		Use:   "map [DIR]",
		Short: "Show which stack makes which cluster, and who deploys into it",
		Long: `Read every Terraform root, environment and Terragrunt unit at and below a directory,
and group them by cluster: the stack that makes it, the stacks that reach it, and
your context for it. What cannot be told comes last, with the reason.

It works on a fresh clone, with no init, and runs nothing. It is offline unless
--remote-state is given, and exits with 3 if some code is broken.`,
		Example: examples(
			"This repository", "map",
			"One environment, as its states have it", "map --env prod --remote-state",
			"A picture for a README or a pull request", "map -o mermaid",
		),
		Args:              arguments(0, 1, "at most one directory"),
		ValidArgsFunction: firstOnly(completeFiles),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := "."
			if len(args) > 0 {
				dir = args[0]
			}
			return a.drawMap(cmd.Context(), dir, f)
		},
	}
	cmd.Flags().SortFlags = false
	cmd.Flags().BoolVar(&f.remote, "remote-state", false, "read remote state too")
	cmd.Flags().BoolVar(&f.allEnvs, "all-envs", false, "take each of a root's environments, as is the default")
	f.add(cmd, 2*time.Minute)
	outputFlag(cmd, &f.output, formatMermaid)
	return cmd
}

func (a *app) drawMap(ctx context.Context, dir string, f mapFlags) error {
	if f.allEnvs && f.request.Env != "" {
		return usage("--env and --all-envs exclude each other")
	}
	reading, err := f.stackRequest(a.log, f.remote)
	if err != nil {
		return err
	}
	if err := stack.CheckVariableFiles(reading.Variables, []string{dir}); err != nil {
		return err
	}
	set, err := contexts.Load(a.userStore())
	if err != nil {
		return err
	}
	m, err := stackmap.Make(ctx, stackmap.Request{Dir: dir, Opener: a.newOpener(f.timeout), Stack: reading, Contexts: set})
	if err != nil {
		return err
	}

	for _, err := range m.Errors {
		a.complain("error", err)
	}
	switch f.output {
	case formatJSON:
		err = printJSON(a.Out, newMapJSON(m))
	case formatMermaid:
		_, err = io.WriteString(a.Out, mermaid(m))
	default:
		_, err = io.WriteString(a.Out, mapText(m, wantsColour(a.Out)))
	}
	if err == nil && len(m.Errors) > 0 {
		return exit(exitAttention)
	}
	return err
}
