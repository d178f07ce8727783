package syncer

import (
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// platformOfCloud returns "" for a name that is no cloud's.
func platformOfCloud(name string) cluster.Platform {
	return map[string]cluster.Platform{"aws": cluster.EKS, "azure": cluster.AKS, "gcp": cluster.GKE}[name]
}

// CheckSource refuses a source, from flags or from the settings, that makes no
// sense. It also expands the globs among its AWS profiles.
func CheckSource(s *settings.Source) error {
	for _, name := range s.Clouds {
		if platformOfCloud(name) == "" {
			return fmt.Errorf("%q is not a cloud: use aws, azure or gcp", name)
		}
	}
	if s.Workspace != "" && s.AllWorkspaces {
		return problem.New("--workspace and --all-workspaces exclude each other")
	}
	if s.Env != "" && s.AllEnvs {
		return problem.New("--env and --all-envs exclude each other")
	}
	if err := checkScopes(s); err != nil {
		return err
	}
	for _, tag := range s.Tags {
		if err := filter.CheckTag(tag); err != nil {
			return fmt.Errorf("--tag %w", err)
		}
	}
	if err := naming.Check(s.Name); err != nil {
		return problem.New("--name: %w", err)
	}
	return expandProfiles(s)
}

// checkScopes refuses a place to look in a cloud that is not asked.
func checkScopes(s *settings.Source) error {
	scopes := []struct {
		flag, cloud string
		values      []string
	}{
		{flag: "aws-region", cloud: "aws", values: s.Regions},
		{flag: "azure-subscription", cloud: "azure", values: s.Subscriptions},
		{flag: "gcp-project", cloud: "gcp", values: s.Projects},
	}
	for _, scope := range scopes {
		isAsked := s.Refresh || slices.Contains(s.Clouds, scope.cloud)
		if len(scope.values) > 0 && !isAsked {
			return problem.New("--%s says where to look in a cloud", scope.flag).Try("add --cloud " + scope.cloud)
		}
		if slices.Contains(scope.values, "") {
			return fmt.Errorf("--%s is empty", scope.flag)
		}
	}
	return nil
}

func expandProfiles(s *settings.Source) error {
	if slices.ContainsFunc(s.Profiles, glob.IsPattern) {
		expanded, err := aws.ReadProfiles().Expand(s.Profiles)
		if err != nil {
			return err
		}
		s.Profiles = expanded
	}
	for _, profile := range s.Profiles {
		if err := (platform.Options{AWSProfile: profile}).Check(); err != nil {
			return err
		}
	}
	return nil
}
