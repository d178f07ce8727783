package terminal

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// Shell is a language in which variables are set.
type Shell string

// The shells. Bash stands for any POSIX one.
const (
	Bash       Shell = "bash"
	Zsh        Shell = "zsh"
	Fish       Shell = "fish"
	PowerShell Shell = "powershell"
)

// Shells lists them.
func Shells() []Shell { return []Shell{Bash, Zsh, Fish, PowerShell} }

// IsInDirenv reports whether an .envrc is being evaluated.
func IsInDirenv() bool { return os.Getenv("DIRENV_IN_ENVRC") == "1" }

// CallingShell guesses the shell that will run our output: the one that has started us, or else the user's own.
func CallingShell() Shell {
	if IsInDirenv() {
		return Bash
	}
	byProgram := map[string]Shell{"bash": Bash, "sh": Bash, "dash": Bash, "ksh": Bash, "zsh": Zsh, "fish": Fish, "pwsh": PowerShell, "powershell": PowerShell}
	for _, program := range []string{parentProgram(), os.Getenv("SHELL")} {
		if shell := byProgram[strings.TrimSuffix(strings.TrimPrefix(filepath.Base(program), "-"), ".exe")]; shell != "" {
			return shell
		}
	}
	if runtime.GOOS == "windows" {
		return PowerShell
	}
	return Bash
}

// Script returns the code that sets some variables, and removes those that are nil. With
// an overlay, the shell also writes down that it uses that one. Each statement has its own line.
func (s Shell) Script(variables map[string]*string, claimed Overlay) (string, error) {
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(variables)) {
		value := variables[name]
		if value != nil && plain.Text(*value) != *value {
			return "", fmt.Errorf("%s cannot be set to %q, which has a control character", name, *value)
		}
		out.WriteString(s.assignment(name, value) + ";\n")
	}
	if claimed.Path != "" {
		out.WriteString(s.claim(claimed.beside(shellFile)) + ";\n")
	}
	return out.String(), nil
}

func (s Shell) assignment(name string, value *string) string {
	switch {
	case s == PowerShell && value == nil:
		return "$env:" + name + " = $null"
	case s == PowerShell:
		return "$env:" + name + " = " + s.quote(*value)
	case s == Fish && value == nil:
		return "set -e " + name + "; true"
	case s == Fish:
		return "set -gx " + name + " " + s.quote(*value)
	case value == nil:
		return "unset " + name
	default:
		return "export " + name + "=" + s.quote(*value)
	}
}

// claim is left to the shell, because our own parent may be only a subshell of it.
func (s Shell) claim(path string) string {
	switch s {
	case PowerShell:
		return "Add-Content -LiteralPath " + s.quote(path) + " -Value $PID"
	case Fish:
		return "echo $fish_pid >> " + s.quote(path)
	default:
		return "echo $$ >> " + s.quote(path)
	}
}

func (s Shell) quote(text string) string {
	switch s {
	case PowerShell:
		// PowerShell takes curly quotes for straight ones.
		return "'" + strings.NewReplacer("'", "''", "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛").Replace(text) + "'"
	case Fish:
		return "'" + strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text) + "'"
	default:
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
}
