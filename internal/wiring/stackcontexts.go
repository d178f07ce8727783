package wiring

import (
	"cmp"
	"context"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

// StackContexts are the contexts that a stack stands for.
type StackContexts struct {
	// Names is in order, and has at least one.
	Names []string
	// Doubts say what the answer rests on that could not be checked.
	Doubts []error
}

// ContextsOf returns the contexts that were synced from the state that a stack has
// now, or else those that its providers are sure to reach. It is an error if there is none.
func ContextsOf(ctx context.Context, s *stack.Stack, known *contexts.Set) (StackContexts, error) {
	synced, makesCluster := syncedFrom(ctx, s, known)
	if makesCluster || len(synced.Names) > 0 && s.Kind != stack.Directory {
		return synced, nil
	}
	if s.Kind != stack.Directory {
		return StackContexts{}, noContextError(s, known)
	}

	// A stack whose code is not there has no provider to go by.
	var providers []*Provider
	if w, err := New(ctx, s, known); err == nil {
		providers = w.Providers
	}
	reached := reachedBy(providers)
	// A stack that only reads its cluster may have been pointed at another since its last apply.
	moved := slices.IndexFunc(providers, func(p *Provider) bool { return p.hasLeft(synced.Names) })
	switch {
	case len(synced.Names) > 0 && moved < 0:
		synced.Doubts = append(synced.Doubts, reached.Doubts...)
		return synced, nil
	case len(reached.Names) > 0:
		return reached, nil
	case moved >= 0:
		p := providers[moved]
		why := cmp.Or(p.Target.Why(), "none of your contexts has "+p.Target.Server)
		return StackContexts{}, problem.New("the cluster of %s is not known, or has no context: %s", s.Name, why).
			Try("sync the stack that makes it; to see where each provider goes, run: kubectl tfctx doctor --remote-state " + plain.Shell(s.Name))
	default:
		return StackContexts{}, noContextError(s, known)
	}
}

func reachedBy(providers []*Provider) StackContexts {
	var reached StackContexts
	for _, p := range providers {
		if p.Target.Kind == Known && p.Target.Context != "" {
			reached.Names = append(reached.Names, p.Target.Context)
		}
		if doubt := p.CopyDoubt(); doubt != nil && len(reached.Doubts) == 0 {
			reached.Doubts = append(reached.Doubts, doubt)
		}
	}
	slices.Sort(reached.Names)
	reached.Names = slices.Compact(reached.Names)
	return reached
}

// hasLeft reports whether another stack's outputs are known to lead the provider
// elsewhere than to some contexts.
func (p *Provider) hasLeft(names []string) bool {
	if p.Given(Host).Gap.IsVoid {
		return true
	}
	return p.Upstream != nil && p.Target.Kind == Known && !slices.Contains(names, p.Target.Context)
}

func noContextError(s *stack.Stack, known *contexts.Set) error {
	what := s.Name
	if earlier := known.ClaimedBy(files.RealPath(s.Name)); len(earlier) > 0 {
		what = "the state that " + s.Name + " has now"
		isOfOtherWorkspace := func(claim mark.Claim) bool { return claim.Workspace != "" && claim.Workspace != s.Workspace() }
		if slices.ContainsFunc(earlier[0].Mark.Claims, isOfOtherWorkspace) {
			what = "the workspace " + s.Workspace() + " of " + s.Name
		}
	}
	return problem.New("no context is synced from %s", what).
		Try("run: kubectl tfctx sync --use " + plain.Shell(s.Name) + "; if it makes no cluster, doctor shows the one that it uses")
}
