package cli

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/picker"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// meanings returns the contexts that a word may stand for, at least one: the
// one of that name, the previous one, those synced from a path, or, if allowed,
// those that it starts.
func (a *app) meanings(ctx context.Context, store kubeconfig.Store, outline *kubeconfig.Outline, word string, prefixes bool) ([]string, error) {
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
		return a.contextsAt(ctx, outline, word)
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

// contextsAt returns the contexts that a Terraform directory or a state file stands for.
func (a *app) contextsAt(ctx context.Context, outline *kubeconfig.Outline, path string) ([]string, error) {
	set, err := contexts.Load(outline)
	if err != nil {
		return nil, err
	}
	s := stack.OpenOfflineIn(a.log, path, a.env)
	if a.env != "" {
		a.notePairing(s.Pairing())
	}
	found, err := wiring.ContextsOf(ctx, s, set)
	for _, doubt := range found.Doubts {
		a.complain("warning", doubt)
	}
	return found.Names, err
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
func (a *app) choose(ctx context.Context, store kubeconfig.Store, outline *kubeconfig.Outline, args []string) (string, error) {
	args, err := a.withEnv(args)
	if err != nil {
		return "", err
	}
	name, err := a.findOne(ctx, store, outline, args)
	if err != nil {
		return "", err
	}
	return name, a.checkUsable(store, outline, name)
}

func (a *app) findOne(ctx context.Context, store kubeconfig.Store, outline *kubeconfig.Outline, args []string) (string, error) {
	canAsk := a.canAsk()
	if len(args) == 0 {
		if !canAsk {
			return "", usageError{problem.New("name a context; there is no terminal for the picker").Run("kubectl tfctx list")}
		}
		return a.pick(store, outline.Names())
	}
	names, err := a.meanings(ctx, store, outline, args[0], true)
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
	set, err := contexts.Load(store)
	if err != nil {
		return "", err
	}
	var offered []*contexts.Context
	for _, name := range names {
		if c := set.Named(name); c != nil {
			offered = append(offered, c)
		}
	}
	lines := align(contextRows(offered, set.Config.CurrentContext, false, a.userSettings()), false)
	menu := picker.Menu{Noun: "context", Header: lines[0]}
	p := newPlaces()
	for i, c := range offered {
		menu.Items = append(menu.Items, picker.Item{Line: lines[i+1], Details: detailsOf(c, p)})
	}
	i, err := a.pickFrom(menu)
	if err != nil {
		return "", err
	}
	return offered[i].Name, nil
}

// detailsOf returns the lines of the picker's preview.
func detailsOf(c *contexts.Context, p places) []string {
	details := []string{
		"cloud:   " + strings.TrimSpace(string(c.Identity.Platform)+" "+c.Identity.Region),
		"account: " + c.Identity.Account,
		"stack:   " + strings.TrimSpace(sourcesOf(c, p)+" "+c.Mark.Terraform().Address),
		"login:   " + c.LoginSummary(),
	}
	for i, line := range details {
		details[i] = plain.Text(line)
	}
	return details
}

func (a *app) pickFrom(menu picker.Menu) (int, error) {
	i, err := picker.Pick(menu, a.Err)
	if errors.Is(err, picker.ErrCancelled) {
		return 0, exit(exitInterrupted)
	}
	return i, err
}
