// Package tfeval works out as much of a Terraform root as can be known without
// running anything: values with their origins, and which provider each resource uses.
//
// What it cannot work out is unknown, with the reason, and is never an error:
// try() would turn an error into a confident wrong answer.
//
// It is handed everything that it reads, as [Inputs], and touches neither the
// disk nor the process's environment.
package tfeval

import (
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Inputs are all that a root is evaluated from.
type Inputs struct {
	// Code has the modules, and the files that they may read.
	Code *tfconfig.Tree
	// Variables go from the weakest to the strongest.
	Variables []Assignment
	Workspace string
	// Home is the directory that ~ stands for.
	Home string
	// State is that of the last apply, or nil.
	State *tfstate.State
	// Upstreams, if it is not nil, supplies the outputs of other stacks.
	Upstreams Upstreams

	// IsWorkspaceUnknown is set if nothing says which workspace the apply is in.
	IsWorkspaceUnknown bool
	// Given is an object of values that are weaker than all of Variables, as a unit's inputs are.
	Given Value
	// IsPartial is set if some of the root's own code is missing. A variable that is
	// not declared is then taken from Given.
	IsPartial bool
	// StandIns has the values for which words stand in generated code.
	StandIns map[string]Value
}

// Root is a root module, with all that is below it. Values are worked out when
// they are asked for, so a Root is not for concurrent use.
type Root struct {
	*Module

	inputs Inputs
	// variables has the strongest assignment to each variable.
	variables map[string]Assignment
	// state has each resource's attributes, by address.
	state map[string]tfstate.Value

	// These count the work so far, to stop a root that is built to be endless.
	steps, depth, instances int
}

// The limits are each far above real use. Past one, values are unknown.
const (
	maxSteps     = 500_000
	maxDepth     = 2_000
	maxInstances = 50_000
	maxText      = 4 << 20
)

// New prepares a root for evaluation.
func New(inputs Inputs) *Root {
	r := &Root{inputs: inputs, variables: map[string]Assignment{}, state: map[string]tfstate.Value{}}
	r.Module = r.newModule(inputs.Code.Root)
	r.Certain = true
	for _, assignment := range inputs.Variables {
		r.variables[assignment.Name] = assignment
	}
	if inputs.State != nil {
		for _, resource := range inputs.State.Resources {
			r.state[resource.Address] = resource.Attributes
		}
	}
	return r
}

// Tree returns all the code that r is evaluated from.
func (r *Root) Tree() *tfconfig.Tree { return r.inputs.Code }

// Exhausted reports whether a limit has been met.
func (r *Root) Exhausted() bool { return r.steps > maxSteps || r.instances > maxInstances }

// step runs one step of evaluation, within the limits.
func (r *Root) step(work func() Value) Value {
	r.steps++
	if r.steps > maxSteps || r.depth > maxDepth {
		return unknownValue("the code", "is too large to evaluate")
	}
	r.depth++
	defer func() { r.depth-- }()
	return work()
}

// Path returns the file that a name in the code means.
func (r *Root) Path(name string) string {
	name = r.expandHome(name)
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(r.realDir(r.Module), name)
}

// realDir returns the real path of a module's directory.
func (r *Root) realDir(m *Module) string { return r.inputs.Code.Files.RealPath(m.Code.Dir) }

// expandHome replaces a leading ~, as Terraform and the providers do.
func (r *Root) expandHome(path string) string {
	rest, startsAtHome := strings.CutPrefix(path+"/", "~/")
	if !startsAtHome {
		return path
	}
	return filepath.Join(r.inputs.Home, rest)
}
