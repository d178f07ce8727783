// Package workdir finds where Terraform runs for a directory that the user
// names, and reads what earlier runs have left there.
package workdir

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// StateFile is the name of a local state, and of the record that init keeps of a backend.
const StateFile = "terraform.tfstate"

// Dir is a Terraform directory or a Terragrunt unit.
type Dir struct {
	// Named is the directory as the user names it.
	Named string
	// Path is the one that Terraform runs in. For a unit, it is in Terragrunt's cache.
	Path string
	// IsUnit is set if Terragrunt runs it.
	IsUnit bool

	downloadDir string
}

// Root returns a Terraform directory, in which Terraform runs.
func Root(named string) Dir { return Dir{Named: named, Path: named} }

// ErrNotInitialised is wrapped by the error about a unit that has no cache.
var ErrNotInitialised = errors.New("this Terragrunt unit has not been initialised here")

// FindUnit returns where Terraform last ran for a unit. downloadDir is the one that
// the unit names, or "". For a unit that has not been initialised it returns an
// error, and also a Dir whose path is the unit's own.
func FindUnit(named, downloadDir string) (Dir, error) {
	d := Dir{Named: named, Path: named, IsUnit: true, downloadDir: downloadDir}
	if cached := d.newestCache(); cached != "" {
		d.Path = cached
		return d, nil
	}
	// Before Terragrunt 1.0, a unit with no source ran in its own directory.
	if files.Exists(d.BackendRecord()) || files.Exists(filepath.Join(named, StateFile)) {
		return d, nil
	}
	return d, problem.New("%w", ErrNotInitialised).Try("run terragrunt init in it, or above it: terragrunt run --all init")
}

// IsInitialised reports whether Terraform has run in the directory.
func (d Dir) IsInitialised() bool {
	return slices.ContainsFunc([]string{d.DataDir(), filepath.Join(d.Path, StateFile), filepath.Join(d.Path, "terraform.tfstate.d")}, files.Exists)
}

// DataDir returns the folder in which init keeps what it knows.
func (d Dir) DataDir() string { return tfconfig.DataDir(d.Path) }

// BackendRecord returns the path of the file in which init records the backend.
func (d Dir) BackendRecord() string { return filepath.Join(d.DataDir(), StateFile) }

// SelectedWorkspace returns the workspace that Terraform would use.
func (d Dir) SelectedWorkspace() string {
	// The file is absent until a workspace is selected.
	selected, _ := files.ReadText(filepath.Join(d.DataDir(), "environment"))
	return cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), tfconfig.DefaultWorkspace)
}
