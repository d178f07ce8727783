package syncer

import (
	"context"
	"errors"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// readPrefix reads every state below an address, for those who have no checkout.
func (r *reader) readPrefix(ctx context.Context, j job, s *stack.Stack, prefix string) []source.Source {
	addresses, err := s.StatesBelow(ctx)
	if err == nil && len(addresses) == 0 {
		err = problem.New("there is no state below it, or this login may see none").Try("check the address")
	}
	if err != nil {
		return []source.Source{failed(j.newSource(s.Name), s.Name, err)}
	}

	var sources []source.Source
	for _, read := range cloud.Each(addresses, func(address string) source.Source { return j.readStack(ctx, r.stacks.Open(address, j.request)) }) {
		read.IsDiscovered = true
		// A bucket may hold anything. What is not named as a state, and is none, is no failure.
		isOtherContent := errors.Is(read.Err, tfstate.ErrNotState) || errors.Is(read.Err, tfstate.ErrMalformed) || errors.Is(read.Err, tfstate.ErrBinaryPlan) ||
			errors.Is(read.Err, tfstate.ErrPlainOutputs) || errors.Is(read.Err, tfstate.ErrSeveral)
		if !isOtherContent || strings.Contains(read.Name, ".tfstate") {
			sources = append(sources, read)
		}
	}
	excuseUnapplied(sources)
	// An address with a secret in it is not remembered.
	if s.Name != prefix {
		return sources
	}
	return foundBy(j.searchOf(prefix), sources)
}
