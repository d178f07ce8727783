package plan

import (
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/history"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
)

// Target is something to forget: a context by its name; failing that, a source;
// failing that, the contexts that match a glob.
type Target struct {
	// Name is as the user typed it, and Path is its real path.
	Name, Path string
	// Made reports whether the source that the name stands for has made a claim.
	Made func(mark.Claim) bool
}

// Forget removes contexts, and the claims of sources. A context that is left
// with no source goes too. An error means that config is not to be stored.
func Forget(config *api.Config, targets []Target, past *history.History) ([]Change, error) {
	x := newIndex(config)
	actions := map[*context]Action{}
	for _, target := range targets {
		affected := x.forget(target)
		if len(affected) == 0 {
			return nil, x.nothingToForget(target)
		}
		for c, action := range affected {
			if actions[c] != Removed {
				actions[c] = action
			}
		}
	}

	var changes []Change
	for c, action := range actions {
		change := x.describe(action, c)
		if action == Removed {
			x.rememberIfGone(c, past)
			x.remove(c)
		} else {
			change.addPart(partSources)
			x.saveMark(c)
		}
		changes = append(changes, change)
	}
	return sorted(changes), nil
}

// forget returns what one target does to each context that it concerns.
func (x *index) forget(target Target) map[*context]Action {
	if x.stored.Named(target.Name) != nil {
		return x.removing(func(name string) bool { return name == target.Name })
	}
	affected := map[*context]Action{}
	for _, c := range x.ours {
		if action := c.forgetSource(target); action != Unchanged {
			affected[c] = action
		}
	}
	if len(affected) == 0 && glob.IsPattern(target.Name) {
		return x.removing(func(name string) bool { return glob.Match(target.Name, name) })
	}
	if keys := x.keysWithEndpoint(target.Name); len(affected) == 0 && len(keys) == 1 {
		return x.forget(Target{Name: keys[0], Made: func(claim mark.Claim) bool { return claim.Key == keys[0] }})
	}
	return affected
}

// keysWithEndpoint returns the keys of the sources that have an address at some endpoint.
func (x *index) keysWithEndpoint(address string) []string {
	var keys []string
	for _, c := range x.ours {
		for _, claim := range c.allClaims() {
			if strings.HasPrefix(claim.Key, address+"?endpoint=") && !slices.Contains(keys, claim.Key) {
				keys = append(keys, claim.Key)
			}
		}
	}
	return keys
}

func (x *index) removing(matches func(name string) bool) map[*context]Action {
	affected := map[*context]Action{}
	for _, c := range x.ours {
		if matches(c.name) {
			affected[c] = Removed
		}
	}
	return affected
}

// forgetSource drops a source's claims from a context that has others, and says
// what that leaves to do.
func (c *context) forgetSource(target Target) Action {
	isTarget := func(claim mark.Claim) bool {
		if target.Name == source.Stdin && source.IsPipe(claim.Key) {
			return true
		}
		return claim.Key != "" && target.Made(claim)
	}
	if isTarget(c.mark.Gone) {
		return Removed
	}
	left := slices.DeleteFunc(slices.Clone(c.mark.Claims), isTarget)
	switch len(left) {
	case len(c.mark.Claims):
		return Unchanged
	case 0:
		return Removed
	default:
		c.mark.Claims = left
		return Updated
	}
}

// nothingToForget says why a name stands for nothing of ours.
func (x *index) nothingToForget(target Target) error {
	name := target.Name
	if x.stored.Named(name) != nil {
		return problem.New("context %q is another tool's or a later tfctx's, and is left alone", name).
			Run("kubectl config delete-context %s", plain.Shell(name))
	}
	if glob.IsPattern(name) {
		return problem.New("no synced context matches %q", name).Run("kubectl tfctx list")
	}
	if keys := x.keysWithEndpoint(name); len(keys) > 0 {
		return problem.New("%s is at %d endpoints", name, len(keys)).Try("name one of " + problem.Choices(keys))
	}
	var names []string
	for _, c := range x.ours {
		for _, claim := range c.allClaims() {
			if claim.Dir == target.Path {
				return problem.New("no context is synced from the state that %s has now; %s came from %s, which it had before", name, c.name, claim.Key).
					Run("kubectl tfctx forget %s", plain.Shell(claim.Key))
			}
		}
		names = append(names, c.name)
	}
	return problem.New("%q is neither a context nor the source of one", name).Suggest(name, names, "kubectl tfctx list")
}
