package plan

import (
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Target is something to forget: a context by its name or, failing that, a
// source by its key or directory.
type Target struct{ Name, Path string }

// Forget removes contexts, and the claims of sources. A context that is left
// with no source goes too. An error means that config is not to be stored.
func Forget(config *api.Config, targets []Target) ([]Change, error) {
	l := newLedger(config)
	actions := map[*context]Action{}
	for _, t := range targets {
		found := false
		for _, c := range l.contexts {
			if action := c.forget(t, config.Contexts[t.Name] != nil); action != Unchanged {
				found = true
				if actions[c] != Removed {
					actions[c] = action
				}
			}
		}
		switch {
		case found:
		case config.Contexts[t.Name] != nil:
			return nil, problem.New("context %q is another tool's or a later tfctx's, and is left alone", t.Name).
				Run("kubectl config delete-context %s", plain.Shell(t.Name))
		default:
			return nil, problem.New("%q is neither a context nor the source of one", t.Name).Run("kubectl tfctx list")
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
