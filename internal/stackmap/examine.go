package stackmap

import (
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// examine works out all that the map has of one stack.
func examine(ctx context.Context, opened *stack.Stack, top string, known *contexts.Set) *Stack {
	s := &Stack{Path: pathFrom(top, opened.Dir), Env: opened.Env(), IsExcluded: opened.IsExcluded(), dir: opened.Dir}
	for _, dir := range opened.Dependencies() {
		s.dependOn(Ref{Path: pathFrom(top, dir)})
	}
	w, err := wiring.New(ctx, opened, known)
	if err != nil {
		s.fail(fmt.Errorf("%s: %w", opened.Label(), err))
		return s
	}
	// The wiring would have failed with this error.
	s.Pairing, _ = opened.Chosen()
	s.addState(opened, w)
	for _, fault := range w.Faults() {
		s.fail(problem.New("%w", fault).Try("mend the file"))
	}
	if len(w.Faults()) > 0 {
		return s
	}

	s.addMade(w)
	s.addReaches(w)
	s.addUpstreams(w, top)
	for _, gap := range w.Gaps() {
		s.Unchecked = append(s.Unchecked, gap.Error())
	}
	if len(w.NotInstalled) > 0 {
		s.Unchecked = append(s.Unchecked, "not installed: "+problem.All(w.NotInstalled))
	}
	if w.Root.Exhausted() {
		s.Unchecked = append(s.Unchecked, "it is too large, and was evaluated only in part")
	}
	return s
}

func pathFrom(top, dir string) string {
	path, err := filepath.Rel(top, dir)
	if err != nil {
		path = dir
	}
	return filepath.ToSlash(path)
}

func (s *Stack) fail(err error) {
	s.errs = append(s.errs, err)
	s.Unchecked = append(s.Unchecked, err.Error())
}

func (s *Stack) dependOn(other Ref) {
	if other != s.Ref() && !slices.Contains(s.DependsOn, other) {
		s.DependsOn = append(s.DependsOn, other)
	}
}

// placeholder finds what a pipeline is meant to replace in an address.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[<>{}]|\$[A-Z(]|__[A-Z_]+__|REPLACE|PLACEHOLDER|CHANGE_?ME`)
})

func (s *Stack) addState(opened *stack.Stack, w *wiring.Wiring) {
	address, err := opened.ShownAddress()
	doubt := opened.StateDoubt()
	switch {
	case err == nil && doubt != nil && w.State == nil:
		s.Unchecked = append(s.Unchecked, "its state: "+doubt.Error())
	case err == nil && stack.IsURL(address) && placeholder().MatchString(address):
		s.Unchecked = append(s.Unchecked, "its state's address has a placeholder in it")
	case err == nil:
		s.State = address
		// There was no error just now.
		s.key, _ = opened.Address()
	case len(w.Faults()) == 0 && w.StateErr == nil:
		s.Unchecked = append(s.Unchecked, "its state: "+err.Error())
	}
	if w.StateErr != nil && (err == nil || len(w.Faults()) == 0) {
		s.fail(w.StateErr)
	}
}

func (s *Stack) addMade(w *wiring.Wiring) {
	for _, t := range w.AllMade() {
		s.Makes = append(s.Makes, &Made{Identity: t.Identity, Address: t.Reference, Server: t.Server, Context: t.Context, Reason: t.Reason})
	}
}

func (s *Stack) addReaches(w *wiring.Wiring) {
	for _, p := range w.Providers {
		// A module that is not installed uses the root's default providers, if any.
		mayServeModule := len(w.NotInstalled) > 0 && p.Block != nil && p.Alias == ""
		if !p.MayBeUsed() && !mayServeModule {
			continue
		}
		reach := &Reach{Target: p.Target, Provider: p.Address, foreign: p.Cluster.Foreign}
		if p.Cluster.IsMade() {
			reach.madeAt = p.Cluster.Resource.Address
		}
		// Where it goes today says nothing of the repository.
		if p.Target.Kind == wiring.FollowsEnvironment || p.Target.Kind == wiring.Unconfigured {
			reach.Target = wiring.Target{Kind: p.Target.Kind, Reference: p.Target.Reference, Reason: p.Target.Reason}
		}
		s.Reaches = append(s.Reaches, reach)
		if doubt := p.CopyDoubt(); doubt != nil {
			s.Unchecked = append(s.Unchecked, doubt.Error())
		}
	}
}

func (s *Stack) addUpstreams(w *wiring.Wiring, top string) {
	for _, reader := range w.Root.UpstreamReaders() {
		var address string
		var owners []stack.Location
		if upstream, isKnown := reader.Upstream(); isKnown {
			address, owners = w.Stack.OwnersOf(upstream)
		}
		for _, owner := range owners {
			s.dependOn(Ref{Path: pathFrom(top, files.RealPath(owner.Dir)), Env: owner.Env})
		}
		if address == "" {
			s.Unchecked = append(s.Unchecked, "which state "+reader.Address+" reads is not known")
		} else if len(owners) == 0 {
			s.Unchecked = append(s.Unchecked, reader.Address+" reads "+address+", which no stack of this repository has")
		}
	}
}
