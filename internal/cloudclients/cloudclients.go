// Package cloudclients makes the clouds' clients with which to ask about the clusters of a kubeconfig.
package cloudclients

import (
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Clients has a client for each cloud. None logs in until it is asked something.
type Clients struct {
	ByPlatform map[cluster.Platform]cloud.Client
	// EKS is the one in ByPlatform, for the questions that only AWS can answer.
	EKS *aws.Client
}

// For makes the clients. AWS is asked with the profile and role that the cluster's
// contexts log in with, or else with the profile that names its account.
func For(set *contexts.Set, pool *cloud.Pool) Clients {
	profiles := sync.OnceValue(aws.ReadProfiles)
	profileFor := func(id cluster.Identity) string {
		for _, known := range set.WithID(id.ID()) {
			if profile := known.Login().Options.AWSProfile; profile != "" {
				return profile
			}
		}
		return profiles().For(id.Account, nil)
	}
	roleFor := func(id cluster.Identity) string {
		for _, known := range set.WithID(id.ID()) {
			if role := known.Login().Options.AWSRoleARN; role != "" {
				return role
			}
		}
		return ""
	}
	eks := &aws.Client{Pool: pool, ProfileFor: profileFor, RoleFor: roleFor}
	aks := &azure.Client{
		Pool:       pool,
		Known:      func(string) []cluster.Identity { return nil },
		WantsAdmin: func(cluster.Identity) bool { return false },
	}
	return Clients{
		EKS:        eks,
		ByPlatform: map[cluster.Platform]cloud.Client{cluster.EKS: eks, cluster.AKS: aks, cluster.GKE: &google.Client{Pool: pool}},
	}
}
