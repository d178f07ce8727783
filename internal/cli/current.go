package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/private"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

func (a *app) currentCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "current",
		Short:   "Print the current context",
		Example: examples("Its name", "current", "With its cluster's identity and sources", "current -o json"),
		Args:    arguments(0, 0, "no argument"),
		RunE:    func(*cobra.Command, []string) error { return a.current(format) },
	}
	outputFlag(cmd, &format)
	return cmd
}

func (a *app) current(format string) error {
	if _, pinned := a.pinned(); !pinned && a.kubeconfig == "" {
		if k, ok := private.Enclosing(); ok {
			a.complain("warning", problem.New("this shell was opened for %q, and something has changed KUBECONFIG since", k.Context).
				Try("in your shell's start-up files, set KUBECONFIG only when "+private.ContextVar+" is empty"))
		}
	}
	if format == formatJSON {
		return a.printCurrentJSON()
	}
	outline, err := a.store().Outline()
	if err == nil {
		err = checkCurrent(outline.Current, outline.Has(outline.Current))
	}
	if err != nil {
		return err
	}
	overlay, _ := a.overlay()
	if pinned := overlay.TerraformContext(); pinned != "" && pinned != outline.Current {
		a.complain("warning", problem.New("Terraform is still pinned to %q in this terminal", pinned).Try(`to move it too, run: eval "$(kubectl tfctx env)"`))
	}
	return a.printLines(outline.Current)
}

func (a *app) printCurrentJSON() error {
	set, err := contexts.Load(a.store())
	if err != nil {
		return err
	}
	name := set.Config.CurrentContext
	if err := checkCurrent(name, set.Named(name) != nil); err != nil {
		return err
	}
	return printJSON(a.Out, newContextJSON(set.Named(name), name, a.userSettings()))
}

func checkCurrent(name string, exists bool) error {
	switch {
	case withoutPlaceholder(name) == "":
		return problem.New("there is no current context").Run("kubectl tfctx use NAME")
	case !exists:
		return problem.New("the current context, %q, does not exist", name).Run("kubectl tfctx use NAME")
	default:
		return nil
	}
}
