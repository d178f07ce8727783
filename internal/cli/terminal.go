package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/terminal"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// This file is what the commands do about the overlay that "env" has given a terminal.

// overlay returns this terminal's, if kubectl would read it first.
func (a *app) overlay() (terminal.Overlay, bool) {
	own, _ := terminal.Split(a.store().Paths)
	return own, own.Path != ""
}

// absoluteUserStore is [app.userStore] with paths that mean the same in every directory.
func (a *app) absoluteUserStore() kubeconfig.Store {
	store := a.userStore()
	store.Paths = slices.Clone(store.Paths)
	for i, path := range store.Paths {
		if absolute, err := filepath.Abs(path); err == nil {
			store.Paths[i] = absolute
		}
	}
	return store
}

// tendOverlay runs before each command. For those that work on the real files, it moves
// there what other programs have added to the overlay. It also makes a deleted overlay again.
func (a *app) tendOverlay(cmd *cobra.Command) error {
	tending := []string{"clean", "console", "env", "exec", "export", "forget", "hcl", "ns", "rename", "shell", "status", "sync", "use"}
	if !slices.Contains(tending, cmd.Name()) || cmd.Flags().Changed("dry-run") {
		return nil
	}
	overlay, hasOverlay := a.overlay()
	if !hasOverlay {
		return nil
	}
	store := a.absoluteUserStore()
	wasDeleted, err := overlay.Restore(cmd.Context(), store.Paths)
	if err != nil {
		return err
	}
	if wasDeleted {
		a.complain("warning", problem.New("this terminal's kubeconfig had been deleted, so kubectl has been using the shared context").
			Try("it is back, with no current context"))
	}
	rescued, err := overlay.Rescue(cmd.Context(), store)
	if err != nil {
		return problem.New("cannot move what has been added to this terminal's kubeconfig into the shared one: %w", err).
			Try("it is still in " + overlay.Path)
	}
	a.noteRescued(rescued)
	return nil
}

func (a *app) noteRescued(rescued []terminal.Rescued) {
	for _, r := range rescued {
		if r.Name == r.Was {
			a.statusf("moved %q from a terminal's kubeconfig to the shared one", r.Was)
		} else {
			a.statusf("moved %q from a terminal's kubeconfig to the shared one, as %q, since its name was taken", r.Was, r.Name)
		}
	}
}

// updateTerminals lets every terminal follow a change to the real files. renamed has new names by the old ones.
func (a *app) updateTerminals(ctx context.Context, renamed map[string]string) {
	store := a.absoluteUserStore()
	if err := terminal.Follow(ctx, terminal.All(stateDir(store)), store, renamed); err != nil {
		a.complain("warning", problem.New("a terminal with a namespace of its own has not followed the change: %w", err).
			Try("there, run: kubectl tfctx ns NAME"))
	}
}
