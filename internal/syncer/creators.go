package syncer

import (
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// creatorLogins returns, by resource address, the profile and the role of the
// aws provider behind each of a stack's EKS clusters.
func creatorLogins(s *stack.Stack, sightings []cluster.Sighting) map[string]mark.Login {
	eks := map[string]cluster.Sighting{}
	for _, sighted := range sightings {
		if sighted.Platform == cluster.EKS && sighted.Rank > cluster.Output {
			eks[sighted.Address] = sighted
		}
	}
	// Most stacks have no EKS cluster, and their code need not be parsed.
	if len(eks) == 0 {
		return nil
	}
	root, err := s.EvaluateAsApplied()
	if err != nil {
		return nil
	}
	logins := map[string]mark.Login{}
	for _, resource := range root.Clusters() {
		if sighted, isInState := eks[resource.Address]; isInState {
			logins[resource.Address] = creatorLogin(resource, sighted, s.IAMRole())
		}
	}
	return logins
}

// creatorLogin returns an empty login unless the code is sure to tell it. The
// apply may have had variables that are not here, so an answer is dropped if the
// name or the account does not fit the cluster.
func creatorLogin(resource *tfeval.Resource, sighted cluster.Sighting, unitRole tfeval.Value) mark.Login {
	name := resource.Config.Get("name").Text()
	if name != "" && name != sighted.Name {
		return mark.Login{}
	}
	profile, role := resource.Provider().AWSLogin()
	// A provider with no login of its own has that of Terragrunt's iam_role.
	if profile.IsEmpty() && role.IsEmpty() {
		role = unitRole
	}
	if !profile.IsKnown() || !role.IsKnown() || profile.Sensitive || role.Sensitive {
		return mark.Login{}
	}
	options := platform.Options{AWSProfile: profile.Text(), AWSRoleARN: role.Text()}
	isOtherAccount := options.AWSRoleARN != "" && !strings.Contains(options.AWSRoleARN, "::"+sighted.Account+":")
	if isOtherAccount || options.Check() != nil {
		return mark.Login{}
	}
	return mark.Login{AWSProfile: options.AWSProfile, AWSRoleARN: options.AWSRoleARN}
}
