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
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// ContextsOf returns the names of the contexts that a stack stands for, in order:
// those that were synced from it, or else those that its providers are sure to
// reach. It is an error if there is none.
func ContextsOf(ctx context.Context, s *stack.Stack, known *contexts.Set) ([]string, error) {
	path := files.RealPath(s.Name)
	claimed := known.ClaimedBy(path)
	isFromStack := func(claim mark.Claim) bool {
		return claim.Key == path || claim.Dir == path && cmp.Or(claim.Workspace, tfconfig.DefaultWorkspace) == s.Workspace()
	}
	var names []string
	for _, c := range claimed {
		if c.IsPrimary() && slices.ContainsFunc(c.Mark.Claims, isFromStack) {
			names = append(names, c.Name)
		}
	}
	if len(names) == 0 && s.Kind == stack.Directory {
		names = reachedContexts(ctx, s, known)
	}
	if len(names) > 0 {
		return names, nil
	}

	what := s.Name
	if len(claimed) > 0 {
		what = "the workspace " + s.Workspace() + " of " + s.Name
	}
	return nil, problem.New("no context is synced from %s", what).
		Try("run: kubectl tfctx sync --use " + plain.Shell(s.Name) + "; if it makes no cluster, doctor shows the one that it uses")
}

func reachedContexts(ctx context.Context, s *stack.Stack, known *contexts.Set) []string {
	w, err := New(ctx, s, known)
	if err != nil {
		// A stack whose code is not there reaches no cluster that can be named.
		return nil
	}
	var names []string
	for _, p := range w.Providers {
		if p.Target.Kind == Known && p.Target.Context != "" {
			names = append(names, p.Target.Context)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
