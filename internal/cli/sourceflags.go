package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// addSourceFlags adds the flags that a standing source in the settings has as keys.
func addSourceFlags(cmd *cobra.Command, s *settings.Source) {
	flags := cmd.Flags()
	flags.BoolVarP(&s.Recursive, "recursive", "r", false, "read every root and Terragrunt unit below each PATH")
	backendFlags(cmd, &s.Workspace, &s.BackendConfig)
	flags.BoolVar(&s.AllWorkspaces, "all-workspaces", false, "read every workspace")
	flags.StringSliceVar(&s.Clouds, "cloud", nil, "sync every cluster in these `CLOUDS`: aws, azure, gcp")
	completeFlag(cmd, "cloud", completeList([]string{"aws", "azure", "gcp"}))
	flags.BoolVar(&s.Refresh, "refresh", false, "ask the cloud about each cluster found in Terraform")
	flags.StringArrayVar(&s.Profiles, "aws-profile", nil, "read, look and log in with this AWS `PROFILE` or glob (repeatable)")
	flags.StringSliceVar(&s.Regions, "aws-region", nil, "look in this `REGION`, or all (repeatable; default: the profile's)")
	flags.StringArrayVar(&s.Subscriptions, "azure-subscription", nil, "look in this `SUBSCRIPTION` (repeatable; default: all)")
	flags.StringSliceVar(&s.Projects, "gcp-project", nil, "look in this `PROJECT`, or all (repeatable; default: gcloud's)")
	flags.StringArrayVar(&s.Include, "include", nil, "sync only clusters whose name, address or existing context matches `GLOB` (repeatable)")
	flags.StringArrayVar(&s.Exclude, "exclude", nil, "leave out clusters that match `GLOB` (repeatable)")
	flags.StringArrayVar(&s.Tags, "tag", nil, "sync only clusters with this tag or label, as `KEY=VALUE` (repeatable)")
	flags.StringVar(&s.Name, "name", "", "name new contexts by this Go `TEMPLATE`: "+naming.FieldList)
}

func backendFlags(cmd *cobra.Command, workspace *string, config *[]string) {
	cmd.Flags().StringVar(workspace, "workspace", "", "use this `WORKSPACE`, and not the selected one")
	cmd.Flags().StringArrayVar(config, "backend-config", nil, "a `FILE` of backend settings, or KEY=VALUE, as for terraform init (repeatable)")
}

func platformOf(cloud string) cluster.Platform {
	return map[string]cluster.Platform{"aws": cluster.EKS, "azure": cluster.AKS, "gcp": cluster.GKE}[cloud]
}

// checkSource also expands the globs among its profiles.
func checkSource(s *settings.Source) (err error) {
	if i := slices.IndexFunc(s.Clouds, func(name string) bool { return platformOf(name) == "" }); i >= 0 {
		return fmt.Errorf("%q is not a cloud: use aws, azure or gcp", s.Clouds[i])
	}
	if s.Workspace != "" && s.AllWorkspaces {
		return problem.New("--workspace and --all-workspaces exclude each other")
	}
	for _, scope := range []struct {
		flag, cloud string
		values      []string
	}{{"aws-region", "aws", s.Regions}, {"azure-subscription", "azure", s.Subscriptions}, {"gcp-project", "gcp", s.Projects}} {
		if len(scope.values) > 0 && !s.Refresh && !slices.Contains(s.Clouds, scope.cloud) {
			return problem.New("--%s says where to look in a cloud", scope.flag).Try("add --cloud " + scope.cloud)
		}
		if slices.Contains(scope.values, "") {
			return fmt.Errorf("--%s is empty", scope.flag)
		}
	}
	for _, tag := range s.Tags {
		if err := filter.CheckTag(tag); err != nil {
			return fmt.Errorf("--tag %w", err)
		}
	}
	if err := naming.Check(s.Name); err != nil {
		return problem.New("--name: %w", err)
	}
	if slices.ContainsFunc(s.Profiles, glob.IsPattern) {
		if s.Profiles, err = aws.ReadProfiles().Expand(s.Profiles); err != nil {
			return err
		}
	}
	for _, profile := range s.Profiles {
		if err := (platform.Options{AWSProfile: profile}).Check(); err != nil {
			return err
		}
	}
	return nil
}
