package stack

import (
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
// would get here and now, and with a state, which may be nil.
func (s *Stack) Evaluate(state *tfstate.State) (*tfeval.Root, error) {
	if _, err := s.Code(); err != nil {
		return nil, err
	}
	return s.newRoot(s.variables(), state), nil
}

// EvaluateAsApplied prepares the code for a question about an earlier apply. That
// may have been given any tfvars file of the directory, so what those set is unknown.
func (s *Stack) EvaluateAsApplied() (*tfeval.Root, error) {
	if _, err := s.Code(); err != nil {
		return nil, err
	}
	return s.newRoot(slices.Concat(s.variables(), s.doubtfulVariables()), nil), nil
}

func (s *Stack) newRoot(variables []tfeval.Assignment, state *tfstate.State) *tfeval.Root {
	return tfeval.New(tfeval.Inputs{
		Code:      s.code(),
		Variables: variables,
		Workspace: s.Workspace(),
		Home:      s.Environment().Home,
		State:     state,
	})
}
