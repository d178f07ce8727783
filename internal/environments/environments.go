// Package environments finds the environments of a Terraform root: the sets of
// var files, backend settings and a workspace that it is applied with. It goes by
// the files' names and contents, as docs/environments.md describes.
package environments

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Environment is one way to apply a root.
type Environment struct {
	Name string
	// VarFiles are paths, in order. BackendConfig has paths and KEY=VALUE pairs, as init takes them.
	VarFiles, BackendConfig []string
	Workspace               string
	// IsDeclared is set if the project's file gives it. Only then is no workspace sure to mean the default one.
	IsDeclared bool

	// Doubts has, by name, the variables whose defaults cannot be believed, each with the reason.
	Doubts map[string]string
	// Overridden is like Doubts, for the variables of which no var file can be believed either.
	Overridden map[string]string
	// Err says why the environment cannot be used.
	Err error
	// StateErr says why its state cannot be told, though its variables can.
	StateErr error
	// StateDoubt says why the state that a plain init would choose may not be the one that is applied.
	StateDoubt error

	// hasOwnVariables is set if a var file, or the example of one, is for this environment alone.
	hasOwnVariables bool
	// hasOwnBackend is set if a backend file, or the example of one, is for this environment alone.
	hasOwnBackend bool
}

// HasOwnBackend reports whether some backend settings are for this environment alone.
func (e Environment) HasOwnBackend() bool {
	return e.hasOwnBackend || e.IsDeclared && len(e.BackendConfig) > 0
}

// Set is what a root has.
type Set struct {
	// All is in the order of their names.
	All []Environment
	// Base is for when none is chosen. If the root has none, it has the files that always go with the root.
	Base Environment
	// UsesWorkspaces is set if the root's code or its scripts show that its state depends on a workspace.
	UsesWorkspaces bool
}

// Names returns those of all the environments.
func (s Set) Names() []string {
	var names []string
	for _, e := range s.All {
		names = append(names, e.Name)
	}
	return names
}

// Named returns an environment, with an error if it is not there or cannot be used.
func (s Set) Named(name string) (Environment, error) {
	i := slices.Index(s.Names(), name)
	switch {
	case i >= 0:
		return s.All[i], s.All[i].Err
	case len(s.All) == 0:
		return Environment{}, problem.New("it has no environments").Try("leave --env out, or " + howToDeclare)
	default:
		return Environment{}, problem.New("it has no environment %.80q", name).Try("it has " + strings.Join(s.Names(), ", "))
	}
}

// ShareState reports whether several environments have one state, so that it can be of only one of them.
func (s Set) ShareState() bool { return len(s.All) > 1 && !s.ChooseState() }

// ChooseState reports whether the state depends on the environment.
func (s Set) ChooseState() bool {
	return slices.ContainsFunc(s.All, func(e Environment) bool {
		return e.Workspace != "" || e.Err != nil || e.hasOwnBackend || !slices.Equal(e.BackendConfig, s.Base.BackendConfig)
	})
}

const howToDeclare = "declare it in " + settings.ProjectFile + ", as envs: {NAME: {var-file: FILE, backend-config: FILE, workspace: NAME}}"

// Finder finds the environments of the roots of one run. The zero Finder is ready, and it is safe for concurrent use.
type Finder struct {
	neighbourhoods cloud.Memo[string, *neighbourhood]
	scripts        cloud.Memo[string, []script]
}

// Find returns those of a root. The ones that its project declares take the place of any that could be found.
func (f *Finder) Find(root *tfconfig.Module, project settings.Project) Set {
	r := newRoot(root)
	set := r.declared(project)
	if len(set.All) == 0 {
		scripts := f.scriptsOf(r)
		r.hasScriptedWorkspace = slices.ContainsFunc(scripts, func(s script) bool { return s.selectsWorkspace })
		set = r.pair(slices.Concat(r.ownFiles(), f.filesAround(r)))
		r.doubtWhatScriptsSet(&set, scripts)
	}
	set.UsesWorkspaces = r.mayHaveWorkspaces() && (r.hasScriptedWorkspace || r.readsWorkspace())
	r.doubtWhatEnvironmentsSet(&set)
	return set
}

// root is the root that is being looked at.
type root struct {
	code *tfconfig.Module
	// dir is its real path. Paths that are returned start as its own does.
	dir string
	// repository is the top of its Git repository, or "".
	repository string
	// hasScriptedWorkspace is set if a script chooses a workspace for it.
	hasScriptedWorkspace bool
}

func newRoot(code *tfconfig.Module) root {
	dir := files.RealPath(code.Dir)
	return root{code: code, dir: dir, repository: files.RepositoryOf(dir)}
}

// backendSetting returns the text that the root's backend block gives a key, or "".
func (r root) backendSetting(key string) string {
	if !r.code.Backend.Has(key) {
		return ""
	}
	return r.code.Backend.Literal(key)
}

func (r root) declares(variable string) bool { return r.code.Named["var."+variable] != nil }

func (r root) variables() []string {
	var names []string
	for address := range r.code.Named {
		if name, isVariable := strings.CutPrefix(address, "var."); isVariable {
			names = append(names, name)
		}
	}
	return names
}

// doubtWhatEnvironmentsSet keeps a root's defaults from passing for the values of an environment that has not been chosen.
func (r root) doubtWhatEnvironmentsSet(set *Set) {
	if len(set.All) == 0 {
		return
	}
	var varying []string
	for _, e := range set.All {
		varying = append(varying, slices.Collect(maps.Keys(e.Doubts))...)
		for _, path := range e.VarFiles {
			varying = append(varying, readFile(path).keys...)
		}
	}
	// With states of their own and no files, the environments get their variables from somewhere else.
	byWorkspace := slices.ContainsFunc(set.All, func(e Environment) bool { return e.Workspace != "" })
	if len(varying) == 0 && len(set.All) > 1 && !byWorkspace {
		varying = r.variables()
	}

	set.Base.VarFiles = nil
	set.Base.doubt(varying, "depends on the environment; choose one with --env")
	for i := range set.All {
		e := &set.All[i]
		if len(set.All) > 1 && !e.hasOwnVariables {
			e.doubt(varying, "is set by no file of the environment "+e.Name)
		}
	}
}

// doubt adds to an environment's doubts. An earlier reason stays.
func (e *Environment) doubt(variables []string, reason string) {
	if e.Doubts == nil {
		e.Doubts = map[string]string{}
	}
	for _, name := range variables {
		e.Doubts[name] = cmp.Or(e.Doubts[name], reason)
	}
}
