package wiring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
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
	// Foreign is set if the cluster is known through another stack's outputs.
	Foreign *tfeval.Foreign
	// UsesEntra is set for an AKS cluster that signs users in with Entra ID.
	UsesEntra bool

	// awsProfile is the one that the cluster is reached with.
	awsProfile string
	// hasUnknownPlace is set when the code gives its region or account by something that is not known.
	hasUnknownPlace bool
	// isFromVariable is set when a variable goes into its name or its place.
	isFromVariable bool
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
const EKSTokenType = tfeval.EKSTokenType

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
	if found.Resource == nil && len(v.Foreign) == 1 {
		return foreignCluster(v.Foreign[0])
	}
	return found
}

func clusterAtPlace(place tfeval.Place) Cluster {
	return Cluster{
		Facts:           same.Facts{Identity: place.Identity},
		awsProfile:      place.AWSProfile,
		hasUnknownPlace: place.IsVague,
		isFromVariable:  place.IsFromVariable,
	}
}

func foreignCluster(f *tfeval.Foreign) Cluster {
	c := clusterAtPlace(f.Place)
	c.Foreign = f
	c.Servers = slices.Clip(f.Servers)
	c.CA = f.CA
	return c
}

// ClusterOf describes the cluster that a resource makes or reads: by the state if
// that has it, and else by the code.
func (w *Wiring) ClusterOf(resource *tfeval.Resource) Cluster {
	resource = resource.Named()
	for _, c := range w.inState {
		if c.StateAddress == resource.Address && !resource.State().IsNull() {
			c.Resource = resource
			return c
		}
	}

	c := clusterAtPlace(resource.Place())
	// A data source that is given the name of another stack's cluster reads that cluster, unless it looks elsewhere.
	if f := resource.NamedForeign(); f != nil && (c.Name == "" || c.IsNamesakeOf(foreignCluster(f))) {
		own := c
		c = foreignCluster(f)
		c.Region = cmp.Or(c.Region, own.Region)
		c.Account = cmp.Or(c.Account, own.Account)
	}
	c.Resource = resource
	c.UsesEntra = resource.UsesEntra()
	return c
}
