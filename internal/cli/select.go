package cli

import (
	"context"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// selection is the contexts that some words stand for.
type selection struct {
	names []string
	// many is set if the words could have meant several contexts. The form of the
	// output goes by that, and not by how many there happen to be.
	many bool
}

// selectContexts expands names, paths and globs.
func (a *app) selectContexts(ctx context.Context, store kubeconfig.Store, words []string) (selection, error) {
	words, err := a.withEnv(words)
	if err != nil {
		return selection{}, err
	}
	outline, err := store.Outline()
	if err != nil {
		return selection{}, err
	}
	chosen := selection{many: len(words) > 1}
	for _, word := range words {
		if glob.IsPattern(word) && !outline.Has(word) {
			matches := slices.DeleteFunc(outline.Names(), func(name string) bool { return !glob.Match(word, name) })
			if len(matches) == 0 {
				return selection{}, problem.New("no context matches %q", word).Run("kubectl tfctx list")
			}
			chosen.many = true
			chosen.names = append(chosen.names, matches...)
			continue
		}
		names, err := a.meanings(ctx, store, outline, word, false)
		if err != nil {
			return selection{}, err
		}
		if len(names) > 1 {
			return selection{}, ambiguous(word, names)
		}
		chosen.names = append(chosen.names, names[0])
	}
	slices.Sort(chosen.names)
	chosen.names = slices.Compact(chosen.names)
	return chosen, a.checkUsable(store, outline, chosen.names...)
}

func ambiguous(word string, names []string) error {
	return problem.New("%q stands for %d contexts: %s", word, len(names), problem.All(names)).Try("name one of them")
}

// contextsOrCurrent selects contexts in the user's own kubeconfig, which it also
// returns. No word means the context that kubectl would use.
func (a *app) contextsOrCurrent(ctx context.Context, words []string) (*contexts.Set, selection, error) {
	store := a.userStore()
	set, err := contexts.Load(store)
	if err != nil {
		return nil, selection{}, err
	}
	if len(words) == 0 && a.env == "" {
		current := a.currentIn(set)
		if err := checkCurrent(current, set.Named(current) != nil); err != nil {
			return nil, selection{}, err
		}
		words = []string{current}
	}
	chosen, err := a.selectContexts(ctx, store, words)
	if err != nil {
		return nil, selection{}, err
	}
	// The names come from a second reading, and another program may have written in between.
	for _, name := range chosen.names {
		if set.Named(name) == nil {
			return nil, selection{}, problem.New("context %q was added while the kubeconfig was being read", name).Try("try again")
		}
	}
	return set, chosen, nil
}

// currentIn returns the name of the context that kubectl would use.
func (a *app) currentIn(set *contexts.Set) string {
	if k, ok := a.pinned(); ok {
		return k.Context
	}
	if _, hasOverlay := a.overlay(); hasOverlay {
		outline, err := a.store().Outline()
		if err != nil {
			// The shared context would be the wrong one.
			return ""
		}
		return outline.Current
	}
	return set.Config.CurrentContext
}
