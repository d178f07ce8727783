package environments

import (
	"path/filepath"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// chooseStates settles the state of each environment that has no backend file of its own.
func (r root) chooseStates(set *Set) {
	hasBackends := slices.ContainsFunc(set.All, func(e Environment) bool { return e.hasOwnBackend })
	hasWorkspaces := r.hasScriptedWorkspace || len(set.All) > 1 && r.usesWorkspaces()
	for i := range set.All {
		e := &set.All[i]
		switch {
		case e.hasOwnBackend && r.hasScriptedWorkspace:
			e.StateErr = problem.New("its environment %s has a backend file, and a script also selects a workspace", e.Name).Try(howToDeclare)
		case e.hasOwnBackend:
			// Its own file says where its state is.
		case hasBackends:
			e.StateErr = problem.New("its environment %s has no backend file, though others do", e.Name).Try(howToDeclare)
		case hasWorkspaces || files.Exists(filepath.Join(r.dir, "terraform.tfstate.d", e.Name)):
			e.Workspace = e.Name
		case len(e.BackendConfig) == 0 && e.StateErr == nil:
			e.StateErr = r.checkStateIsNotAnothers(e.Name, set.Names())
		}
	}
}

// usesWorkspaces reports whether the root's code shows that it is applied in workspaces.
func (r root) usesWorkspaces() bool {
	return r.code.Backend.Has("workspace_key_prefix") || r.readsWorkspace()
}

func (r root) readsWorkspace() bool {
	return r.code.Mentions("terraform.workspace") || r.code.Mentions("tofu.workspace")
}

// mayHaveWorkspaces is false for a backend block that names one HCP Terraform workspace.
func (r root) mayHaveWorkspaces() bool {
	return !r.code.Backend.Has("workspaces") || r.stateName() == ""
}

// checkStateIsNotAnothers refuses a backend block whose state is named for another
// of the environments. People edit such a block, or override it, for the rest.
func (r root) checkStateIsNotAnothers(name string, all []string) error {
	state := r.stateName()
	if mentions(state, name) {
		return nil
	}
	for _, other := range all {
		if mentions(state, other) {
			return problem.New("its backend block names the state of %s, and no file names that of %s", other, name).Try(howToDeclare)
		}
	}
	return nil
}

// stateName returns the key, the prefix or the HCP Terraform workspace that the backend block names.
func (r root) stateName() string {
	name := r.backendSetting("key") + r.backendSetting("prefix")
	if name != "" || r.code.Backend == nil {
		return name
	}
	i := slices.IndexFunc(r.code.Backend.Blocks, func(b *tfconfig.Block) bool { return b.Type == "workspaces" })
	if i < 0 {
		return ""
	}
	return r.code.Backend.Blocks[i].Literal("name")
}
