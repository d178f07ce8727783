package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/syncer"
)

func (a *app) forgetCommand() *cobra.Command {
	var dryRun bool
	var format string
	cmd := &cobra.Command{
		Use:   "forget NAME|GLOB|SOURCE...",
		Short: "Remove a synced context, or all that came from one directory or state",
		Long: `Remove a context that sync wrote, or all that came from one source: a Terraform
directory with all its workspaces, a state file, or "stdin" for everything that
was piped in. The source need not exist any more. A context that another source
holds too stays. A glob matches only contexts that sync wrote.`,
		Example: examples(
			"One context", "forget old-test",
			"Every preview cluster", "forget 'pr-*'",
			"Everything from a stack that was deleted", "forget ./stacks/legacy",
		),
		Args:              arguments(1, -1, "a context's name or a source"),
		ValidArgsFunction: a.completeContexts(a.userStore, true),
		RunE: func(cmd *cobra.Command, args []string) error {
			if slices.Contains(args, "") {
				return usage("forget was given an empty argument")
			}
			result, err := syncer.Forget(cmd.Context(), a.userStore(), args, dryRun)
			if err != nil {
				return err
			}
			if !dryRun {
				a.updateTerminals(cmd.Context(), nil)
			}
			return a.printReport(result, format)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the changes and write nothing")
	outputFlag(cmd, &format)
	return cmd
}
