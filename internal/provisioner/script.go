// Package provisioner reads the command of a local-exec provisioner, without running it,
// for the calls of kubectl and helm that go to whichever context is current.
package provisioner

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Script is what a command does with kubeconfigs.
type Script struct {
	// Unpinned are the calls that need a cluster and name none.
	Unpinned []Call
	// ChoosesContext is set if it may leave another context current than it found.
	ChoosesContext bool
	// SwitchesContext is set if that is what one of its commands is for.
	SwitchesContext bool
	// WritesDefault is set if it writes the user's own kubeconfig.
	WritesDefault bool
	// Written has the files that it is seen to write, by a vendor's command or by redirection.
	Written []string

	// variables are those that are set for the rest of the command.
	variables map[string]string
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

// Read takes a command, and the variables that the provisioner sets.
// A command that cannot be parsed gives no call.
func Read(command string, variables map[string]string) Script {
	s := Script{variables: map[string]string{}}
	maps.Copy(s.variables, variables)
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
		case *syntax.Redirect:
			if n.Op == syntax.RdrOut || n.Op == syntax.AppOut {
				s.write(s.textOf(n.Word.Parts))
			}
		case *syntax.FuncDecl:
			// A function with a client's name usually adds the flags to each call.
			if n.Name != nil && clients()[n.Name.Value].online != nil {
				s.ChoosesContext = true
			}
		}
		return true
	})
}

func (s *Script) write(file string) {
	s.Written = append(s.Written, file)
	if isOwnKubeconfig(file) {
		s.WritesDefault = true
		s.switchContext()
	}
}

func (s *Script) switchContext() {
	s.SwitchesContext = true
	s.ChoosesContext = true
}

func (s *Script) assign(assignments []*syntax.Assign) {
	for _, a := range assignments {
		if a.Name == nil {
			continue
		}
		value := ""
		if a.Value != nil {
			value = s.textOf(a.Value.Parts)
		}
		// Earlier flags may remain, since the assignment may be in a branch.
		if a.Array != nil || mayHoldFlags(s.variables[a.Name.Value]) {
			value = UnknownText
		}
		s.variables[a.Name.Value] = value
	}
}

func (s *Script) call(call *syntax.CallExpr, isNested bool) {
	if len(call.Args) == 0 {
		s.assign(call.Assigns)
		return
	}
	var words []string
	for _, arg := range call.Args {
		words = append(words, s.textOf(arg.Parts))
	}
	start := programIndex(words)
	c := command{path: words[start], program: ProgramName(words[start]), args: words[start+1:]}
	c.hasVariable = func(name string) bool {
		isAssigned := func(a *syntax.Assign) bool { return a.Name != nil && a.Name.Value == name }
		isGivenToEnv := func(word string) bool { return strings.HasPrefix(word, name+"=") }
		_, isSet := s.variables[name]
		return isSet || slices.ContainsFunc(call.Assigns, isAssigned) || slices.ContainsFunc(words[:start], isGivenToEnv)
	}

	// Variables that are given to an inner shell may pin all of its commands.
	setsVariables := len(call.Assigns) > 0 || slices.ContainsFunc(words[:start], func(word string) bool { return strings.Contains(word, "=") })
	switch {
	case c.shellArgument() != "" && !setsVariables && !isNested:
		s.read(c.shellArgument(), true)
	case FetchesKubeconfig(c.program, c.args):
		s.fetch(c)
	case c.switchesContext():
		s.switchContext()
	case c.runsUnseenCode() || c.setsKubeconfigInCmd():
		s.ChoosesContext = true
	case !s.ChoosesContext && c.isUnpinned():
		found := Call{Program: c.program, Subcommand: c.subcommand(), End: -1}
		if !isNested {
			found.End = int(call.Args[start].End().Offset())
		}
		s.Unpinned = append(s.Unpinned, found)
	}
}

// fetch notes what a vendor's command does that writes a kubeconfig.
func (s *Script) fetch(c command) {
	file := c.destination()
	if file != "" {
		s.write(file)
	}
	if file == "" && !c.hasFlag("--dry-run") && !c.hasVariable("KUBECONFIG") {
		s.WritesDefault = true
	}
	if file == "" && s.variables["KUBECONFIG"] != "" {
		s.write(s.variables["KUBECONFIG"])
	}
	// A file whose name is not known may be the user's own.
	if file == "" || hasStandIn(file) {
		s.switchContext()
	}
}
