package plan

import (
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Target is something to forget: a context by its name; failing that, a source
// by its key or directory; failing that, the contexts that match a glob.
type Target struct{ Name, Path string }

// Forget removes contexts, and the claims of sources. A context that is left
// with no source goes too. An error means that config is not to be stored.
func Forget(config *api.Config, targets []Target) ([]Change, error) {
	l := newLedger(config)
	actions := map[*context]Action{}
	for _, t := range targets {
		found := map[*context]Action{}
		for _, c := range l.contexts {
			if action := c.forget(t, config.Contexts[t.Name] != nil); action != Unchanged {
				found[c] = action
			}
		}
		if len(found) == 0 && config.Contexts[t.Name] == nil {
			found = l.matching(t.Name)
		}
		if len(found) == 0 {
			return nil, l.unknown(t.Name)
		}
		for c, action := range found {
			if actions[c] != Removed {
				actions[c] = action
			}
		}
	}

	var changes []Change
	for c, action := range actions {
		change := l.change(action, c)
		if action == Removed {
			l.remove(c)
		} else {
			change.note(partSources)
			l.saveMark(c)
		}
		changes = append(changes, change)
	}
	return sorted(changes), nil
}

func (l *ledger) matching(pattern string) map[*context]Action {
	found := map[*context]Action{}
	for _, c := range l.contexts {
		if glob.IsPattern(pattern) && glob.Match(pattern, c.name) {
			found[c] = Removed
		}
	}
	return found
}

// unknown says why there is nothing to forget by a name.
func (l *ledger) unknown(name string) error {
	if l.config.Contexts[name] != nil {
		return problem.New("context %q is another tool's or a later tfctx's, and is left alone", name).
			Run("kubectl config delete-context %s", plain.Shell(name))
	}
	if glob.IsPattern(name) {
		return problem.New("no synced context matches %q", name).Run("kubectl tfctx list")
	}
	var names []string
	for _, c := range l.contexts {
		names = append(names, c.name)
	}
	return problem.New("%q is neither a context nor the source of one", name).Suggest(name, names, "kubectl tfctx list")
}

func (c *context) forget(t Target, isContext bool) Action {
	if isContext {
		if c.name == t.Name {
			return Removed
		}
		return Unchanged
	}
	meant := func(claim mark.Claim) bool {
		return claim.From(t.Name) || claim.From(t.Path) || t.Name == discover.Anonymous && discover.IsPipe(claim.Key)
	}
	left := slices.DeleteFunc(slices.Clone(c.mark.Claims), meant)
	switch {
	case meant(c.mark.Gone), len(left) == 0 && len(c.mark.Claims) > 0:
		return Removed
	case len(left) < len(c.mark.Claims):
		c.mark.Claims = left
		return Updated
	default:
		return Unchanged
	}
}
