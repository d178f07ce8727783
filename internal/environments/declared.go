package environments

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
)

// declared returns the environments of a project's file. One that is above the root
// may be for other roots, and counts only if its files are found from this one.
func (r root) declared(project settings.Project) Set {
	var set Set
	isRootsOwn := project.Dir == r.dir
	for _, name := range slices.Sorted(maps.Keys(project.Envs)) {
		given := project.Envs[name]
		if given.OnlyExpects() {
			continue
		}
		e := Environment{Name: name, Workspace: given.Workspace, IsDeclared: true, hasOwnVariables: true}
		for _, item := range given.VarFiles {
			e.VarFiles = append(e.VarFiles, r.declaredFile(&e, item, project))
		}
		for _, item := range given.BackendConfig {
			if !strings.Contains(item, "=") {
				item = r.declaredFile(&e, item, project)
			}
			e.BackendConfig = append(e.BackendConfig, item)
		}
		if e.Err == nil || isRootsOwn {
			set.All = append(set.All, e)
		}
	}
	return set
}

// declaredFile looks in the root, and then beside the project's file. It sets the environment's error if neither has the file.
func (r root) declaredFile(e *Environment, name string, project settings.Project) string {
	top := cmp.Or(files.RepositoryOf(r.dir), filepath.Dir(project.Dir))
	for _, dir := range []string{r.dir, project.Dir} {
		path := files.RealPath(files.Under(dir, name))
		if files.Exists(path) && files.IsBelow(top, path) {
			return r.shown(path)
		}
	}
	e.Err = problem.New("its environment %s names %s, which is not a file in the repository", e.Name, name).
		Try("mend " + settings.ProjectFileIn(project.Dir))
	return name
}

// shown returns a real path as it is reached from where the root was named.
func (r root) shown(path string) string { return files.Like(r.code.Dir, path) }
