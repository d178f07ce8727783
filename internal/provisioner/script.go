// Package provisioner reads the command of a local-exec provisioner, without running it,
// for the calls of kubectl and helm that go to whichever context is current.
package provisioner

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// These stand in a command for what is not known. The second may hold flags, and the first is only a name.
const (
	UnknownName = "__unknown_name__"
	UnknownText = "__unknown_text__"
)

// Script is what a command does with kubeconfigs.
type Script struct {
	// Unpinned are the calls that need a cluster and name none.
	Unpinned []Call
	// ChoosesContext is set if it may leave another context current than it found.
	ChoosesContext bool
	// WritesDefault is set if a vendor's command adds a cluster to the user's own kubeconfig.
	WritesDefault bool
	// Fetches is set if one writes any kubeconfig.
	Fetches bool

	// variables has the names of those that are set for the rest of the command.
	variables map[string]bool
}

// Call is one run of kubectl or helm.
type Call struct {
	Program, Subcommand string
	// End is the offset of the byte after the program's name, or -1 inside the argument of another shell.
	End int
}

// ContextFlag returns the flag by which the program is told its context.
func (c Call) ContextFlag() string { return clients()[c.Program].pinningFlags[0] }

// longestScript bounds the parser's work and the depth of its stack.
const longestScript = 64 << 10

// Read takes a command, and the names of the variables that the provisioner sets.
// A command that cannot be parsed gives no call.
func Read(command string, variables []string) Script {
	s := Script{variables: map[string]bool{}}
	for _, name := range variables {
		s.variables[name] = true
	}
	s.read(command, false)
	return s
}

func (s *Script) read(command string, isNested bool) {
	if len(command) > longestScript {
		return
	}
	// The parser takes CRLF for a line break, and counts both bytes.
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.DeclClause:
			s.assign(n.Args)
		case *syntax.CallExpr:
			s.call(n, isNested)
		}
		return true
	})
}

func (s *Script) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name != nil {
			s.variables[a.Name.Value] = true
		}
	}
}

func (s *Script) call(call *syntax.CallExpr, isNested bool) {
	if len(call.Args) == 0 {
		s.assign(call.Assigns)
		return
	}
	var words []string
	for _, arg := range call.Args {
		words = append(words, textOf(arg.Parts))
	}
	start := programIndex(words)
	c := command{program: ProgramName(words[start]), args: words[start+1:]}
	c.hasVariable = func(name string) bool {
		isAssigned := func(a *syntax.Assign) bool { return a.Name != nil && a.Name.Value == name }
		isGivenToEnv := func(word string) bool { return strings.HasPrefix(word, name+"=") }
		return s.variables[name] || slices.ContainsFunc(call.Assigns, isAssigned) || slices.ContainsFunc(words[:start], isGivenToEnv)
	}

	switch {
	case IsShell(c.program) && len(c.args) > 1 && strings.HasSuffix(c.args[0], "c") && len(call.Assigns) == 0 && !isNested:
		s.read(c.args[1], true)
	case c.fetchesKubeconfig():
		s.Fetches = true
		s.WritesDefault = s.WritesDefault || !c.namesDestination()
		s.ChoosesContext = true
	case c.mayChooseContext(words[start]):
		s.ChoosesContext = true
	case !s.ChoosesContext && c.isUnpinned():
		found := Call{Program: c.program, Subcommand: c.subcommand(), End: -1}
		if !isNested {
			found.End = int(call.Args[start].End().Offset())
		}
		s.Unpinned = append(s.Unpinned, found)
	}
}

// textOf returns a word without its quotes, and with a stand-in for each part that the shell works out.
func textOf(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			text.WriteString(p.Value)
		case *syntax.SglQuoted:
			text.WriteString(p.Value)
		case *syntax.DblQuoted:
			text.WriteString(textOf(p.Parts))
		case *syntax.ParamExp:
			text.WriteString(StandIn(nameOf(p)))
		default:
			text.WriteString(UnknownName)
		}
	}
	return text.String()
}

func nameOf(expansion *syntax.ParamExp) string {
	if expansion.Param == nil || expansion.Param.Value == "@" || expansion.Param.Value == "*" {
		return "args"
	}
	return expansion.Param.Value
}

// StandIn returns the word for a variable whose value is not known. Its name tells whether it may hold flags.
func StandIn(variable string) string {
	for _, hint := range []string{"arg", "flag", "opt", "param", "context", "ctx", "config", "auth", "cmd", "command"} {
		if strings.Contains(strings.ToLower(variable), hint) {
			return UnknownText
		}
	}
	return UnknownName
}

// ProgramName returns a command's name without its folder and its .exe.
func ProgramName(command string) string {
	return strings.TrimSuffix(path.Base(strings.ReplaceAll(command, `\`, "/")), ".exe")
}

// IsShell reports whether a program reads commands as sh does.
func IsShell(program string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ash", "ksh"}, program)
}
