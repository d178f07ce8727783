package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

func (a *app) useCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "use [NAME|-|DIR]",
		Short: "Switch to a context",
		Long: `Switch to a context, whoever wrote it.

The argument is a context's name; or - for the previous one; or a path that
starts with . or / for the cluster synced from there; or the start of a name.
Without one, a picker opens.`,
		Example: examples(
			"By name, and back again", "use prod", "", "use -",
			"The cluster of this Terraform directory", "use .",
			"That of one of its environments", "use . --env prod",
			"Pick from a list", "use",
		),
		Args:              arguments(0, 1, "at most one context"),
		ValidArgsFunction: firstOnly(a.completeContexts(a.store, false)),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.use(cmd.Context(), args) },
	}
	envFlag(cmd, &a.env)
	return cmd
}

func (a *app) use(ctx context.Context, args []string) error {
	if k, ok := a.pinned(); ok && (len(args) == 0 || args[0] != k.Context) {
		return pinnedError(k)
	}
	store := a.store()
	var former, name string
	err := store.Switch(ctx, func(o *kubeconfig.Outline) (string, error) {
		former = o.Current
		// A choice stands when the file has to be read again; nobody is asked twice.
		if name != "" {
			return name, nil
		}
		var err error
		name, err = a.choose(ctx, store, o, args)
		return name, err
	})
	switch {
	case err != nil:
		return err
	case former == name:
		a.statusf("already on %q", name)
	default:
		a.remember(previousContext(store), former, name)
		a.noteCurrent(former, name)
	}
	return nil
}

func pinnedError(k private.Kubeconfig) error {
	return problem.New("this shell is pinned to %q", k.Context).Try("leave it with exit, or open another in it: kubectl tfctx shell NAME")
}
