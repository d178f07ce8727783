package stack

import (
	"cmp"
	"context"
	"errors"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/terragrunt"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// ErrNoCode is the error about a stack that is only a state.
var ErrNoCode = errors.New("it has no Terraform code")

// code is what Terraform runs for a stack. All but the tree is for a Terragrunt unit.
type code struct {
	tree *tfconfig.Tree

	unit *terragrunt.Unit
	// standIns has the values of the words in generated files, and fixed the variables of an outline.
	standIns map[string]tfeval.Value
	fixed    []tfeval.Assignment
	// missing says which parts of the root are not there. backendGap is set if those may have its backend.
	missing    []string
	backendGap tfeval.Gap
	// lacksSource is set if the module itself is missing, and variablesGap if a file of variables is.
	lacksSource  bool
	variablesGap tfeval.Gap
	// hasPrivateText is set if something of the user's has become a part of a generated file.
	hasPrivateText bool
}

// Code returns the code that Terraform runs for the stack, as far as it is here.
func (s *Stack) Code() (*tfconfig.Tree, error) {
	if s.Dir == "" {
		return nil, ErrNoCode
	}
	return s.code().tree, nil
}

// Checkout returns the top of the repository that the stack is in, or else its own directory.
func (s *Stack) Checkout() string { return cmp.Or(files.RepositoryOf(s.Dir), s.Dir) }

// CallsOf counts the module blocks, in the whole checkout, that name a directory as their source.
func (s *Stack) CallsOf(dir string) int {
	top := s.Checkout()
	calls, _ := s.opener.calls.Do(top, func() (map[string]int, error) { return tfconfig.CallsIn(top), nil })
	return calls[files.RealPath(dir)]
}

// HasEnvironments reports whether the stack's code is applied to other environments or workspaces too.
func (s *Stack) HasEnvironments() bool {
	hasWorkspaces := s.Workspace() != tfconfig.DefaultWorkspace || s.code().tree.Root.Mentions("terraform.workspace")
	return hasWorkspaces || len(s.environments().All) > 0
}

// assembleBare returns the code without what other stacks would put into it.
func (s *Stack) assembleBare() *code {
	if s.isUnit {
		return s.assemble(s.unit())
	}
	dir := workdir.Root(s.codeDir)
	return &code{tree: s.newTree(s.codeFiles, dir.Path, dir.DataDir())}
}

// Evaluation is a stack's code, ready to be asked.
type Evaluation struct {
	*tfeval.Root

	// Missing says which parts of the root's own code are not known. Any provider may be configured in those.
	Missing []string
	// LacksSource is set if that is the whole module of a Terragrunt unit.
	LacksSource bool

	upstreams *upstreams
}

// UpstreamErrors returns why the states of some units that it depends on could not be read, as far as they have been asked for.
func (e Evaluation) UpstreamErrors() []error { return e.upstreams.errs }

// Evaluate prepares the code for evaluation, with the variables that an apply
// would get here and now, and with a state, which may be nil. Other stacks are
// read as their outputs are needed, for as long as ctx lasts.
func (s *Stack) Evaluate(ctx context.Context, state *tfstate.State) (Evaluation, error) {
	if s.Dir == "" {
		return Evaluation{}, ErrNoCode
	}
	if _, err := s.chosen(); err != nil {
		return Evaluation{}, err
	}
	upstreams := newUpstreams(ctx, s)
	c := s.linkedCode(upstreams)
	inputs := s.inputs(c)
	inputs.State = state
	inputs.Upstreams = upstreams
	inputs.IsWorkspaceUnknown = state == nil && s.lacksWorkspace() || !s.IsWorkspaceKnown()
	return Evaluation{Root: tfeval.New(inputs), Missing: c.missing, LacksSource: c.lacksSource, upstreams: upstreams}, nil
}

// linkedCode returns the code with the outputs of a unit's dependencies in it.
func (s *Stack) linkedCode(u *upstreams) *code {
	if !s.isUnit {
		return s.code()
	}
	c := s.assemble(s.opener.units().Load(s.Dir, u.ofUnit))
	if fault := s.opener.dependencyCycle(s.Dir); fault != nil {
		c.tree.AddFault(s.shownFault(fault))
	}
	return c
}

// EvaluateAsApplied prepares the code for a question about an earlier apply. That
// may have been given any tfvars file of the directory, so what those set is unknown.
func (s *Stack) EvaluateAsApplied() (*tfeval.Root, error) {
	if s.Dir == "" {
		return nil, ErrNoCode
	}
	inputs := s.inputs(s.code())
	if !s.isUnit && s.request.Env == "" {
		inputs.Variables = append(inputs.Variables, s.doubtfulVariables()...)
	}
	return tfeval.New(inputs), nil
}

func (s *Stack) inputs(c *code) tfeval.Inputs {
	inputs := tfeval.Inputs{
		Code:      c.tree,
		Variables: s.readVariables(c),
		Workspace: s.Workspace(),
		Home:      s.Environment().Home,
		IsPartial: c.lacksSource,
		StandIns:  c.standIns,
	}
	if c.unit != nil {
		inputs.Given = c.unit.Inputs()
		// Working the inputs out may have read more files.
		for _, fault := range c.unit.Faults() {
			c.tree.AddFault(s.shownFault(fault))
		}
	}
	return inputs
}
