package cli

import (
	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
)

func (a *app) forgetCommand() *cobra.Command {
	var r report
	var format string
	cmd := &cobra.Command{
		Use:   "forget NAME|GLOB|SOURCE...",
		Short: "Remove a synced context, or the contexts of a source",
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
			var targets []plan.Target
			for _, arg := range args {
				if arg == "" {
					return usage("forget was given an empty argument")
				}
				targets = append(targets, plan.Target{Name: arg, Path: files.RealPath(arg)})
			}
			err := r.apply(cmd.Context(), a.userStore(), "forget", func(config *api.Config) ([]plan.Change, error) {
				return plan.Forget(config, targets)
			})
			if err != nil {
				return err
			}
			return a.printReport(r, format)
		},
	}
	cmd.Flags().BoolVar(&r.dryRun, "dry-run", false, "show the changes and write nothing")
	outputFlag(cmd, &format)
	return cmd
}
