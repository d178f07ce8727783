package cli

import (
	"context"
	"encoding/json"

	"github.com/spf13/cobra"
	"sigs.k8s.io/yaml"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/upkeep"
)

func (a *app) exportCommand() *cobra.Command {
	var showSecrets bool
	var format string
	cmd := &cobra.Command{
		Use:   "export NAME|GLOB|DIR...",
		Short: "Print a kubeconfig with only some contexts, for CI or a colleague",
		Long: `Print a kubeconfig with some contexts and nothing else, for CI or a colleague.
Certificate, key and token files are inlined, and this machine's paths are left out.

If it holds a secret there is a warning, and it goes to a terminal only with --show-secrets.`,
		Example: examples(
			"For a CI job", "export prod > prod.kubeconfig",
			"Every staging cluster", "export 'staging-*' > staging.kubeconfig",
			"The cluster of this Terraform directory, as JSON", "export . -o json",
		),
		Args:              arguments(1, -1, "at least one context"),
		ValidArgsFunction: a.completeContexts(a.userStore, false),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.export(cmd.Context(), args, format, showSecrets)
		},
	}
	cmd.Flags().BoolVar(&showSecrets, "show-secrets", false, "print keys, tokens and passwords even to a terminal")
	envFlag(cmd, &a.env)
	outputFlag(cmd, &format, "yaml")
	return cmd
}

func (a *app) export(ctx context.Context, words []string, format string, showSecrets bool) error {
	store := a.userStore()
	chosen, err := a.selectContexts(ctx, store, words)
	if err != nil {
		return err
	}
	exported, err := upkeep.Export(store, chosen.names)
	if err != nil {
		return err
	}
	if len(exported.WithSecrets) > 0 {
		secret := problem.New("the export holds the key, token or password of %s", problem.All(exported.WithSecrets))
		if isTerminal(a.Out) && !showSecrets {
			return secret.Try("send it to a file or a pipe, or add --show-secrets")
		}
		a.complain("warning", secret.Try("whoever can read it can log in as you"))
	}
	a.warnOfAll(exported.Warnings)

	if format != formatJSON {
		_, err = a.Out.Write(exported.YAML)
		return err
	}
	asJSON, err := yaml.YAMLToJSON(exported.YAML)
	if err != nil {
		return err
	}
	return printJSON(a.Out, json.RawMessage(asJSON))
}
