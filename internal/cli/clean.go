package cli

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/upkeep"
)

type cleanFlags struct {
	yes, dryRun, noCloud bool
	timeout              time.Duration
	format               string
}

func (a *app) cleanCommand() *cobra.Command {
	var f cleanFlags
	cmd := &cobra.Command{
		Use:   "clean [NAME...]",
		Short: "Remove dead contexts and unused entries, whoever wrote them",
		Long: `List what is dead, with the evidence, and remove it after asking: contexts whose
cluster the cloud says is gone, contexts without a cluster entry, vendors'
duplicates of a synced context, and unused users and clusters. A cluster that
cannot be asked about is not dead. What holds inline keys goes only when it is named.

With names, remove those contexts at once, with the entries that only they use.
An unused entry is named as user/NAME or cluster/NAME. undo brings everything back.`,
		Example: examples(
			"See what is dead, and be asked", "clean",
			"In a script", "clean --yes",
			"Remove two contexts", "clean minikube kind-test",
			"Remove an unused user that holds a key", "clean user/old-admin",
		),
		ValidArgsFunction: a.completeContexts(a.userStore, false),
		RunE:              func(cmd *cobra.Command, args []string) error { return a.clean(cmd.Context(), args, f) },
	}
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "remove what is dead without asking")
	cmd.Flags().BoolVar(&f.dryRun, "dry-run", false, "show what would go and write nothing")
	cmd.Flags().BoolVar(&f.noCloud, "no-cloud", false, "do not ask the clouds which clusters are gone")
	cmd.Flags().DurationVar(&f.timeout, "timeout", time.Minute, "give the clouds this much `TIME`")
	outputFlag(cmd, &f.format)
	return cmd
}

func (a *app) clean(ctx context.Context, names []string, f cleanFlags) error {
	plan, err := a.planClean(ctx, names, f)
	if err != nil {
		return err
	}
	if f.format != formatJSON {
		if err := a.printTable(cleanRows(plan)); err != nil {
			return err
		}
	}
	a.warnOfLeftovers(plan)

	wantsConsent := len(plan.Remove) > 0 && !f.dryRun
	agreed := wantsConsent && (f.yes || len(names) > 0)
	// JSON comes at the end, so a person would have to answer without having seen the list.
	needsYes := wantsConsent && !agreed && (!a.canAsk() || f.format == formatJSON)
	if wantsConsent && !agreed && !needsYes {
		agreed, err = a.askToClean(ctx, plan)
		if err != nil {
			return err
		}
	}
	cleaned := upkeep.Cleaned{FormerCurrent: plan.Current(), Current: plan.Current()}
	if agreed {
		cleaned, err = plan.Apply(ctx)
		if err != nil {
			return err
		}
		a.updateTerminals(ctx, nil)
	}

	if err := a.printCleaned(plan, cleaned, f); err != nil {
		return err
	}
	if needsYes {
		a.statusf("nothing was changed; to remove what is listed, add --yes")
	}
	couldNotLook := slices.ContainsFunc(plan.Unchecked, func(u upkeep.Unchecked) bool { return !errors.Is(u.Err, upkeep.ErrNotAsked) })
	if needsYes || couldNotLook || len(plan.Kept)+len(cleaned.Changed) > 0 {
		return exit(exitAttention)
	}
	return nil
}

func (a *app) planClean(ctx context.Context, names []string, f cleanFlags) (*upkeep.Plan, error) {
	switch {
	case slices.Contains(names, ""):
		return nil, usage("clean was given an empty argument")
	case f.timeout <= 0:
		return nil, usage("--timeout takes a time above zero, such as 30s")
	case len(names) > 0:
		return upkeep.FindNamed(a.userStore(), names)
	}
	search := upkeep.Search{Store: a.userStore(), Pool: cloud.NewPool(), Timeout: f.timeout, NoCloud: f.noCloud}
	stopProgress := a.showProgress(search.Pool)
	defer stopProgress()
	return upkeep.FindDead(ctx, search)
}

func (a *app) askToClean(ctx context.Context, plan *upkeep.Plan) (bool, error) {
	// The list has to be in sight even when standard output goes elsewhere.
	if !isTerminal(a.Out) {
		for _, line := range align(cleanRows(plan), false) {
			a.statusf("%s", line)
		}
	}
	return a.confirm(ctx, "Remove "+countItems(plan.Remove)+"?")
}
