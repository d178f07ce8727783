package tfeval

import (
	"strings"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Place is what the code says of where a cluster is.
type Place struct {
	cluster.Identity

	// AWSProfile is the one that the cluster is reached with.
	AWSProfile string
	// IsVague is set when the code gives its region or account by something that is not known.
	IsVague bool
	// IsFromVariable is set when a variable goes into its name, its region or its account.
	IsFromVariable bool
}

// EKSTokenType is the data source that gives a token for the EKS cluster that it names.
const EKSTokenType = "aws_eks_cluster_auth"

// Place returns that of the cluster which r makes or reads.
func (r *Resource) Place() Place {
	var p Place
	p.Platform = r.Shape().Platform
	if r.Type() == EKSTokenType {
		p.Platform = cluster.EKS
	}
	own := r.Config
	name := own.Get("name")
	p.IsFromVariable = name.IsFromVariable
	if !name.IsSecret() {
		p.Name = name.Text()
	}

	provider := r.Provider()
	var inherited Value
	if provider != nil {
		inherited = provider.Config
	}
	switch p.Platform {
	case cluster.EKS:
		profile, role := provider.AWSLogin()
		p.Region = p.firstGiven(own.Get("region"), inherited.Get("region"))
		p.AWSProfile = p.firstGiven(profile)
		const accountField = 4
		roleARN := strings.Split(p.firstGiven(role), ":")
		allowed := inherited.Get("allowed_account_ids").Items()
		if len(roleARN) > accountField {
			p.Account = roleARN[accountField]
		} else if len(allowed) == 1 {
			p.Account = p.firstGiven(allowed[0])
		}
	case cluster.AKS:
		p.Group = p.firstGiven(own.Get("resource_group_name"))
		p.Account = p.firstGiven(inherited.Get("subscription_id"))
	case cluster.GKE:
		p.Region = p.firstGiven(own.Get("location"))
		p.Account = p.firstGiven(own.Get("project"), inherited.Get("project"))
	}
	return p
}

// firstGiven returns the first value that is not empty. If that one is not known,
// or may not be shown, the place is vague.
func (p *Place) firstGiven(values ...Value) string {
	for _, v := range values {
		p.IsFromVariable = p.IsFromVariable || v.IsFromVariable
		if !v.IsKnown() || v.IsSecret() {
			p.IsVague = true
			return ""
		}
		if !v.IsEmpty() {
			return v.Text()
		}
	}
	return ""
}

// Named follows a data source that is given another resource's name to that
// resource, since the two mean one cluster.
func (r *Resource) Named() *Resource {
	// The bound ends a loop of data sources that name each other.
	const longestChain = 8
	for range longestChain {
		if r.IsManaged() {
			break
		}
		next := clusterNamedBy(r.Config.Get("name"))
		if next == nil {
			break
		}
		r = next
	}
	return r
}

// clusterNamedBy returns the resource whose unchanged name or ID a value is, or nil.
func clusterNamedBy(name Value) *Resource {
	for _, origin := range name.Origins {
		if origin.IsCluster() && origin.Via == "" && (origin.Path == "name" || origin.Path == "id") {
			return origin.Resource
		}
	}
	return nil
}
