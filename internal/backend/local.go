package backend

import (
	"cmp"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
)

// local is the path of the default workspace's state, and the folder of the others.
type local struct{ file, folder string }

func newLocal(c Config) (local, error) {
	l := local{
		file:   files.Under(c.dir, cmp.Or(c.text("path"), workdir.StateFile)),
		folder: files.Under(c.dir, cmp.Or(c.text("workspace_dir"), "terraform.tfstate.d")),
	}
	// A Terragrunt unit may name its state's whole path, while its code is somewhere else.
	if filepath.IsAbs(c.text("path")) {
		return l, nil
	}
	if !files.Exists(l.file) && !files.Exists(l.folder) && !tfconfig.IsModule(files.Disk{}, c.dir) {
		return l, problem.New("it has no Terraform files and no state").
			Try("name a Terraform directory or a state file; or look below it with --recursive; or refresh what was synced before with --all")
	}
	return l, nil
}

func (l local) path(workspace string) string {
	if workspace == tfconfig.DefaultWorkspace {
		return l.file
	}
	return filepath.Join(l.folder, workspace, workdir.StateFile)
}

func (l local) key(workspace string) string { return files.RealPath(l.path(workspace)) }

func (l local) open(_ context.Context, workspace string) (io.ReadCloser, error) {
	path := l.path(workspace)
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return nil, problem.New("its state, %s, is not a regular file", path).Try("check the path in its backend block")
	}
	return os.Open(path)
}

func (l local) workspaces(context.Context) ([]string, error) {
	names := []string{tfconfig.DefaultWorkspace}
	entries, _ := os.ReadDir(l.folder) // absent until there is a workspace
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return slices.DeleteFunc(names, func(name string) bool { return !files.Exists(l.path(name)) }), nil
}
