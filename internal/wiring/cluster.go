package wiring

import (
	"cmp"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Cluster is what is known of a cluster, and from where: the code, the state or
// one of the user's contexts. Nothing is known of the zero Cluster.
type Cluster struct {
	same.Facts

	// Resource makes or reads the cluster in the code.
	Resource *tfeval.Resource
	// StateAddress is set if the facts come from the state.
	StateAddress string
	// Context is set if they come from the user's kubeconfig.
	Context *contexts.Context
	// UsesEntra is set for an AKS cluster that signs users in with Entra ID.
	UsesEntra bool

	// awsProfile is the one that the cluster is reached with.
	awsProfile string
	// hasUnknownPlace is set when the code gives its region or account by something that is not known.
	hasUnknownPlace bool
}

// IsMade reports whether the stack's code makes the cluster.
func (c Cluster) IsMade() bool { return c.Resource != nil && c.Resource.IsManaged() }

// IsRecorded reports whether the state or a context has the cluster.
func (c Cluster) IsRecorded() bool { return c.StateAddress != "" || c.Context != nil }

// IsKeptCurrent reports whether an apply or a sync keeps the cluster's server and CA up to date.
func (c Cluster) IsKeptCurrent() bool {
	return c.StateAddress != "" || c.Context != nil && isKeptCurrent(c.Context)
}

// String names the cluster in a sentence.
func (c Cluster) String() string {
	switch {
	case c.Resource != nil:
		return c.Resource.Address
	case c.Context != nil:
		return "the cluster of the context " + c.Context.Name
	case c.Name != "":
		return "the cluster " + c.Name
	default:
		return cmp.Or(c.StateAddress, "another cluster")
	}
}

// Same adds what only the code shows to the answer of [same.Cluster].
func (c Cluster) Same(other Cluster) same.Answer {
	if c.Resource != nil && c.Resource == other.Resource {
		return same.Yes
	}
	if c.Context != nil && c.Context == other.Context {
		return same.Yes
	}
	answer := same.Cluster(c.Facts, other.Facts)
	if !c.IsMade() || !other.IsMade() || same.ID(c.ID(), other.ID()) != same.CannotTell {
		return answer
	}
	// Two resources of one type make two clusters, even before they have addresses.
	if c.Resource.Type() == other.Resource.Type() {
		return same.No
	}
	// One resource may register another's cluster under a server and a CA of its own, as Rancher does.
	if answer == same.No && (!c.InCloud() || !other.InCloud()) {
		return same.CannotTell
	}
	return answer
}

// Is reports whether two are sure to be the same cluster.
func (c Cluster) Is(other Cluster) bool { return c.Same(other) == same.Yes }

// Differs reports whether two are sure to be different clusters.
func (c Cluster) Differs(other Cluster) bool { return c.Same(other) == same.No }

// IsNamesakeOf reports whether another cluster has this one's name, and nothing
// that is known of the two disagrees.
func (c Cluster) IsNamesakeOf(other Cluster) bool {
	// If the account is not known, two profiles may well stand for two accounts.
	hasOtherProfile := c.awsProfile != "" && other.awsProfile != "" && !strings.EqualFold(c.awsProfile, other.awsProfile)
	if c.Account == "" && hasOtherProfile {
		return false
	}
	return same.Namesakes(c.Identity, other.Identity)
}

// EKSTokenType is the data source that gives a token for the EKS cluster that it names.
const EKSTokenType = "aws_eks_cluster_auth"

// ClusterBehind returns the cluster that a value comes from, if there is exactly one.
func (w *Wiring) ClusterBehind(v tfeval.Value) Cluster {
	var found Cluster
	for _, origin := range v.Origins {
		if !origin.IsCluster() && origin.Type() != EKSTokenType {
			continue
		}
		c := w.ClusterOf(origin.Resource)
		if found.Resource != nil && found.Resource != c.Resource {
			return Cluster{}
		}
		found = c
	}
	return found
}

// ClusterOf describes the cluster that a resource makes or reads: by the state if
// that has it, and else by the code.
func (w *Wiring) ClusterOf(resource *tfeval.Resource) Cluster {
	resource = namedResource(resource)
	for _, c := range w.inState {
		if c.StateAddress == resource.Address && !resource.State().IsNull() {
			c.Resource = resource
			return c
		}
	}

	c := Cluster{Resource: resource, UsesEntra: resource.UsesEntra()}
	c.Platform = resource.Shape().Platform
	if resource.Type() == EKSTokenType {
		c.Platform = cluster.EKS
	}
	if name := resource.Config.Get("name"); !IsSecret(name) {
		c.Name = name.Text()
	}
	c.readPlace()
	return c
}

// namedResource follows a data source that is given another resource's name to
// that resource, since the two mean one cluster.
func namedResource(resource *tfeval.Resource) *tfeval.Resource {
	// The bound ends a loop of data sources that name each other.
	const longestChain = 8
	for range longestChain {
		if resource.IsManaged() {
			break
		}
		next := clusterNamedBy(resource.Config.Get("name"))
		if next == nil {
			break
		}
		resource = next
	}
	return resource
}

// clusterNamedBy returns the resource whose unchanged name or ID a value is, or nil.
func clusterNamedBy(name tfeval.Value) *tfeval.Resource {
	for _, origin := range name.Origins {
		if origin.IsCluster() && origin.Via == "" && (origin.Path == "name" || origin.Path == "id") {
			return origin.Resource
		}
	}
	return nil
}

// readPlace fills in what the code says of the cluster's account and region.
func (c *Cluster) readPlace() {
	own := c.Resource.Config
	provider := c.Resource.Provider()
	var inherited tfeval.Value
	if provider != nil {
		inherited = provider.Config
	}
	switch c.Platform {
	case cluster.EKS:
		profile, role := provider.AWSLogin()
		c.Region = c.firstGiven(own.Get("region"), inherited.Get("region"))
		c.awsProfile = c.firstGiven(profile)
		const accountField = 4
		roleARN := strings.Split(c.firstGiven(role), ":")
		allowed := inherited.Get("allowed_account_ids").Items()
		if len(roleARN) > accountField {
			c.Account = roleARN[accountField]
		} else if len(allowed) == 1 {
			c.Account = c.firstGiven(allowed[0])
		}
	case cluster.AKS:
		c.Group = c.firstGiven(own.Get("resource_group_name"))
		c.Account = c.firstGiven(inherited.Get("subscription_id"))
	case cluster.GKE:
		c.Region = c.firstGiven(own.Get("location"))
		c.Account = c.firstGiven(own.Get("project"), inherited.Get("project"))
	}
}

// firstGiven returns the first value that is not empty. If that one is not known,
// or may not be shown, the cluster's place is marked as unknown.
func (c *Cluster) firstGiven(values ...tfeval.Value) string {
	for _, v := range values {
		if !v.IsKnown() || IsSecret(v) {
			c.hasUnknownPlace = true
			return ""
		}
		if !v.IsEmpty() {
			return v.Text()
		}
	}
	return ""
}
