package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

func (a *app) useCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "use NAME",
		Short:   "Switch to a context",
		Example: examples("", "use prod"),
		Args:    arguments(1, 1, "one context's name"),
		RunE: func(cmd *cobra.Command, args []string) error {
			err := a.store().Switch(cmd.Context(), func(o *kubeconfig.Outline) (string, error) {
				if !o.Has(args[0]) {
					return "", problem.New("there is no context %q", args[0]).Run("kubectl tfctx list")
				}
				return args[0], nil
			})
			if err == nil {
				a.statusf("switched to %q", args[0])
			}
			return err
		},
	}
}
