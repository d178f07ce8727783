// Package upkeep renames, removes and exports contexts, whoever wrote them.
package upkeep

import (
	"maps"
	"os"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// The labels of the changes, as undo shows them.
const (
	RenameLabel = "rename"
	CleanLabel  = "clean"
)

// hiddenContexts are those that kubectl does not show, because an earlier file of
// KUBECONFIG has their name. They still work when their file is used alone.
type hiddenContexts map[string][]*api.Context

func loadHidden(store kubeconfig.Store, merged *api.Config) (hiddenContexts, error) {
	hidden := hiddenContexts{}
	for _, path := range store.Paths[1:] {
		info, err := os.Stat(path)
		// A pipe cannot be read a second time.
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		alone, err := kubeconfig.Store{Paths: []string{path}}.Load()
		if err != nil {
			return nil, err
		}
		for name, entry := range alone.Contexts {
			shown := merged.Contexts[name]
			if shown != nil && !isSameFile(shown.LocationOfOrigin, info) {
				hidden[name] = append(hidden[name], entry)
			}
		}
	}
	return hidden, nil
}

func isSameFile(path string, other os.FileInfo) bool {
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, other)
}

// warnings says so if a name will stand for another context once its present one has gone.
func (h hiddenContexts) warnings(name string) []error {
	if len(h[name]) == 0 {
		return nil
	}
	return []error{
		problem.New("%s has another context named %q, which is no longer hidden after this", h[name][0].LocationOfOrigin, name).
			Run("kubectl tfctx list"),
	}
}

func noSuchContext(config *api.Config, name string) error {
	return problem.New("there is no context %q", name).Suggest(name, sortedNames(config.Contexts), "kubectl tfctx list")
}

func sortedNames[Entry api.Context | api.Cluster | api.AuthInfo](entries map[string]*Entry) []string {
	return slices.Sorted(maps.Keys(entries))
}
