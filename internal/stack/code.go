package stack

import (
	"context"
	"errors"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// ErrNoCode is the error about a stack that is only a state.
var ErrNoCode = errors.New("it has no Terraform code")

// Code returns the code that Terraform runs for the stack. For a Terragrunt unit
// that has not been initialised it returns an error, and also the unit's own
// files, which are only a part of that code.
func (s *Stack) Code() (*tfconfig.Tree, error) {
	if s.Dir == "" {
		return nil, ErrNoCode
	}
	_, err := s.workdir()
	return s.code(), err
}

func (s *Stack) parseCode() *tfconfig.Tree {
	// Code reports the error.
	dir, _ := s.workdir()
	return tfconfig.NewTree(s.codeFiles, dir.Path, dir.DataDir())
}

// Evaluate prepares the code for evaluation, with the variables that an apply
// would get here and now, and with a state, which may be nil. The states that the
// code reads are fetched as their outputs are needed, for as long as ctx lasts.
func (s *Stack) Evaluate(ctx context.Context, state *tfstate.State) (*tfeval.Root, error) {
	if _, err := s.Code(); err != nil {
		return nil, err
	}
	inputs := s.inputs(s.variables())
	inputs.State = state
	inputs.ReadUpstream = func(upstream tfeval.Upstream) (tfstate.Value, error) { return s.upstreamOutputs(ctx, upstream) }
	return tfeval.New(inputs), nil
}

// EvaluateAsApplied prepares the code for a question about an earlier apply. That
// may have been given any tfvars file of the directory, so what those set is unknown.
func (s *Stack) EvaluateAsApplied() (*tfeval.Root, error) {
	if _, err := s.Code(); err != nil {
		return nil, err
	}
	return tfeval.New(s.inputs(slices.Concat(s.variables(), s.doubtfulVariables()))), nil
}

func (s *Stack) inputs(variables []tfeval.Assignment) tfeval.Inputs {
	return tfeval.Inputs{Code: s.code(), Variables: variables, Workspace: s.Workspace(), Home: s.Environment().Home}
}
