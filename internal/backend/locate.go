// Package backend finds the state of a Terraform directory without running
// Terraform or anything else.
package backend

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// DefaultWorkspace is the workspace of a directory that has selected none.
const DefaultWorkspace = "default"

// Location is where a directory's state is.
type Location struct {
	Path      string
	Workspace string
}

// Locate returns the state file of dir's selected workspace. getenv supplies
// TF_WORKSPACE and TF_DATA_DIR.
func Locate(dir string, getenv func(string) string) (Location, error) {
	s, err := readSettings(dir, dataDir(dir, getenv))
	if err != nil {
		return Location{}, err
	}
	// A state file may lie here still, left by the move to the backend. It is old.
	if s.Type != localType {
		return Location{}, problem.New("its state is in the %.40s backend, and only local state is read directly", s.Type).
			Run("%s", Piped(dir, "state pull"))
	}

	workspace := Workspace(dir, getenv)
	if strings.ContainsAny(workspace, `/\`) || workspace == "." || workspace == ".." {
		return Location{}, problem.New("%.80q is not a workspace name", workspace).Try("check TF_WORKSPACE, or select a workspace again")
	}

	workspaces := under(dir, cmp.Or(s.Config.WorkspaceDir, "terraform.tfstate.d"))
	l := Location{Path: under(dir, cmp.Or(s.Config.Path, stateFile)), Workspace: workspace}
	if workspace != DefaultWorkspace {
		l.Path = filepath.Join(workspaces, workspace, stateFile)
	}
	switch info, err := os.Stat(l.Path); {
	case errors.Is(err, fs.ErrNotExist):
		return Location{}, noState(dir, workspace, workspaces)
	case err == nil && !info.Mode().IsRegular():
		return Location{}, problem.New("its state, %s, is not a regular file", l.Path).Try("check the path in its backend block")
	default:
		return l, nil
	}
}

// Workspace returns the one that is selected in dir.
func Workspace(dir string, getenv func(string) string) string {
	selected, _ := tfconfig.ReadText(filepath.Join(dataDir(dir, getenv), "environment")) // absent until one is selected
	return cmp.Or(getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), DefaultWorkspace)
}

func dataDir(dir string, getenv func(string) string) string {
	return under(dir, cmp.Or(getenv("TF_DATA_DIR"), ".terraform"))
}

const stateFile = "terraform.tfstate"

func under(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

func noState(dir, workspace, workspaces string) error {
	applied := []string{}
	entries, _ := os.ReadDir(workspaces) // absent until there is a workspace
	for _, e := range entries {
		if exists(filepath.Join(workspaces, e.Name(), stateFile)) {
			applied = append(applied, e.Name())
		}
	}
	switch {
	case len(applied) > 0:
		return problem.New("its workspace %q has no state", workspace).
			Try("apply first, or set TF_WORKSPACE to " + problem.Choices(applied))
	case exists(filepath.Join(dir, "terragrunt.hcl")):
		return problem.New("it is a Terragrunt unit, with no state of its own").
			Run("(cd %s && terragrunt state pull) | kubectl tfctx sync -", plain.Shell(dir))
	case !tfconfig.IsModule(dir):
		return problem.New("it has no Terraform files and no state").
			Try("name a Terraform directory or a state file: kubectl tfctx sync PATH")
	default:
		return problem.New("its workspace %q has no state yet", workspace).Run("%s", command(dir, "apply"))
	}
}

// Piped returns the command line that syncs what a Terraform command prints in dir.
func Piped(dir, args string) string { return command(dir, args) + " | kubectl tfctx sync -" }

func command(dir, args string) string {
	program := "terraform"
	if lock, _ := tfconfig.ReadText(filepath.Join(dir, ".terraform.lock.hcl")); strings.Contains(string(lock), "registry.opentofu.org") {
		program = "tofu"
	}
	if filepath.Clean(dir) != "." {
		program += " -chdir=" + plain.Shell(dir)
	}
	return program + " " + args
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
