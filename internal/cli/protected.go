package cli

import (
	"context"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

func (a *app) protectedFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&a.entersProtected, "yes", "y", false, "do not ask before going into a protected context")
}

// confirmProtected asks once for all the protected ones among some contexts.
func (a *app) confirmProtected(ctx context.Context, outline *kubeconfig.Outline, names ...string) error {
	if a.entersProtected {
		return nil
	}
	protected, err := a.protectedAmong(outline, names)
	if err != nil || len(protected) == 0 {
		return err
	}

	statement := protected[0] + " is protected"
	if len(protected) > 1 {
		statement = problem.All(protected) + " are protected"
	}
	if !a.canAsk() {
		return problem.New("%s, and there is no terminal to ask on", statement).Try("if you mean it, add --yes")
	}
	agrees, err := a.confirm(ctx, statement+". Go on?")
	if err != nil || agrees {
		return err
	}
	return problem.New("%s, so nothing was done", statement).Try("to look without changing anything, use shell or exec with --read-only")
}

// protectedAmong returns the protected contexts' names, in quotes. Settings that cannot be read are an error, as they may protect any.
func (a *app) protectedAmong(outline *kubeconfig.Outline, names []string) ([]string, error) {
	user, err := settings.ReadUser(a.log, home())
	if err != nil {
		return nil, problem.New("cannot tell which contexts are protected: %w", err).Try(slices.Concat(problem.Remedy(err), []string{"or add --yes"})...)
	}
	var protected []string
	for _, name := range names {
		if contexts.BriefOf(outline, name).IsProtected(user) {
			protected = append(protected, strconv.Quote(name))
		}
	}
	return protected, nil
}

// isProtectedIn is false if that cannot be told.
func (a *app) isProtectedIn(store kubeconfig.Store, name string) bool {
	outline, err := store.Outline()
	return err == nil && a.isProtected(outline, name)
}

func (a *app) isProtected(outline *kubeconfig.Outline, name string) bool {
	protected, _ := a.protectedAmong(outline, []string{name})
	return outline.Has(name) && len(protected) > 0
}

// chooseToSwitch is [app.choose] for a command that then goes into the context.
func (a *app) chooseToSwitch(ctx context.Context, store kubeconfig.Store, outline *kubeconfig.Outline, args []string) (string, error) {
	name, err := a.choose(ctx, store, outline, args)
	if err != nil {
		return "", err
	}
	// The way back out of a protected context is always open.
	if slices.Equal(args, []string{"-"}) && a.isProtected(outline, outline.Current) {
		return name, nil
	}
	return name, a.confirmProtected(ctx, outline, name)
}

// userSettings is for a command that only shows which contexts are protected, and so goes on without them.
func (a *app) userSettings() settings.User {
	user, err := settings.ReadUser(a.log, home())
	if err != nil {
		a.complain("warning", err)
	}
	return user
}
