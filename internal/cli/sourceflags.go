package cli

import (
	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
)

// addSourceFlags adds the flags that a standing source in the settings has as keys.
func addSourceFlags(cmd *cobra.Command, s *settings.Source) {
	flags := cmd.Flags()
	flags.BoolVarP(&s.Recursive, "recursive", "r", false, "read every root module and Terragrunt unit below each PATH, or every state below a URL")
	envFlag(cmd, &s.Env)
	allEnvsFlag(cmd, &s.AllEnvs)
	backendFlags(cmd, &s.Workspace, &s.BackendConfig)
	flags.BoolVar(&s.AllWorkspaces, "all-workspaces", false, "read every workspace")
	flags.StringSliceVar(&s.Clouds, "cloud", nil, "sync every cluster in these `CLOUDS`: aws, azure, gcp")
	completeFlag(cmd, "cloud", completeList([]string{"aws", "azure", "gcp"}))
	flags.BoolVar(&s.Refresh, "refresh", false, "ask the cloud about each cluster found in Terraform")
	flags.StringArrayVar(&s.Profiles, "aws-profile", nil, "read state, find clusters and log in with this AWS `PROFILE` or glob (repeatable)")
	flags.StringSliceVar(&s.Regions, "aws-region", nil, "look in this AWS `REGION`, or all (repeatable; default: the profile's)")
	flags.StringArrayVar(&s.Subscriptions, "azure-subscription", nil, "look in this Azure `SUBSCRIPTION` (repeatable; default: all)")
	flags.StringSliceVar(&s.Projects, "gcp-project", nil, "look in this Google Cloud `PROJECT`, or all (repeatable; default: gcloud's)")
	flags.StringArrayVar(&s.Include, "include", nil, "sync only clusters whose name, address or existing context matches `GLOB` (repeatable)")
	flags.StringArrayVar(&s.Exclude, "exclude", nil, "leave out clusters that match `GLOB` (repeatable)")
	flags.StringArrayVar(&s.Tags, "tag", nil, "sync only clusters with this tag or label, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&s.Name, "name", "", "name new contexts by this Go `TEMPLATE`: "+naming.FieldList)
}

func backendFlags(cmd *cobra.Command, workspace *string, config *[]string) {
	cmd.Flags().StringVar(workspace, "workspace", "", "use this `WORKSPACE`, and not the selected one")
	cmd.Flags().StringArrayVar(config, "backend-config", nil, "a `FILE` of backend settings, or KEY=VALUE, as for terraform init (repeatable)")
}
