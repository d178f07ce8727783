package provisioner

import (
	"path"
	"slices"
	"strings"
)

// command is one simple command, without what only wraps it.
type command struct {
	// path is the program as it is written.
	path, program string
	args          []string
	hasVariable   func(name string) bool
}

// programIndex returns the word that names the program, past wrappers such as "sudo" and "timeout 60".
func programIndex(words []string) int {
	wrappers := []string{"command", "env", "exec", "nice", "nohup", "sudo", "timeout", "xargs"}
	isOnlyLookedUp := words[0] == "command" && slices.Contains(words, "-v")
	if isOnlyLookedUp {
		return 0
	}
	start := 0
	if ProgramName(words[0]) == "aws-vault" {
		start = slices.Index(words, "--") + 1
	}
	isWrapped := false
	for i := start; i < len(words); i++ {
		isWrapper := slices.Contains(wrappers, ProgramName(words[i]))
		if !isWrapper && (!isWrapped || !isForWrapper(words[i])) {
			return i
		}
		isWrapped = true
	}
	return 0
}

// isForWrapper reports whether a word is a flag, a number, an assignment or a placeholder, and so no program.
func isForWrapper(word string) bool {
	return strings.IndexAny(word, "-{0123456789") == 0 || strings.Contains(word, "=")
}

// shellArgument returns the text that a command such as "bash -ec TEXT" gives a shell to run, or "".
func (c command) shellArgument() string {
	if !IsShell(c.program) || len(c.args) < 2 {
		return ""
	}
	if !strings.HasPrefix(c.args[0], "-") || !strings.HasSuffix(c.args[0], "c") {
		return ""
	}
	return c.args[1]
}

// ownArgs leaves out those after "--", which are for a program in a pod.
func (c command) ownArgs() []string {
	if i := slices.Index(c.args, "--"); i >= 0 {
		return c.args[:i]
	}
	return c.args
}

// subcommand returns the first word that is neither a flag nor the value of one.
func (c command) subcommand() string {
	takeValue := []string{"-n", "--namespace", "--as", "--user", "--token", "--request-timeout", "-v"}
	for i, arg := range c.args {
		isValue := i > 0 && slices.Contains(takeValue, c.args[i-1])
		if !strings.HasPrefix(arg, "-") && !isValue {
			return arg
		}
	}
	return ""
}

func (c command) hasFlag(flags ...string) bool {
	return slices.ContainsFunc(c.ownArgs(), func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

// ProgramName returns a command's name without its folder and its .exe.
func ProgramName(command string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(command, `\`, "/")), ".exe")
}

// IsShell reports whether a program reads commands as sh does.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ash", "ksh"}, program)
}
