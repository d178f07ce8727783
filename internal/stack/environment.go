package stack

import (
	"os"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// Environment is the machine that Terraform would run on, as far as it decides
// which cluster is reached. The evaluator and the wiring see the machine only
// through this.
type Environment struct {
	// Get returns a variable's value, or "". Variables has them all, as NAME=VALUE.
	Get       func(name string) string
	Variables []string
	// Home is the directory that ~ stands for.
	Home string
	// Files is where a provider finds its kubeconfig.
	Files files.Reader
}

// CurrentEnvironment returns the environment of this process.
func CurrentEnvironment() Environment {
	// A user without a home has nothing under ~.
	home, _ := os.UserHomeDir()
	return Environment{Get: os.Getenv, Variables: os.Environ(), Home: home, Files: files.Disk{}}
}

// lookUp tells a variable that is empty from one that is not set.
func (e Environment) lookUp(name string) (string, bool) {
	for _, variable := range slices.Backward(e.Variables) {
		if value, isIt := strings.CutPrefix(variable, name+"="); isIt {
			return value, true
		}
	}
	return "", false
}
