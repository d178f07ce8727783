package cli

import (
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/terminal"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

type envFlags struct {
	unset, terraform bool
	shell            string
}

func (a *app) envCommand() *cobra.Command {
	var f envFlags
	cmd := &cobra.Command{
		Use:   "env [NAME|-|DIR]",
		Short: "Give this terminal a current context of its own",
		Long: `Print the code that gives this terminal a current context of its own, with no
subshell. From then on "use", "ns" and "kubectl config use-context" move this
terminal alone. With no argument it keeps the current context.`,
		Example: examples(
			"bash, zsh and fish; in a start-up file, it makes every terminal independent", `eval "$(kubectl tfctx env)"`,
			"PowerShell", "kubectl tfctx env | Invoke-Expression",
			"In direnv's .envrc: this stack's cluster, for Terraform too", `eval "$(kubectl tfctx env . --terraform)"`,
			"Back to the shared context", `eval "$(kubectl tfctx env --unset)"`,
		),
		Args:              arguments(0, 1, "at most one context"),
		ValidArgsFunction: firstOnly(a.completeContexts(a.store, false)),
		RunE: func(cmd *cobra.Command, args []string) error {
			if f.unset && (len(args) > 0 || a.env != "" || f.terraform) {
				return usage("--unset takes no context, and no --terraform")
			}
			if f.shell == "" {
				f.shell = string(terminal.CallingShell())
			}
			enclosing, isEnclosed := private.Enclosing()
			if _, isPinned := a.pinned(); isEnclosed && enclosing.IsReadOnly && !isPinned {
				return a.stayReadOnly(enclosing, args, f)
			}
			if f.unset {
				return a.endOverlay(terminal.Shell(f.shell))
			}
			return a.startOverlay(cmd.Context(), args, f)
		},
	}
	envFlag(cmd, &a.env)
	cmd.Flags().BoolVar(&f.terraform, "terraform", false, "also set KUBE_CONFIG_PATHS and KUBE_CTX, which Terraform's providers read")
	cmd.Flags().BoolVar(&f.unset, "unset", false, "go back to the shared context")
	choiceFlag(cmd, &f.shell, "shell", "", "write for this `SHELL`, and not for the one that seems to call", plain.Strings(terminal.Shells())...)
	a.protectedFlag(cmd)
	return cmd
}

// startOverlay always makes a new one. The one in KUBECONFIG may have been inherited from another terminal.
func (a *app) startOverlay(ctx context.Context, args []string, f envFlags) error {
	isChosen := len(args) > 0 || a.env != ""
	pinned, isPinned := a.pinned()
	if isPinned && (isChosen || f.terraform) {
		return pinnedError(pinned)
	}
	if isPinned {
		// The line is in a start-up file, and this shell is independent already.
		return nil
	}

	former, name, err := a.contextForOverlay(ctx, args, isChosen)
	if err != nil {
		return err
	}
	inherited, hasOverlay := a.overlay()
	// Terraform would otherwise stay on the cluster that the terminal is leaving.
	pinsTerraform := f.terraform || inherited.TerraformContext() != ""
	contextOfTerraform := ""
	if pinsTerraform {
		contextOfTerraform = name
		a.warnOfOverriders()
	}

	store := a.absoluteUserStore()
	record := terminal.Record{Origin: store.Paths, Former: terminal.FormerVariables(inherited, store.Paths, pinsTerraform)}
	if !terminal.IsInDirenv() {
		record.Machine = terminal.Machine()
	}
	a.sweepOverlays(ctx, store)
	overlay, err := terminal.Create(ctx, stateDir(store), record, name)
	if err == nil && hasOverlay {
		err = overlay.Inherit(ctx, inherited)
	}
	if err != nil {
		return err
	}
	a.remember(previousContext(a.storeOf([]string{overlay.Path})), former, name)
	if isChosen {
		a.statusf("this terminal is on %q", name)
	}
	return a.printScript(terminal.Shell(f.shell), overlay.Variables(store.Paths, contextOfTerraform), overlay)
}

// contextForOverlay returns the context that the terminal is on, which may be "", and the one that it is to be on.
func (a *app) contextForOverlay(ctx context.Context, args []string, isChosen bool) (former, name string, err error) {
	store := a.store()
	if len(store.Paths) == 0 {
		return "", "", problem.New("there is no home directory to find a kubeconfig in").Try("set KUBECONFIG")
	}
	outline, err := store.Outline()
	if err != nil {
		return "", "", err
	}
	if outline.Has(outline.Current) {
		former = outline.Current
	}
	if !isChosen && former == "" {
		return "", terminal.NoContext, nil
	}
	if !isChosen {
		return former, former, nil
	}
	name, err = a.chooseToSwitch(ctx, store, outline, args)
	if err == nil && contexts.MayNeedTunnel(outline, name) {
		a.warnOfClosedPort(ctx, store, name)
	}
	return former, name, err
}

func (a *app) sweepOverlays(ctx context.Context, store kubeconfig.Store) {
	rescued, err := terminal.Sweep(ctx, terminal.All(stateDir(store)))
	a.noteRescued(rescued)
	if err != nil {
		a.complain("warning", problem.New("the kubeconfig of a closed terminal is kept: %w", err))
	}
}

// endOverlay leaves the file, which programs that were started from here may still use.
func (a *app) endOverlay(shell terminal.Shell) error {
	overlay, hasOverlay := a.overlay()
	if k, isPinned := a.pinned(); isPinned {
		return pinnedError(k)
	}
	if !hasOverlay {
		a.statusf("this terminal has no context of its own")
		return nil
	}
	return a.printScript(shell, overlay.EndingVariables(a.absoluteUserStore().Paths), terminal.Overlay{})
}

func (a *app) printScript(shell terminal.Shell, variables map[string]*string, claimed terminal.Overlay) error {
	script, err := shell.Script(variables, claimed)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(a.Out, script); err != nil {
		return err
	}
	if isTerminal(a.Out) {
		a.complain("warning", problem.New("nothing has changed, as the shell has not run this code").Try(`run: eval "$(kubectl tfctx env ...)"`))
	}
	return nil
}

func (a *app) warnOfOverriders() {
	if set := private.Overriders(); len(set) > 0 {
		a.complain("warning", problem.New("Terraform's providers will put %s before this context", problem.All(set)).Try("unset it, unless you mean that"))
	}
}
