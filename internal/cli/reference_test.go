package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func writeReference(t *testing.T, page *strings.Builder, parent *cobra.Command) {
	t.Helper()
	for _, cmd := range parent.Commands() {
		if cmd.Hidden {
			continue
		}
		if cmd.Example == "" {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		text := cmd.Long
		if text == "" {
			text = cmd.Short + "."
		}
		fmt.Fprintf(page, "\n## %s\n\n%s\n\n```text\n%s\n", strings.TrimPrefix(cmd.CommandPath(), "kubectl tfctx "), text, cmd.UseLine())
		page.WriteString(strings.Replace(strings.Join(flagSections(cmd), ""), "\nFlags:\n", "\n", 1))
		fmt.Fprintf(page, "```\n\n```sh\n%s\n```\n", strings.ReplaceAll("\n"+cmd.Example, "\n  ", "\n")[1:])
		writeReference(t, page, cmd)
	}
}

func TestReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/commands.md"
	var page strings.Builder
	page.WriteString("# Commands\n\n<!-- Generated from the help by: UPDATE_SCRIPTS=1 make test -->\n\nEvery command takes `--kubeconfig FILE`, `--verbose` and `--help`.\n")
	writeReference(t, &page, (&app{}).root())
	if os.Getenv("UPDATE_SCRIPTS") != "" {
		if err := os.WriteFile(path, []byte(page.String()), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if stored, err := os.ReadFile(path); err != nil || string(stored) != page.String() {
		t.Errorf("%s is stale (%v); run: UPDATE_SCRIPTS=1 make test", path, err)
	}
}

func TestHelpGroupsNameRealCommands(t *testing.T) {
	root := (&app{}).root()
	for _, group := range commandGroups() {
		for _, name := range group.names {
			if cmd, _, err := root.Find([]string{name}); err != nil || cmd.Name() != name {
				t.Errorf("%q has %s, which is no command", group.title, name)
			}
		}
	}
}
