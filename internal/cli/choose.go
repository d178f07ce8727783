package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/picker"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// meanings returns the contexts that a word may stand for, at least one: the
// one of that name, the previous one, those synced from a path, or, if allowed,
// those that it starts.
func meanings(store kubeconfig.Store, outline *kubeconfig.Outline, word string, prefixes bool) ([]string, error) {
	switch {
	case outline.Has(word):
		return []string{word}, nil
	case word == "":
		return nil, usage("the context's name is empty")
	case word == "-":
		name := previousContext(store).get()
		if name == "" {
			return nil, problem.New("there is no previous context yet").Run("kubectl tfctx use NAME")
		}
		if !outline.Has(name) {
			return nil, problem.New("the previous context, %q, no longer exists", name).Run("kubectl tfctx list")
		}
		return []string{name}, nil
	case isPath(word):
		return syncedFrom(store, word)
	}
	names := slices.DeleteFunc(outline.Names(), func(name string) bool { return !prefixes || !strings.HasPrefix(name, word) })
	if len(names) == 0 {
		return nil, noSuchContext(word, outline.Names())
	}
	return names, nil
}

func isPath(word string) bool {
	return strings.HasPrefix(word, ".") || strings.HasPrefix(word, "/") || filepath.IsAbs(word)
}

// syncedFrom returns the contexts of a state file, or of a directory's selected
// workspace; or else those that its providers reach.
func syncedFrom(store kubeconfig.Store, path string) ([]string, error) {
	config, err := store.Load()
	if err != nil {
		return nil, err
	}
	key, workspace := files.RealPath(path), backend.Workspace(path)
	var names []string
	elsewhere := false
	for _, c := range describeAll(config) {
		from := func(claim mark.Claim) bool { return claim.From(key) }
		selected := func(claim mark.Claim) bool {
			return claim.Key == key || from(claim) && cmp.Or(claim.Workspace, backend.DefaultWorkspace) == workspace
		}
		if slices.ContainsFunc(c.Sources, selected) && c.Variant == "" {
			names = append(names, c.Name)
		}
		elsewhere = elsewhere || slices.ContainsFunc(c.Sources, from)
	}
	if len(names) == 0 {
		names = consumed(config, path)
	}
	if len(names) > 0 {
		return names, nil
	}
	what := path
	if elsewhere {
		what = "the workspace " + workspace + " of " + path
	}
	return nil, problem.New("no context is synced from %s", what).
		Try("run: kubectl tfctx sync --use " + plain.Shell(path) + "; if it makes no cluster, doctor shows the one that it uses")
}

func noSuchContext(word string, names []string) error {
	err := problem.New("there is no context %q", word)
	if info, statErr := os.Stat(word); statErr == nil && info.IsDir() {
		err = err.Try("for the directory, write ./" + word)
	}
	return err.Suggest(word, names, "kubectl tfctx list")
}

// choose returns the one context that the arguments, at most one, stand for.
// Where a person is there to ask, the picker settles what they leave open.
func (a *app) choose(store kubeconfig.Store, outline *kubeconfig.Outline, args []string) (string, error) {
	canAsk := isTerminal(a.In) && isTerminal(a.Err)
	if len(args) == 0 {
		if !canAsk {
			return "", usageError{problem.New("name a context; there is no terminal for the picker").Run("kubectl tfctx list")}
		}
		return a.pick(store, outline.Names())
	}
	names, err := meanings(store, outline, args[0], true)
	switch {
	case err != nil:
		return "", err
	case len(names) == 1:
		return names[0], nil
	case isPath(args[0]) && canAsk:
		return a.pick(store, names)
	default:
		return "", ambiguous(args[0], names)
	}
}

func (a *app) pick(store kubeconfig.Store, names []string) (string, error) {
	if len(names) == 0 {
		return "", problem.New("there are no contexts in %s", newPlaces().shortAll(store.Paths)).Run("kubectl tfctx sync")
	}
	config, err := store.Load()
	if err != nil {
		return "", err
	}
	contexts := slices.DeleteFunc(describeAll(config), func(c contextJSON) bool {
		_, found := slices.BinarySearch(names, c.Name)
		return !found
	})
	lines := align(contextRows(contexts, false), false)
	i, err := picker.Pick(lines[0], lines[1:], a.Err)
	if errors.Is(err, picker.ErrCancelled) {
		return "", exit(exitInterrupted)
	}
	if err != nil {
		return "", err
	}
	return contexts[i].Name, nil
}
