package cli

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// idleFlags warns of each login flag that applies to none of the synced
// contexts, so that nobody believes to have changed who logs in.
func idleFlags(r report, flags *pflag.FlagSet) (found []error) {
	synced := r.synced(nil)
	for _, flag := range []struct {
		name     string
		platform cluster.Platform
		// exec is set for a flag that changes a login command.
		exec    bool
		purpose string
	}{
		{"aws-role-arn", cluster.EKS, true, "EKS clusters"},
		{"azure-login", cluster.AKS, true, "AKS clusters that log in through Entra ID"},
		{"admin", cluster.AKS, false, "AKS clusters"},
		{"endpoint", cluster.GKE, false, "GKE clusters"},
		{"auth", "", true, "clusters that log in through their cloud"},
	} {
		applies := func(c plan.Change) bool {
			user := r.config.AuthInfos[r.config.Contexts[c.Context].AuthInfo]
			return (flag.platform == "" || flag.platform == c.Platform) && (!flag.exec || user != nil && user.Exec != nil)
		}
		if flags.Changed(flag.name) && len(synced) > 0 && !slices.ContainsFunc(synced, applies) {
			found = append(found, problem.New("--%s has no effect on %s", flag.name, problem.All(contextsOf(synced))).Try("it is for "+flag.purpose))
		}
	}
	return found
}
