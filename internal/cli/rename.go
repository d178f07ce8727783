package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/upkeep"
)

func (a *app) renameCommand() *cobra.Command {
	var dryRun bool
	var format string
	cmd := &cobra.Command{
		Use:   "rename OLD NEW",
		Short: "Give a context another name",
		Long: `Give a context another name, whoever wrote it. The current context and "-" follow
it, a later sync keeps the name, and undo takes it back.`,
		Example: examples(
			"Shorten the name that aws gave", "rename arn:aws:eks:eu-west-1:123456789012:cluster/prod prod",
			"Change your mind", "undo",
		),
		Args:              arguments(2, 2, "a context's name and its new name"),
		ValidArgsFunction: firstOnly(a.completeContexts(a.userStore, false)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.rename(cmd.Context(), renameJSON{From: args[0], To: args[1], DryRun: dryRun}, format)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "show the change and write nothing")
	outputFlag(cmd, &format)
	return cmd
}

// renameJSON is what scripts read. Keys are only ever added.
type renameJSON struct {
	From           string        `json:"from"`
	To             string        `json:"to"`
	DryRun         bool          `json:"dryRun"`
	Kubeconfig     []string      `json:"kubeconfig"`
	CurrentContext string        `json:"currentContext"`
	Warnings       []problemJSON `json:"warnings"`
}

func (a *app) rename(ctx context.Context, out renameJSON, format string) error {
	// A pinned shell finds its context in the user's kubeconfig by name.
	if k, ok := a.pinned(); ok && k.Context == out.From {
		return problem.New("this shell is pinned to %q", k.Context).Try("leave it with exit, and then rename the context")
	}
	store := a.userStore()
	wasProtected := a.isProtectedIn(store, out.From)
	renamed, err := upkeep.Rename(ctx, store, out.From, out.To, out.DryRun)
	if err != nil {
		return err
	}
	if !out.DryRun {
		a.carryPrevious(store, out.From, out.To)
		a.updateTerminals(ctx, map[string]string{out.From: out.To})
	}
	if wasProtected && !out.DryRun && !a.isProtectedIn(store, out.To) {
		warning := problem.New("%q is no longer protected, as a rule went by its old name", out.To).Try("change that rule in your settings")
		renamed.Warnings = append(renamed.Warnings, warning)
	}

	out.Kubeconfig = renamed.Files
	out.CurrentContext = renamed.Current
	out.Warnings = a.warnOfAll(renamed.Warnings)
	if format == formatJSON {
		return printJSON(a.Out, out)
	}
	verb := "renamed"
	if out.DryRun {
		verb = "would rename"
	}
	return a.printLines(fmt.Sprintf("%s %q to %q in %s", verb, out.From, out.To, newPlaces().shortAll(renamed.Files)))
}

// warnOfAll prints warnings, and returns them as JSON has them.
func (a *app) warnOfAll(warnings []error) []problemJSON {
	all := []problemJSON{}
	for _, warning := range warnings {
		a.complain("warning", warning)
		all = append(all, *newProblemJSON(warning))
	}
	return all
}
