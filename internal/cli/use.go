package cli

import (
	"context"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/terminal"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

type useFlags struct {
	namespace     string
	global, unset bool
}

func (a *app) useCommand() *cobra.Command {
	var f useFlags
	cmd := &cobra.Command{
		Use:   "use [NAME|-|DIR]",
		Short: "Switch to a context",
		Long: `Switch to a context, whoever wrote it.

The argument is a context's name; or - for the previous one; or a path that
starts with . or / for the cluster synced from there; or the start of a name.
Without one, a picker opens. After "env", it moves this terminal alone.`,
		Example: examples(
			"By name, and back again", "use prod", "", "use -",
			"With its namespace", "use prod -n shop",
			"The cluster of this Terraform directory", "use .",
			"The cluster of one of its environments", "use . --env prod",
			"Pick from a list", "use",
		),
		Args:              arguments(0, 1, "at most one context"),
		ValidArgsFunction: firstOnly(a.completeContexts(a.store, false)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.unset && (len(args) > 0 || a.env != "" || f.namespace != "") {
				return usage("--unset takes no context and no namespace")
			}
			if cmd.Flags().Changed("namespace") {
				if err := naming.CheckNamespace(f.namespace); err != nil {
					return usageError{err}
				}
			}
			return a.use(cmd.Context(), args, f)
		},
	}
	envFlag(cmd, &a.env)
	cmd.Flags().StringVarP(&f.namespace, "namespace", "n", "", "also set the context's `NAMESPACE`")
	cmd.Flags().BoolVar(&f.global, "global", false, `move the shared kubeconfig, even after "env"`)
	cmd.Flags().BoolVar(&f.unset, "unset", false, "leave no context current")
	a.protectedFlag(cmd)
	completeFlag(cmd, "namespace", a.completeNamespaces)
	return cmd
}

func (a *app) use(ctx context.Context, args []string, f useFlags) error {
	store := a.store()
	pinned, isPinned := a.pinned()
	if f.global {
		store = a.userStore()
		store.BackupDir = ""
	} else if isPinned && (len(args) == 0 || args[0] != pinned.Context) {
		return pinnedError(pinned)
	}
	if f.unset {
		return a.unsetContext(ctx, store)
	}

	if err := a.switchContext(ctx, store, args); err != nil {
		return err
	}
	if _, hasOverlay := a.overlay(); f.global && (hasOverlay || isPinned) {
		a.statusf("that is the shared context; this terminal keeps its own")
	}
	if f.namespace == "" {
		return nil
	}
	return a.setNamespace(ctx, store, f.namespace)
}

func (a *app) switchContext(ctx context.Context, store kubeconfig.Store, args []string) error {
	var former, name string
	var mayNeedTunnel bool
	err := store.Switch(ctx, func(o *kubeconfig.Outline) (string, error) {
		former = o.Current
		// A choice stands when the file has to be read again; nobody is asked twice.
		if name != "" {
			return name, nil
		}
		chosen, err := a.chooseToSwitch(ctx, store, o, args)
		if err == nil {
			err = checkTerraformFollows(store, chosen)
		}
		if err == nil {
			name = chosen
			mayNeedTunnel = contexts.MayNeedTunnel(o, name)
		}
		return name, err
	})
	switch {
	case err != nil:
		return err
	case former == name:
		a.statusf("already on %q", name)
	default:
		a.remember(previousContext(store), withoutPlaceholder(former), name)
		a.noteCurrent(former, name)
	}
	if mayNeedTunnel {
		a.warnOfClosedPort(ctx, store, name)
	}
	return nil
}

func (a *app) unsetContext(ctx context.Context, store kubeconfig.Store) error {
	if err := checkTerraformFollows(store, terminal.NoContext); err != nil {
		return err
	}
	outline, err := store.Outline()
	if err != nil {
		return err
	}
	if overlay, _ := terminal.Split(store.Paths); overlay.Path != "" {
		err = overlay.SetCurrent(ctx, "")
	} else {
		err = clearCurrentContext(ctx, store)
	}
	if err != nil {
		return err
	}
	former := withoutPlaceholder(outline.Current)
	a.remember(previousContext(store), former, "")
	a.noteCurrent(former, "")
	return nil
}

// clearCurrentContext goes through every file, since that of a later one would show through.
func clearCurrentContext(ctx context.Context, store kubeconfig.Store) error {
	for _, path := range store.Paths {
		one := kubeconfig.Store{Paths: []string{path}, Notify: store.Notify, Observe: store.Observe}
		_, err := one.Update(ctx, "", func(config *api.Config) error {
			config.CurrentContext = ""
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// withoutPlaceholder returns "" for what stands in an overlay when the terminal has no context.
func withoutPlaceholder(current string) string {
	if current == terminal.NoContext {
		return ""
	}
	return current
}

// checkTerraformFollows refuses to move kubectl away from Terraform, which only the shell can move.
func checkTerraformFollows(store kubeconfig.Store, name string) error {
	overlay, _ := terminal.Split(store.Paths)
	pinned := overlay.TerraformContext()
	if pinned == "" || pinned == name {
		return nil
	}
	argument := plain.Shell(name)
	if name == terminal.NoContext {
		argument = "--unset"
	}
	return problem.New("Terraform is pinned to %q in this terminal, and would stay there", pinned).
		Try(`to move both, run: eval "$(kubectl tfctx env ` + argument + `)"`)
}

func pinnedError(k private.Kubeconfig) error {
	return problem.New("this shell is pinned to %q", k.Context).Try("leave it with exit, or open another in it: kubectl tfctx shell NAME")
}
