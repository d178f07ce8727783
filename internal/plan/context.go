package plan

import (
	"cmp"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// context is one of our contexts, as this sync is changing it.
type context struct {
	name string
	// mark is changed as the sync goes. storedMark stays as the kubeconfig had it.
	mark, storedMark mark.Mark
	// storedCluster is the name of the cluster entry that it referred to.
	storedCluster string
	// isNew is set for a context that this sync adds, and does not adopt.
	isNew bool
	// inheritedEnv has the login's variables for a context that has no user entry of its own yet.
	inheritedEnv []api.ExecEnvVar

	// sightings are this run's, the best first.
	sightings cluster.Cluster
	// refused has the sightings that disagree with the context, and have no claim on it.
	refused cluster.Cluster
	// outcome is what the accepted sighting did. It is empty if none was accepted.
	outcome Change
	// hint is as in [Change].
	hint error
}

// isSynced reports whether one of this run's sightings has been accepted.
func (c *context) isSynced() bool { return c.outcome.Action != "" }

// isConfirmedByCloud reports whether the cloud's API has described the cluster in this run.
func (c *context) isConfirmedByCloud() bool { return c.sightings[0].Rank == cluster.Cloud }

// terraformSighting returns the best sighting from Terraform, or else the cloud's.
func (c *context) terraformSighting() cluster.Sighting {
	for _, s := range c.sightings {
		if s.Rank != cluster.Cloud {
			return s
		}
	}
	return c.sightings[0]
}

// sightingFrom returns the best sighting that a source has made.
func (c *context) sightingFrom(key string) (cluster.Sighting, bool) {
	for _, s := range c.sightings {
		if s.Source.Key == key {
			return s, true
		}
	}
	return cluster.Sighting{}, false
}

// recordSighting takes a sighting's identity and fingerprints into the mark.
func (c *context) recordSighting(s cluster.Sighting) {
	identity := c.fullestIdentity(s)
	// A part of a cloud address adds nothing to a whole one.
	if identity.ID() != "" || c.mark.Identity().ID() == "" {
		identity.Name = cmp.Or(identity.Name, c.mark.Name)
		identity.Region = cmp.Or(identity.Region, c.mark.Region)
		c.mark.SetIdentity(identity)
	}
	c.mark.Label = ""
	if c.mark.Name == "" {
		c.mark.Label = s.Label
	}

	former := c.mark.Fingerprints
	c.mark.Fingerprints = s.Fingerprints()
	if s.Rank == cluster.Cloud || !overlap(former, c.mark.Fingerprints) {
		c.supersede(former)
	}
}

// fullestIdentity returns a sighting's identity or, if that is no whole cloud
// address, that of another sighting which has one.
func (c *context) fullestIdentity(s cluster.Sighting) cluster.Identity {
	if s.ID() != "" {
		return s.Identity
	}
	for _, other := range c.sightings {
		if other.ID() != "" {
			return other.Identity
		}
	}
	return s.Identity
}

// maxSuperseded bounds the earlier fingerprints that a mark remembers.
const maxSuperseded = 6

// supersede remembers fingerprints that the cluster no longer has, the latest first.
func (c *context) supersede(fingerprints []cluster.Fingerprint) {
	added := slices.DeleteFunc(slices.Clone(fingerprints), func(fp cluster.Fingerprint) bool {
		return slices.Contains(c.mark.Superseded, fp)
	})
	// An empty list stays nil, as it is in a mark that has been read.
	var superseded []cluster.Fingerprint
	for _, fp := range slices.Concat(added, c.mark.Superseded) {
		if len(superseded) < maxSuperseded && !slices.Contains(c.mark.Fingerprints, fp) {
			superseded = append(superseded, fp)
		}
	}
	c.mark.Superseded = superseded
}

func overlap(a, b []cluster.Fingerprint) bool {
	return slices.ContainsFunc(a, func(fp cluster.Fingerprint) bool { return slices.Contains(b, fp) })
}
