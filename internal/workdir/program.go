package workdir

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Program returns the program that the directory is run with: terraform, tofu or terragrunt.
func (d Dir) Program() string {
	if d.IsUnit {
		return "terragrunt"
	}
	// There is no lock file before init.
	lock, _ := files.ReadText(filepath.Join(d.Path, ".terraform.lock.hcl"))
	switch {
	case strings.Contains(string(lock), "registry.opentofu.org"), tfconfig.NeedsTofu(d.Path), os.Getenv("TF_ENCRYPTION") != "":
		return "tofu"
	case isOnPath("tofu") && !isOnPath("terraform"):
		return "tofu"
	default:
		return "terraform"
	}
}

// Command returns a line that runs that program in the directory, for the user to paste.
func (d Dir) Command(args ...string) string {
	words := []string{d.Program()}
	isHere := filepath.Clean(d.Named) == "."
	if !isHere && d.IsUnit {
		words = append(words, "--working-dir", plain.Shell(d.Named))
	} else if !isHere {
		words = append(words, "-chdir="+plain.Shell(d.Named))
	}
	return strings.Join(append(words, args...), " ")
}

// PipedSync returns the line that syncs what a Terraform command prints in the current directory.
func PipedSync(args string) string {
	here := Dir{Named: ".", Path: ".", IsUnit: tfconfig.IsUnit(".")}
	return here.Command(args) + " | kubectl tfctx sync -"
}

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}
