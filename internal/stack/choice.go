package stack

import (
	"errors"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/environments"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
)

// This file chooses among a root's environments.

// ErrUndecided is wrapped by the error about a root that has environments, of which none has been chosen.
var ErrUndecided = errors.New("it has environments")

// Env returns the name of the environment that was asked for, or "".
func (s *Stack) Env() string { return s.request.Env }

// EnvFlag returns the flag that chooses the stack's environment, after a space, or "".
func (s *Stack) EnvFlag() string {
	if s.request.Env == "" {
		return ""
	}
	return " --env " + plain.Shell(s.request.Env)
}

// Label is the stack's name, with its environment if it has one.
func (s *Stack) Label() string {
	if s.request.Env == "" {
		return s.Name
	}
	return s.Name + " (env " + s.request.Env + ")"
}

// EnvironmentNames returns those of the stack's root. Only a Terraform directory has any, and a plan has its directory's.
func (s *Stack) EnvironmentNames() []string {
	if s.plan != nil {
		return s.plan.home.EnvironmentNames()
	}
	return s.environments().Names()
}

// Chosen returns the files and the workspace that the stack is applied with, beside those of the request.
func (s *Stack) Chosen() (environments.Environment, error) { return s.chosen() }

// SharesState reports whether the stack is one of several environments that have one state.
func (s *Stack) SharesState() bool { return s.request.Env != "" && s.environments().ShareState() }

// mayBeAppliedWithoutEnv reports whether the state of a root's only environment may as well be that of its terraform.tfvars alone.
func (s *Stack) mayBeAppliedWithoutEnv() bool {
	set := s.environments()
	return len(set.All) == 1 && !set.All[0].IsDeclared && !set.ChooseState() && len(automaticFiles(s.code().tree)) > 0
}

// IsUndecided reports whether the root has environments, and nothing says which one is meant.
func (s *Stack) IsUndecided() bool {
	return s.request.Env == "" && s.isFresh() && len(s.environments().All) > 0
}

// Undecided returns the error that names the environments, or nil unless [Stack.IsUndecided].
func (s *Stack) Undecided() error {
	if !s.IsUndecided() {
		return nil
	}
	return s.undecidedError()
}

func (s *Stack) undecidedError() error {
	names := s.EnvironmentNames()
	return problem.New("%w: %s", ErrUndecided, strings.Join(names, ", ")).Try("choose one, as with --env " + plain.Shell(names[0]))
}

// Pairing says which files the stack is applied with, or is "" if it takes none.
func (s *Stack) Pairing() string {
	chosen, err := s.chosen()
	if err != nil || s.IsUndecided() {
		return ""
	}
	parts := slices.Clone(chosen.VarFiles)
	for _, item := range chosen.BackendConfig {
		// The value of a pair may be a secret.
		key, _, _ := strings.Cut(item, "=")
		parts = append(parts, key)
	}
	if chosen.Workspace != "" {
		parts = append(parts, "the workspace "+chosen.Workspace)
	}
	if len(parts) == 0 {
		return ""
	}
	return s.Label() + ": with " + strings.Join(parts, ", ")
}

func (s *Stack) findEnvironments() environments.Set {
	if s.Kind != Directory || s.isUnit {
		return environments.Set{}
	}
	// Whoever reads the stack's state reports a fault in the project's file.
	project, _ := s.Project()
	return s.opener.environments.Find(s.code().tree.Root, project)
}

// isFresh reports whether neither an earlier init nor the user has said how the root is applied.
func (s *Stack) isFresh() bool {
	r := s.request
	hasVarFile := slices.ContainsFunc(r.Variables, func(v Variable) bool { return v.File != "" })
	// A mark always has a workspace.
	hasWorkspace := r.Workspace != "" && (!r.FromMark || r.Workspace != tfconfig.DefaultWorkspace) || s.Environment().Get("TF_WORKSPACE") != ""
	if s.Kind != Directory || s.isUnit || hasVarFile || hasWorkspace || len(r.BackendConfig) > 0 {
		return false
	}
	return !workdir.Root(s.codeDir).IsInitialised()
}

// lacksWorkspace reports whether terraform.workspace would only be "default" for want of a choice.
func (s *Stack) lacksWorkspace() bool {
	// An environment that cannot be used is not evaluated.
	chosen, _ := s.chosen()
	// An environment does not take the workspace that init or TF_WORKSPACE has selected.
	selectsNone := s.request.Env != "" || s.isFresh()
	return !chosen.IsDeclared && chosen.Workspace == "" && s.request.Workspace == "" && selectsNone
}

// StateDoubt says why the state at the stack's address may not be one that is applied, or is nil.
// That state can still be read, as Terraform would read it after a plain init.
func (s *Stack) StateDoubt() error {
	if s.lacksWorkspace() && s.environments().UsesWorkspaces {
		return problem.New("it depends on the workspace, and none has been chosen").Try("pass --workspace NAME")
	}
	// An environment that cannot be used has no state.
	chosen, _ := s.chosen()
	return chosen.StateDoubt
}

func (s *Stack) chooseEnvironment() (environments.Environment, error) {
	switch {
	case s.request.Env != "":
		if _, err := s.Project(); err != nil {
			return environments.Environment{}, err
		}
		return s.environments().Named(s.request.Env)
	case !s.isFresh():
		return environments.Environment{}, nil
	case s.IsUndecided():
		return s.environments().Base, nil
	default:
		return s.environments().Base, s.environments().Base.Err
	}
}
