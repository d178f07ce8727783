package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// helpGroup is a heading in the help, with the names of the commands or flags below it, in order.
type helpGroup struct {
	title string
	names []string
}

func commandGroups() []helpGroup {
	return []helpGroup{
		{"Get contexts", []string{"sync", "forget", "clean", "rename", "export", "undo"}},
		{"Switch", []string{"use", "ns", "env", "shell", "exec", "list", "current", "prompt", "console"}},
		{"Wire and prove", []string{"hcl", "map", "doctor", "check", "status"}},
	}
}

func syncFlagGroups() []helpGroup {
	return []helpGroup{
		{"Which states to read", []string{"recursive", "env", "all-envs", "workspace", "all-workspaces", "backend-config", "cli", "all"}},
		{"Which clouds to ask", []string{"cloud", "refresh", "aws-profile", "aws-region", "azure-subscription", "gcp-project"}},
		{"Which clusters to take", []string{"include", "exclude", "tag"}},
		{"What to write", []string{"dry-run", "name", "namespace", "use", "yes", "prune", "adopt", "force"}},
		{"How the contexts log in", []string{"auth", "aws-role-arn", "azure-login", "admin", "gcp-account", "gcp-impersonate", "endpoint", "variant"}},
	}
}

// printUsage prints the part of the help that follows a command's description. Cobra's
// own cannot group flags, and puts the commands of a group in alphabetical order.
func printUsage(cmd *cobra.Command) error {
	useLine := cmd.UseLine()
	if cmd.HasAvailableSubCommands() {
		useLine = cmd.CommandPath() + " [command]"
	}
	sections := []string{section("Usage", "  "+useLine), section("Examples", cmd.Example)}
	sections = append(sections, commandSections(cmd)...)
	sections = append(sections, flagSections(cmd)...)
	sections = append(sections, section("Flags of every command", cmd.InheritedFlags().FlagUsages()))
	if cmd.HasAvailableSubCommands() {
		sections = append(sections, fmt.Sprintf("\nTo learn about a command, run: %s [command] --help\n", cmd.CommandPath()))
	}
	_, err := fmt.Fprint(cmd.OutOrStderr(), strings.TrimPrefix(strings.Join(sections, ""), "\n"))
	return err
}

// section returns some lines under a heading, after an empty line. It is "" if there are none.
func section(title, lines string) string {
	if lines == "" {
		return ""
	}
	return "\n" + title + ":\n" + strings.TrimRight(lines, "\n") + "\n"
}

// commandSections lists a command's subcommands. Those that are in no group come last.
func commandSections(parent *cobra.Command) []string {
	lineOf := map[string]string{}
	rest := helpGroup{title: "Commands"}
	for _, cmd := range parent.Commands() {
		if cmd.IsAvailableCommand() {
			lineOf[cmd.Name()] = fmt.Sprintf("  %-*s %s\n", cmd.NamePadding(), cmd.Name(), cmd.Short)
			rest.names = append(rest.names, cmd.Name())
		}
	}
	var groups []helpGroup
	if !parent.HasParent() {
		groups = commandGroups()
		rest.title = "Other"
	}

	var sections []string
	for _, group := range withRest(groups, rest) {
		var lines strings.Builder
		for _, name := range group.names {
			lines.WriteString(lineOf[name])
		}
		sections = append(sections, section(group.title, lines.String()))
	}
	return sections
}

// flagSections lists a command's own flags. Those that are in no group come last.
func flagSections(cmd *cobra.Command) []string {
	own := cmd.LocalFlags()
	rest := helpGroup{title: "Flags"}
	own.VisitAll(func(f *pflag.Flag) { rest.names = append(rest.names, f.Name) })
	var groups []helpGroup
	if cmd.Name() == "sync" {
		groups = syncFlagGroups()
		rest.title = "Other flags"
	}

	var sections []string
	for _, group := range withRest(groups, rest) {
		flags := pflag.NewFlagSet(group.title, pflag.ContinueOnError)
		flags.SortFlags = false
		for _, name := range group.names {
			flags.AddFlag(own.Lookup(name))
		}
		sections = append(sections, section(group.title, flags.FlagUsages()))
	}
	return sections
}

// withRest adds a last group, which keeps those of its names that no other group has.
func withRest(groups []helpGroup, rest helpGroup) []helpGroup {
	for _, group := range groups {
		rest.names = slices.DeleteFunc(rest.names, func(name string) bool { return slices.Contains(group.names, name) })
	}
	return append(groups, rest)
}
