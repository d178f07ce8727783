package cli

import (
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/upkeep"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

func (a *app) undoCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "undo",
		Short: "Revert the last sync, forget, clean or rename",
		Long: `Revert the last sync, forget, clean or rename. What other tools have changed
since is kept. Run it again to go further back, up to ten changes.`,
		Example: examples("Bring back what was pruned", "sync --prune", "", "undo"),
		Args:    arguments(0, 0, "no argument"),
		RunE: func(cmd *cobra.Command, _ []string) error {
			store := a.userStore()
			undone, err := store.Undo(cmd.Context())
			if errors.Is(err, kubeconfig.ErrNoBackup) {
				return problem.New("%w in %s", err, newPlaces().shortAll(store.Paths))
			}
			if err != nil {
				return err
			}
			renamed := namesGivenBack(undone)
			for from, to := range renamed {
				a.carryPrevious(store, from, to)
			}
			a.updateTerminals(cmd.Context(), renamed)
			return a.printUndone(undone, store.BackupDir, format)
		},
	}
	outputFlag(cmd, &format)
	return cmd
}

// namesGivenBack returns, by their new names, the old ones that undoing a rename has given back.
func namesGivenBack(u kubeconfig.Undone) map[string]string {
	if u.Label != upkeep.RenameLabel {
		return nil
	}
	renamed := map[string]string{}
	for newName, entry := range u.Before.Contexts {
		if u.After.Contexts[newName] != nil {
			continue
		}
		for oldName, restored := range u.After.Contexts {
			hasChanged := !reflect.DeepEqual(restored, u.Before.Contexts[oldName])
			if hasChanged && reflect.DeepEqual(restored, entry) {
				renamed[newName] = oldName
			}
		}
	}
	return renamed
}

// undoneJSON is what scripts read. Keys are only ever added.
type undoneJSON struct {
	Command        string   `json:"command"`
	Kubeconfig     []string `json:"kubeconfig"`
	CurrentContext string   `json:"currentContext"`
	Restored       []string `json:"restored"`
	Reverted       []string `json:"reverted"`
	Removed        []string `json:"removed"`
	Kept           []string `json:"kept"`
}

func (a *app) printUndone(u kubeconfig.Undone, backups, format string) error {
	out := undoneJSON{u.Label, append([]string{}, u.Files...), u.After.CurrentContext, []string{}, []string{}, []string{}, append([]string{}, u.Kept...)}
	names := slices.Concat(slices.Collect(maps.Keys(u.Before.Contexts)), slices.Collect(maps.Keys(u.After.Contexts)))
	slices.Sort(names)
	var rows []row
	for _, name := range slices.Compact(names) {
		note := func(list *[]string, sign string, c colour, what string) {
			*list, rows = append(*list, name), append(rows, row{c, []string{sign + " " + name, what}})
		}
		switch {
		case u.Before.Contexts[name] == nil:
			note(&out.Restored, "+", green, "restored")
		case u.After.Contexts[name] == nil:
			note(&out.Removed, "-", red, "removed")
		case !reflect.DeepEqual(entriesOf(u.Before, name), entriesOf(u.After, name)):
			note(&out.Reverted, "~", yellow, "reverted")
		}
	}

	var err error
	if format == formatJSON {
		err = printJSON(a.Out, out)
	} else {
		err = a.printTable(rows)
	}
	if err == nil && format != formatJSON && len(u.Files) > 0 {
		err = a.printLines("undid the last " + u.Label + " in " + newPlaces().shortAll(u.Files))
	}
	if len(u.Files)+len(u.Kept) == 0 {
		a.statusf("nothing of the last %s is left to revert; undo again for the change before it", u.Label)
	}
	a.noteCurrent(u.Before.CurrentContext, u.After.CurrentContext)
	if err != nil || len(u.Kept) == 0 {
		return err
	}
	a.complain("kept", problem.New("%s: changed since that %s", strings.Join(u.Kept, ", "), u.Label).
		Try("the file as it was before is still among the backups, in "+newPlaces().short(backups)))
	return exit(exitAttention)
}

// entries are a context and what it refers to.
type entries struct {
	context *api.Context
	cluster *api.Cluster
	user    *api.AuthInfo
}

func entriesOf(config *api.Config, name string) entries {
	c := config.Contexts[name]
	return entries{c, config.Clusters[c.Cluster], config.AuthInfos[c.AuthInfo]}
}
