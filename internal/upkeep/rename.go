package upkeep

import (
	"context"

	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Renamed says what [Rename] did, or would do.
type Renamed struct {
	// Files has those that were written or, in a dry run, the one that has the context.
	Files []string
	// Current is the current context afterwards.
	Current  string
	Warnings []error
}

// Rename gives a context another name. A sync finds its contexts by their marks, so the name sticks.
func Rename(ctx context.Context, store kubeconfig.Store, from, to string, dryRun bool) (Renamed, error) {
	config, err := store.Load()
	if err != nil {
		return Renamed{}, err
	}
	if config.Contexts[from] == nil {
		return Renamed{}, noSuchContext(config, from)
	}
	if taken := config.Contexts[to]; taken != nil {
		return Renamed{}, problem.New("there is a context %q already, in %s", to, taken.LocationOfOrigin).
			Try("choose another name, or first run: kubectl tfctx rename " + plain.Shell(to) + " OTHER")
	}
	if err := naming.CheckContext(to); err != nil {
		return Renamed{}, err
	}
	hidden, err := loadHidden(store, config)
	if err != nil {
		return Renamed{}, err
	}

	result := Renamed{
		Files:    []string{config.Contexts[from].LocationOfOrigin},
		Current:  config.CurrentContext,
		Warnings: hidden.warnings(from),
	}
	if result.Current == from {
		result.Current = to
	}
	if dryRun {
		return result, nil
	}
	result.Files, err = store.Rename(ctx, RenameLabel, from, to)
	return result, err
}
