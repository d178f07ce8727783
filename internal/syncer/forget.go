package syncer

import (
	"context"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/history"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Forget removes the contexts that some words stand for: names, globs and sources.
func Forget(ctx context.Context, store kubeconfig.Store, words []string, dryRun bool) (Result, error) {
	var targets []plan.Target
	for _, word := range words {
		targets = append(targets, targetOf(verbose.From(ctx), word))
	}
	result := Result{DryRun: dryRun, Kubeconfig: []string{store.Target()}}
	past := loadHistories(store)
	var after *history.History
	err := result.edit(ctx, store, "forget", func(config *api.Config) ([]plan.Change, error) {
		after = past.merged()
		return plan.Forget(config, targets, after)
	})
	if err != nil {
		return result, err
	}
	if !dryRun {
		past.save(after, result.Config)
	}
	result.Warnings = past.warnings()
	return result, nil
}

// targetOf takes a word for a source's key, or else for a stack with all its workspaces.
func targetOf(log *verbose.Log, word string) plan.Target {
	path := files.RealPath(word)
	s := stack.OpenOffline(log, word)
	made := func(claim mark.Claim) bool {
		// A directory that is gone has no address, and a file in a directory is named by its path alone.
		isKnownByDir := claim.Dir == path && (s.Kind != stack.Directory || claim.Workspace == "")
		return claim.Key == word || isKnownByDir || s.MadeInAnyWorkspace(claim) != same.No
	}
	return plan.Target{Name: word, Path: path, Made: made}
}
