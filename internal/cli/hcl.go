package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/hclgen"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

type hclFlags struct {
	snippet.Options

	style, helmVersion, dir, auth string
	providers                     []string
	all, tfvars, outputs          bool
}

func (a *app) hclCommand() *cobra.Command {
	var f hclFlags
	cmd := &cobra.Command{
		Use:   "hcl [CONTEXT|GLOB|DIR...]",
		Short: "Print the Terraform provider blocks that match a context",
		Long: `Print provider blocks that reach the same cluster, as the same user, as a
context: by default the current one. Several contexts give aliased blocks.
No secret is ever printed.

The styles are "static" (literals; the default for a login command), "data" (the
cloud's data source; the default for AKS with static credentials), "resource"
(the cluster's resource in this directory), "variables" (for a stack apart from
the cluster's), and "context" (the kubeconfig; the default for the rest).`,
		Example: examples(
			"The current context", "hcl > providers.tf",
			"Two clusters in one stack, with helm", "hcl 'prod-*' --provider kubernetes,helm",
			"Two stacks: the one that uses the cluster, its values, and the one that owns it",
			"hcl prod --style variables", "", "hcl prod --tfvars > cluster.auto.tfvars", "", "hcl prod --outputs",
		),
		ValidArgsFunction: a.completeContexts(a.userStore, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.complete(args); err != nil {
				return usageError{err}
			}
			return a.hcl(cmd.Context(), args, f)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&f.all, "all", false, "every context")
	choiceFlag(cmd, &f.style, "style", "", "where the settings come from, a `STYLE`", plain.Strings(snippet.Styles())...)
	flags.StringSliceVar(&f.providers, "provider", nil, "the `PROVIDERS`, among kubernetes (the default), helm, kubectl and flux")
	completeFlag(cmd, "provider", completeList(plain.Strings(snippet.AllProviders())))
	flags.StringVar(&f.Alias, "alias", "", "give a single context's blocks this `ALIAS`")
	flags.BoolVar(&f.Token, "token", false, "log in by a short-lived token, for runners without the vendor's program")
	authFlag(cmd, &f.auth)
	flags.BoolVar(&f.tfvars, "tfvars", false, "print the values for the variables style")
	flags.BoolVar(&f.outputs, "outputs", false, "print the outputs that supply the variables style")
	choiceFlag(cmd, &f.helmVersion, "helm-version", "", "the helm provider's `MAJOR` version, if not the directory's", "2", "3")
	flags.StringVar(&f.dir, "dir", ".", "the Terraform `DIR` that the code is for")
	envFlag(cmd, &a.env)
	return cmd
}

func (f *hclFlags) complete(args []string) error {
	f.Style = snippet.Style(f.style)
	for _, name := range f.providers {
		f.Providers = append(f.Providers, snippet.Provider(name))
	}
	switch {
	case f.all && len(args) > 0:
		return problem.New("--all takes no context")
	case f.auth != "" && (f.Token || f.Style == snippet.Context):
		return problem.New("--auth chooses a login command, and --token and the context style have none")
	case f.tfvars && f.outputs:
		return problem.New("--tfvars and --outputs are for different files; ask for one at a time")
	case (f.tfvars || f.outputs) && cmp.Or(f.Style, snippet.Variables) != snippet.Variables:
		return problem.New("--tfvars and --outputs belong to the variables style")
	default:
		return f.Check()
	}
}

func (f *hclFlags) output() hclgen.Output {
	switch {
	case f.tfvars:
		return hclgen.VariableValues
	case f.outputs:
		return hclgen.OutputBlocks
	default:
		return hclgen.ProviderBlocks
	}
}

func (a *app) hcl(ctx context.Context, words []string, f hclFlags) error {
	if info, err := os.Stat(f.dir); err != nil || !info.IsDir() {
		return problem.New("%s is not a directory", f.dir).Try("name the Terraform directory that the code is for")
	}
	if f.all {
		words = []string{"*"}
	}
	// The environment is that of --dir, unless it only goes with the directories that are named.
	forCode := stack.OpenOfflineIn(a.log, f.dir, a.env)
	namesDirs := len(words) > 0 && !slices.ContainsFunc(words, func(word string) bool { return !isPath(word) })
	_, err := forCode.Chosen()
	switch {
	case a.env == "":
	case err != nil && namesDirs:
		forCode = stack.OpenOffline(a.log, f.dir)
	case err != nil:
		return fmt.Errorf("%s: %w", f.dir, err)
	case len(words) == 0:
		words = []string{files.RealPath(f.dir)}
	case !namesDirs:
		a.env = ""
	}
	set, chosen, err := a.contextsOrCurrent(ctx, words)
	if err != nil {
		return err
	}
	if f.Alias != "" && len(chosen.names) > 1 {
		return usage("--alias names one context's blocks, and there are %d contexts", len(chosen.names))
	}
	// However few match or can be served, none of a glob's may become the default provider.
	f.Aliased = chosen.many

	result, err := hclgen.Generate(ctx, hclgen.Request{
		Options:         f.Options,
		Contexts:        set,
		Names:           chosen.names,
		Output:          f.output(),
		Stack:           forCode,
		HelmVersion:     f.helmVersion,
		Auth:            f.auth,
		KubeconfigPaths: a.userStore().Paths,
		Home:            home(),
	})
	if err != nil {
		return err
	}
	return a.printHCL(result)
}

func (a *app) printHCL(result hclgen.Result) error {
	for _, warning := range result.Warnings {
		a.complain("warning", warning)
	}
	for _, note := range result.Notes {
		a.statusf("%s", note)
	}
	for _, refusal := range result.Refusals {
		if result.Code == nil {
			a.complain("error", refusal)
		} else {
			a.complain("skipped", refusal)
		}
	}
	_, err := a.Out.Write(result.Code)
	switch {
	case err != nil || len(result.Refusals) == 0:
		return err
	case result.Code == nil:
		return exit(exitError)
	default:
		return exit(exitAttention)
	}
}
