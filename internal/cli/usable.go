package cli

import (
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// checkUsable refuses a context that leads to another cluster than its own, and warns of
// a stale one. It goes by the outline where it can, so that a switch need not parse the kubeconfig.
func (a *app) checkUsable(store kubeconfig.Store, outline *kubeconfig.Outline, names ...string) error {
	var doubtful []string
	for _, name := range names {
		summary := outline.Summary(name, mark.Extension)
		if mark.LooksStale(summary.Keys) {
			a.complain("warning", problem.New("context %q is stale: its cluster is no longer in its source", name).
				Try("if the cluster is back, sync its stack; if it is gone, run: kubectl tfctx forget "+plain.Shell(name)))
		}
		// Only the first release's names can be in two files.
		if len(store.Paths) > 1 && summary.Labels["id"] != "" && !plan.IsUniqueEntryName(summary.Cluster) {
			doubtful = append(doubtful, name)
		}
	}
	if len(doubtful) == 0 {
		return nil
	}

	set, err := contexts.Load(outline)
	if err != nil {
		return err
	}
	for _, name := range doubtful {
		if c := set.Named(name); c != nil && c.HasStrayEntry() {
			return problem.New("context %q reaches another cluster than its own: two files of KUBECONFIG have an entry named %s", name, c.Entry.Cluster).
				Run("kubectl tfctx sync --all")
		}
	}
	return nil
}
