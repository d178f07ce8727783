package stack

import (
	"context"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// This file works out what another stack gives, where its state may not or cannot be read.

func (s *Stack) owner() tfeval.Owner {
	// A stack may have no address.
	address, _ := s.Address()
	return tfeval.Owner{Dir: s.Dir, Env: s.Env(), State: address}
}

// inferenceKey names one stack of a directory.
type inferenceKey struct{ dir, env, workspace string }

// inferOutputs works another stack's outputs out from its code, once in a run.
func (s *Stack) inferOutputs(ctx context.Context, other *Stack) tfeval.Value {
	memory := &s.opener.upstreams
	if !s.isUpstream {
		memory.inferring.Lock()
		defer memory.inferring.Unlock()
	}
	key := inferenceKey{dir: other.Dir, env: other.Env(), workspace: other.Workspace()}
	if outputs, isKnown := memory.inferred[key]; isKnown {
		return outputs
	}
	if memory.inferred == nil {
		memory.inferred = map[inferenceKey]tfeval.Value{}
	}
	// This is the answer to any stack in the chain that comes back to this one.
	memory.inferred[key] = tfeval.Unknown(other.Label(), "is in a cycle of stacks that read each other")
	outputs := other.exportOutputs(ctx)
	memory.inferred[key] = outputs
	return outputs
}

func (s *Stack) exportOutputs(ctx context.Context) tfeval.Value {
	if s.Kind != Directory || !s.isUnit && !tfconfig.IsModule(s.codeFiles, s.codeDir) {
		return tfeval.Unknown(s.Label(), "is no unit")
	}
	evaluation, err := s.Evaluate(ctx, nil)
	switch {
	case err != nil:
		return tfeval.Unknown(s.Label(), "cannot be evaluated: "+err.Error())
	case evaluation.LacksSource:
		return tfeval.Unknown(s.Label(), "has not been read, and "+evaluation.Missing[0])
	}
	outputs := evaluation.ExportOutputs(s.owner(), s.Label())
	if faults := evaluation.Tree().Faults(); len(faults) > 0 {
		return tfeval.Unknown(s.Label(), "has an error: "+faults[0].Error())
	}
	return outputs
}
