package cli

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// completeContexts offers contexts' names, or directories for a path. It reads
// the kubeconfig and nothing else.
func (a *app) completeContexts(store func() kubeconfig.Store, oursOnly bool) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		outline, err := store().Outline()
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// kubectl's fish script passes the word on with its quoting.
		typed = strings.NewReplacer(`\`, "", `"`, "", "'", "").Replace(typed)
		var offers []cobra.Completion
		for _, name := range outline.Names() {
			if !strings.HasPrefix(name, typed) || slices.Contains(args, name) || !inert(name) {
				continue
			}
			if brief := contexts.BriefOf(outline, name); brief.IsMarked || !oursOnly {
				offers = append(offers, cobra.CompletionWithDesc(name, description(brief, name == outline.Current)))
			}
		}
		if len(offers) == 0 && isPath(typed) {
			return nil, cobra.ShellCompDirectiveDefault
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}

// inert reports whether no shell can take a name for a command. kubectl's own
// completion scripts pass the line through eval, so no other name is offered.
func inert(name string) bool { return !strings.ContainsFunc(name, isActive) }

func isActive(r rune) bool { return !unicode.IsPrint(r) || strings.ContainsRune("$`;&|<>(){}\\\"'", r) }

func description(s contexts.Brief, current bool) string {
	words := []string{string(s.Identity.Platform), s.Identity.Region, s.Identity.Account}
	text := cmp.Or(strings.Join(strings.Fields(strings.Join(words, " ")), " "), s.ClusterEntry, "no cluster")
	if s.Namespace != "" {
		text += ", namespace " + s.Namespace
	}
	if current {
		text += ", current"
	}
	return strings.Map(func(r rune) rune {
		if isActive(r) {
			return -1
		}
		return r
	}, text)
}

// firstOnly completes the first argument, and offers nothing for another.
func firstOnly(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		if len(args) > 0 {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return complete(cmd, args, typed)
	}
}

// completeNothingElse stops the shell from offering files where none is meant:
// for any flag without a FILE or DIR, and for commands with no arguments.
func completeNothingElse(cmd *cobra.Command) {
	if cmd.ValidArgsFunction == nil {
		cmd.ValidArgsFunction = cobra.NoFileCompletions
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		placeholder, _ := pflag.UnquoteUsage(f)
		if _, has := cmd.GetFlagCompletionFunc(f.Name); !has && placeholder != "FILE" && placeholder != "DIR" {
			completeFlag(cmd, f.Name, cobra.NoFileCompletions)
		}
	})
	for _, sub := range cmd.Commands() {
		completeNothingElse(sub)
	}
}

func completeFiles(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveDefault
}

// completeList completes the last of some comma-separated words.
func completeList(words []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		done := typed[:strings.LastIndex(typed, ",")+1]
		var offers []cobra.Completion
		for _, word := range words {
			if !slices.Contains(strings.Split(done, ","), word) {
				offers = append(offers, done+word)
			}
		}
		return offers, cobra.ShellCompDirectiveNoFileComp
	}
}
