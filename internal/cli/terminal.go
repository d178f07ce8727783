package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/private"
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
		err = problem.New("cannot move what has been added to this terminal's kubeconfig into the shared one: %w", err).
			Try("it is still in " + overlay.Path)
	}
	if err != nil && !worksOnOverlayAlone(cmd) {
		return err
	}
	if err != nil {
		a.complain("warning", err)
	}
	a.noteRescued(rescued)
	// Another program may have changed a context of which the overlay has a copy.
	return terminal.Follow(cmd.Context(), []terminal.Overlay{overlay}, store, nil)
}

// worksOnOverlayAlone reports whether a command can do without the real files having what the overlay has.
func worksOnOverlayAlone(cmd *cobra.Command) bool {
	switch cmd.Name() {
	case "use", "ns":
		return !cmd.Flags().Changed("global")
	default:
		return cmd.Flags().Changed("unset")
	}
}

// stayReadOnly is what env does under --read-only once something has changed KUBECONFIG,
// as a start-up file does. An overlay would lead to the real credentials.
func (a *app) stayReadOnly(k private.Kubeconfig, args []string, f envFlags) error {
	if len(args) > 0 || a.env != "" || a.kubeconfig != "" || f.terraform || f.unset {
		return pinnedError(k)
	}
	return a.printScript(terminal.Shell(f.shell), map[string]*string{"KUBECONFIG": &k.Path}, terminal.Overlay{})
}

// ownNamespaces returns, by context, the namespaces that this terminal alone has.
func (a *app) ownNamespaces() (map[string]string, error) {
	overlay, hasOverlay := a.overlay()
	if !hasOverlay {
		return map[string]string{}, nil
	}
	return overlay.Namespaces()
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
