package wiring

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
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
	if _, err := s.Chosen(); err != nil {
		return StackContexts{}, fmt.Errorf("%s: %w", s.Name, err)
	}
	synced, makesCluster := syncedFrom(ctx, s, known)
	isSettled := makesCluster && !s.SharesState() || s.Kind != stack.Directory
	if isSettled && len(synced.Names) > 0 {
		return synced, nil
	}
	if s.Kind != stack.Directory {
		return StackContexts{}, noContextError(s, known)
	}

	w, err := New(ctx, s, known)
	if err != nil {
		return StackContexts{}, fmt.Errorf("%s: %w", s.Name, err)
	}
	if s.SharesState() {
		// The state is that of whichever environment was applied last.
		synced.Names = slices.DeleteFunc(synced.Names, func(name string) bool { return !w.names(known.Named(name)) })
	}
	reached := reachedBy(w.Providers)
	// A stack that only reads its cluster may have been pointed at another since its last apply.
	moved := slices.IndexFunc(w.Providers, func(p *Provider) bool { return p.hasLeft(synced.Names) })
	staysWithOne := slices.ContainsFunc(reached.Names, func(name string) bool { return slices.Contains(synced.Names, name) })
	switch {
	case len(synced.Names) > 0 && (moved < 0 || staysWithOne || makesCluster):
		synced.Doubts = append(synced.Doubts, reached.Doubts...)
		return synced, nil
	case len(reached.Names) > 0:
		return reached, nil
	case len(w.Faults()) > 0:
		return StackContexts{}, problem.New("%w", w.Faults()[0]).Try("mend the file")
	case s.IsUndecided():
		return StackContexts{}, fmt.Errorf("%s: %w", s.Name, s.Undecided())
	case moved >= 0 && !w.Providers[moved].Cluster.IsMade():
		t := w.Providers[moved].Target
		why := "none of your contexts is sure to be for " + cmp.Or(t.Name, t.Server)
		if t.Kind == Unknown {
			why = t.Why()
		}
		return StackContexts{}, problem.New("the cluster of %s is not known, or has no context: %s", s.Label(), why).Try(w.Providers[moved].howToGetContext())
	default:
		return StackContexts{}, noContextError(s, known)
	}
}

// howToGetContext names the stack that makes the provider's cluster, if that is known.
func (p *Provider) howToGetContext() string {
	s := p.Wiring.Stack
	f := p.Cluster.Foreign
	if f == nil || f.Owner.Dir == "" {
		return "sync the stack that makes it; to see where each provider goes, run: kubectl tfctx doctor --remote-state " + plain.Shell(s.Name)
	}
	command := "run: kubectl tfctx sync " + plain.Shell(files.Like(s.Name, f.Owner.Dir))
	if f.Owner.Env != "" {
		command += " --env " + plain.Shell(f.Owner.Env)
	}
	return command
}

// names reports whether the code makes or reads a cluster that has the name of a context's.
func (w *Wiring) names(c *contexts.Context) bool {
	return slices.ContainsFunc(w.ClusterResources, func(r *tfeval.Resource) bool {
		return c.Identity.Name != "" && r.Place().Name == c.Identity.Name
	})
}

func reachedBy(providers []*Provider) StackContexts {
	// A provider that nothing uses counts only if no other has a context.
	hasContext := func(p *Provider) bool { return p.MayBeUsed() && p.Target.Kind == Known && p.Target.Context != "" }
	if slices.ContainsFunc(providers, hasContext) {
		providers = slices.DeleteFunc(slices.Clone(providers), func(p *Provider) bool { return !p.MayBeUsed() })
	}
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

// hasLeft reports whether the provider is known to go elsewhere than to some contexts. A
// variable's value here shows no such thing, since the apply may have been given another.
func (p *Provider) hasLeft(names []string) bool {
	host := p.Given(Host)
	if p.inline != nil {
		host = p.Given(KubeconfigText)
	}
	if host.Gap.IsVoid {
		return true
	}
	isFromVariable := p.Cluster.isFromVariable || host.IsFromVariable || p.Given(KubeconfigContext).IsFromVariable
	isFromUpstream := p.Upstream != nil || p.Cluster.Foreign != nil
	if p.Target.Kind != Known || isFromVariable && !isFromUpstream {
		return false
	}
	return !slices.ContainsFunc(names, func(name string) bool {
		isNamesake := same.Namesakes(p.Cluster.Identity, p.Wiring.contexts.Named(name).Identity)
		return name == p.Target.Context || p.Target.Context == "" && isNamesake
	})
}

func noContextError(s *stack.Stack, known *contexts.Set) error {
	what := s.Label()
	if earlier := known.ClaimedBy(files.RealPath(s.Name)); len(earlier) > 0 {
		what = "the state that " + s.Label() + " has now"
		isOfOtherWorkspace := func(claim mark.Claim) bool { return claim.Workspace != "" && claim.Workspace != s.Workspace() }
		if slices.ContainsFunc(earlier[0].Mark.Claims, isOfOtherWorkspace) {
			what = "the workspace " + s.Workspace() + " of " + s.Name
		}
	}
	return problem.New("no context is synced from %s", what).
		Try("run: kubectl tfctx sync --use " + plain.Shell(s.Name) + s.EnvFlag() + "; if it makes no cluster, doctor shows the one that it uses")
}
