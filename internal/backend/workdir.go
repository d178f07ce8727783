package backend

import (
	"cmp"
	"crypto/sha1"
	"encoding/base64"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// workdir is a directory as the user names it, and the one that Terraform runs
// in. They differ for a Terragrunt unit.
type workdir struct{ named, dir string }

func findWorkdir(named string) (workdir, error) {
	if !tfconfig.IsUnit(named) {
		return workdir{named, named}, nil
	}
	w := workdir{named, terragruntCache(named)}
	if w.dir != "" {
		return w, nil
	}
	// Before 1.0, a unit with no source ran in its own directory.
	if w.dir = named; files.Exists(w.data(stateFile)) || files.Exists(filepath.Join(named, stateFile)) {
		return w, nil
	}
	return w, problem.New("this Terragrunt unit has not been initialised here").Try("run terragrunt init in it, or above it: terragrunt run --all init")
}

// terragruntCache returns the folder that Terragrunt last ran a unit in, or "".
// Folders from before a move are under the digest of another path; those of an
// earlier source have an older manifest, which each run writes anew.
func terragruntCache(unit string) (newest string) {
	var when time.Time
	abs, _ := filepath.Abs(unit)
	cache := files.Under(unit, cmp.Or(firstEnv("TG_DOWNLOAD_DIR", "TERRAGRUNT_DOWNLOAD"), ".terragrunt-cache"))
	for _, spelling := range []string{abs, files.RealPath(unit)} {
		digest := sha1.Sum([]byte(filepath.ToSlash(spelling)))
		_ = filepath.WalkDir(filepath.Join(cache, base64.RawURLEncoding.EncodeToString(digest[:])), func(path string, e fs.DirEntry, err error) error {
			switch {
			case err != nil, e.Name() == ".terraform" && e.IsDir(), e.Name() == ".git" && e.IsDir():
				return fs.SkipDir
			case e.Name() == ".terragrunt-module-manifest" && tfconfig.IsModule(filepath.Dir(path)):
				if info, err := e.Info(); err == nil && info.ModTime().After(when) {
					newest, when = filepath.Dir(path), info.ModTime()
				}
			}
			return nil
		})
	}
	return newest
}

// Code returns the directory that holds the code which Terraform runs for dir.
func Code(dir string) (string, error) {
	w, err := findWorkdir(dir)
	return w.dir, err
}

// Workspace returns the one that is selected in dir.
func Workspace(dir string) string {
	w, _ := findWorkdir(dir) // a unit with no cache has selected none
	return w.selected()
}

func (w workdir) selected() string {
	selected, _ := files.ReadText(w.data("environment")) // absent until one is selected
	return cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), tfconfig.DefaultWorkspace)
}

func (w workdir) workspace(r Request) (string, error) {
	name := cmp.Or(r.Workspace, w.selected())
	if !isWorkspace(name) {
		return "", problem.New("%.80q is not a workspace name", name).Try("check --workspace and TF_WORKSPACE, or select a workspace again")
	}
	return name, nil
}

// data returns the path of a file that init keeps.
func (w workdir) data(name string) string { return filepath.Join(tfconfig.DataDir(w.dir), name) }

// program is the one that the directory is run with.
func (w workdir) program() string {
	lock, _ := files.ReadText(filepath.Join(w.dir, ".terraform.lock.hcl"))
	switch {
	case tfconfig.IsUnit(w.named):
		return "terragrunt"
	case strings.Contains(string(lock), "registry.opentofu.org"), tfconfig.NeedsTofu(w.dir), os.Getenv("TF_ENCRYPTION") != "":
		return "tofu"
	case isOnPath("tofu") && !isOnPath("terraform"):
		return "tofu"
	default:
		return "terraform"
	}
}

// command returns a line for the user to run.
func (w workdir) command(args string) string {
	program := w.program()
	switch {
	case filepath.Clean(w.named) == ".":
	case program == "terragrunt":
		program += " --working-dir " + plain.Shell(w.named)
	default:
		program += " -chdir=" + plain.Shell(w.named)
	}
	return program + " " + args
}

// Command returns how Terraform is run for dir, in a workspace if one is named.
func Command(dir, workspace string) string {
	w, _ := findWorkdir(dir) // a unit with no cache is run all the same
	if workspace != "" {
		return "TF_WORKSPACE=" + plain.Shell(workspace) + " " + strings.TrimSpace(w.command(""))
	}
	return strings.TrimSpace(w.command(""))
}

// Piped returns the command line that syncs what a Terraform command prints here.
func Piped(args string) string { return workdir{".", "."}.command(args) + " | kubectl tfctx sync -" }

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
