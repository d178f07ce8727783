package cli

import (
	"cmp"
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/target"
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
	flags.StringSliceVar(&f.providers, "provider", nil, "the `PROVIDERS`, among kubernetes (the default), helm and kubectl")
	completeFlag(cmd, "provider", completeList(plain.Strings(snippet.Providers())))
	flags.StringVar(&f.Alias, "alias", "", "give a single context's blocks this `ALIAS`")
	flags.BoolVar(&f.Token, "token", false, "log in by a short-lived token, for runners without the vendor's program")
	authFlag(cmd, &f.auth)
	flags.BoolVar(&f.tfvars, "tfvars", false, "print the values for the variables style")
	flags.BoolVar(&f.outputs, "outputs", false, "print the outputs that supply the variables style")
	choiceFlag(cmd, &f.helmVersion, "helm-version", "", "the helm provider's `MAJOR` version, if not the directory's", "2", "3")
	flags.StringVar(&f.dir, "dir", ".", "the Terraform `DIR` that the code is for")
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

func (a *app) hcl(ctx context.Context, words []string, f hclFlags) error {
	if info, err := os.Stat(f.dir); err != nil || !info.IsDir() {
		return problem.New("%s is not a directory", f.dir).Try("name the Terraform directory that the code is for")
	}
	if f.all {
		words = []string{"*"}
	}
	set, chosen, err := a.contextsOrCurrent(ctx, words)
	if err != nil {
		return err
	}
	config, names, many := set.Config, chosen.names, chosen.many
	if f.Alias != "" && len(names) > 1 {
		return usage("--alias names one context's blocks, and there are %d contexts", len(names))
	}

	s := stack.OpenOffline(f.dir)
	finder := target.NewFinder(ctx, config, a.userStore().Paths, s, home())
	var targets []snippet.Target
	var refusals []error
	for _, name := range names {
		t, doubts, err := finder.Find(name, f.Style == snippet.Resource)
		if err == nil && f.auth != "" {
			t.User, err = target.Relogin(t, f.auth == settings.BuiltinAuth)
		}
		if err != nil {
			refusals = append(refusals, err)
			continue
		}
		for _, doubt := range doubts {
			a.complain("warning", doubt)
		}
		if f.outputs && t.OwnerAddress != t.Address {
			a.statusf("the outputs for %q belong in the stack that has %s", name, t.OwnerAddress)
		}
		targets = append(targets, t)
	}
	// However few match or can be served, none of a glob's may become the default provider.
	f.Aliased = many
	code, err := a.writeHCL(s, targets, f)
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		refusals = append(refusals, joined.Unwrap()...)
	} else if err != nil {
		return err
	}

	kind, status := "skipped", exit(exitAttention)
	if code == nil {
		kind, status = "error", exit(exitError)
	}
	for _, refusal := range refusals {
		a.complain(kind, refusal)
	}
	if _, err := a.Out.Write(code); err != nil || len(refusals) == 0 {
		return err
	}
	return status
}

func (a *app) writeHCL(s *stack.Stack, targets []snippet.Target, f hclFlags) ([]byte, error) {
	code, _ := s.Code()
	module, required := code.Root, code.Versions()
	f.AWS5, f.Helm2 = required.Below("aws", 6), f.helmVersion == "2" || f.helmVersion == "" && required.Below("helm", 3)
	switch {
	case module.Required[string(snippet.Kubectl)].Type != "":
		f.Required = snippet.HasKubectl
	case module.Required != nil:
		f.Required = snippet.LacksKubectl
	}

	write := snippet.Blocks
	switch {
	case f.tfvars:
		write = snippet.Values
	case f.outputs:
		write = snippet.Outputs
	case f.Required == snippet.LacksKubectl && slices.Contains(f.Providers, snippet.Kubectl):
		a.complain("warning", problem.New("the required_providers block here lacks kubectl, and a module cannot have a second").
			Try("add the entry that the first comment gives"))
	}
	return write(targets, f.Options)
}
