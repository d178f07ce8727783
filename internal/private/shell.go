package private

import (
	_ "embed"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// These read the user's own start-up files.
var (
	//go:embed startup/bashrc
	bashrc string
	//go:embed startup/zshenv
	zshenv string
	//go:embed startup/zshrc
	zshrc string
)

// ShellCommand prepares the user's shell to run with the copy. Start-up files
// often set KUBECONFIG, so bash, zsh and fish set it again after reading them.
func (k Kubeconfig) ShellCommand(terraform bool) (*exec.Cmd, error) {
	shell := Shell()
	cmd := k.Command([]string{shell}, terraform)
	pin := pinningLines(PinsTerraform(terraform))

	var err error
	switch programName(shell) {
	case "bash":
		cmd.Args = append(cmd.Args, "--rcfile", filepath.Join(k.Dir(), "bashrc"))
		err = k.writeBeside("bashrc", bashrc+pin)
	case "zsh":
		if dir, isSet := os.LookupEnv("ZDOTDIR"); isSet {
			cmd.Env = append(cmd.Env, "TFCTX_ZDOTDIR="+dir)
		}
		cmd.Env = append(cmd.Env, "ZDOTDIR="+k.Dir())
		err = errors.Join(k.writeBeside(".zshenv", zshenv+pin), k.writeBeside(".zshrc", zshrc+pin))
	case "fish":
		cmd.Args = append(cmd.Args, "--init-command", pin)
	}
	if err != nil {
		return nil, problem.New("cannot write the start-up file of %s: %w", shell, err).Try("set TMPDIR to a writable directory")
	}
	return cmd, nil
}

// pinningLines returns code that bash, zsh and fish all understand. It takes its
// values from the environment, so that no name or path is ever read as code.
func pinningLines(terraform bool) string {
	lines := `export KUBECONFIG="$` + pathVar + `"` + "\n"
	if terraform {
		lines += `export ` + terraformPathVar + `="$` + pathVar + `"` + "\n"
		lines += `export ` + terraformContextVar + `="$` + ContextVar + `"` + "\n"
		lines += `export ` + terraformPathsVar + `=""` + "\n"
	}
	return lines
}

func (k Kubeconfig) writeBeside(name, text string) error {
	return os.WriteFile(filepath.Join(k.Dir(), name), []byte(text), 0o600)
}

// programName returns "bash" for /bin/bash, and for bash.exe.
func programName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".exe")
}
