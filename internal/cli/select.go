package cli

import (
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// selectContexts expands names, paths and globs. many says that they could
// have meant several contexts, so that the form of the output does not depend
// on how many there happen to be.
func selectContexts(store kubeconfig.Store, words []string) (names []string, many bool, err error) {
	outline, err := store.Outline()
	if err != nil {
		return nil, false, err
	}
	many = len(words) > 1
	for _, word := range words {
		var found []string
		if outline.Has(word) || !glob.IsPattern(word) {
			if found, err = meanings(store, outline, word, false); err == nil && len(found) > 1 {
				err = ambiguous(word, found)
			}
		} else {
			many, found = true, slices.DeleteFunc(outline.Names(), func(name string) bool { return !glob.Match(word, name) })
			if len(found) == 0 {
				err = problem.New("no context matches %q", word).Run("kubectl tfctx list")
			}
		}
		if err != nil {
			return nil, false, err
		}
		names = append(names, found...)
	}
	slices.Sort(names)
	return slices.Compact(names), many, nil
}

func ambiguous(word string, names []string) error {
	return problem.New("%q stands for %d contexts: %s", word, len(names), problem.All(names)).Try("name one of them")
}

// contextsOrCurrent is selectContexts in the lasting kubeconfig, which it also
// returns. No word means the context that kubectl would use.
func (a *app) contextsOrCurrent(words []string) (config *api.Config, names []string, many bool, err error) {
	store := a.lasting()
	if config, err = store.Load(); err != nil {
		return nil, nil, false, err
	}
	if len(words) > 0 {
		names, many, err = selectContexts(store, words)
		return config, names, many, err
	}
	name := config.CurrentContext
	if k, ok := a.pinned(); ok {
		name = k.Context
	}
	return config, []string{name}, false, checkCurrent(name, config.Contexts[name] != nil)
}
