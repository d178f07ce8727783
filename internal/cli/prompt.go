package cli

import (
	"cmp"
	"fmt"
	"strings"
	"text/template"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
)

const defaultPrompt = "{{.Context}}/{{.Namespace}}{{if .Protected}} (protected){{end}}{{if .ReadOnly}} (read-only){{end}}"

// promptDeadline is how long a prompt waits for a file that another program is writing, or that is a pipe.
const promptDeadline = 200 * time.Millisecond

// promptFields are what a prompt's template can use.
type promptFields struct {
	Context, Namespace, Cluster, Platform, Region, Account string
	Protected, ReadOnly                                    bool
}

func (a *app) promptCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:   "prompt",
		Short: "Print the context and the namespace, for a shell's prompt",
		Long: `Print CONTEXT/NAMESPACE, or nothing if there is no context. It never fails or uses
the network, and prints nothing while another program may be writing the kubeconfig.
Any character in a name that a shell could act on becomes _.

A template has .Context .Namespace .Cluster .Platform .Region .Account, and the
booleans .Protected and .ReadOnly.`,
		Example: examples(
			"In bash", `PS1='$(kubectl-tfctx prompt) \$ '  # quicker than kubectl tfctx`,
			"Only the context", "prompt --format '{{.Context}}'",
		),
		Args: arguments(0, 0, "no argument"),
		Run:  func(*cobra.Command, []string) { a.prompt(format) },
	}
	cmd.Flags().StringVar(&format, "format", "", "print this Go `TEMPLATE` in place of CONTEXT/NAMESPACE")
	return cmd
}

func (a *app) prompt(format string) {
	// The warning would come with every prompt.
	a.tildeWarning.Do(func() {})
	found := make(chan promptFields, 1)
	go func() { found <- a.promptFields() }()

	var fields promptFields
	select {
	case fields = <-found:
	case <-time.After(promptDeadline):
	}
	if fields.Context == "" {
		return
	}
	text, err := renderPrompt(cmp.Or(format, defaultPrompt), fields)
	if err != nil {
		a.complain("warning", fmt.Errorf("--format: %w", err))
		// The default cannot fail.
		text, _ = renderPrompt(defaultPrompt, fields)
	}
	if text != "" {
		fmt.Fprintln(a.Out, text)
	}
}

// promptFields has no context if there is none, or if the kubeconfig cannot be read.
func (a *app) promptFields() promptFields {
	store := a.store()
	store.Notify = nil
	outline, err := store.CurrentOutline()
	if err != nil || !outline.Has(outline.Current) {
		return promptFields{}
	}
	c := contexts.BriefOf(outline, outline.Current)
	// Other commands say what is wrong with the settings.
	user, _ := settings.ReadUser(a.log, home())
	pinned, isPinned := a.pinned()
	return promptFields{
		Context:   harmless(c.Name),
		Namespace: harmless(cmp.Or(c.Namespace, defaultNamespace)),
		Cluster:   harmless(c.Identity.Name),
		Platform:  harmless(string(c.Identity.Platform)),
		Region:    harmless(c.Identity.Region),
		Account:   harmless(c.Identity.Account),
		Protected: c.IsProtected(user),
		ReadOnly:  isPinned && pinned.IsReadOnly,
	}
}

// harmless keeps only what no shell, and no program that draws a prompt, gives a meaning.
func harmless(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.:/@+=, ", r) {
			return r
		}
		return '_'
	}, name)
}

func renderPrompt(format string, fields promptFields) (string, error) {
	parsed, err := template.New("prompt").Parse(format)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.Execute(&text, fields)
	return text.String(), err
}
