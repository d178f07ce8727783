package check

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/planfile"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// This file finds what an apply does to the clusters themselves.

const allowReplacing = "if that is meant, pass --allow replaces-cluster"

func (c *checker) checkClusters() {
	if c.plan == nil {
		c.checkClustersInCode()
		return
	}
	byAddress := map[string]wiring.Cluster{}
	for _, made := range wiring.ClustersMadeIn(c.plan.Refreshed) {
		byAddress[made.StateAddress] = made
	}
	type typeAndName struct{ resourceType, name string }
	isCreated := map[typeAndName]bool{}
	for _, change := range c.plan.Changes {
		if change.Action == planfile.Create && change.PlannedName != "" {
			isCreated[typeAndName{change.Type, change.PlannedName}] = true
		}
	}

	for _, change := range c.plan.Changes {
		made, isCluster := byAddress[change.Address]
		isDestroyed := change.Action == planfile.Replace || change.Action == planfile.Delete
		if !isCluster || !isDestroyed || change.IsDeposed {
			continue
		}
		name := cmp.Or(made.Name, change.Address)
		switch {
		case change.Action == planfile.Replace:
			c.stop(ReplacesCluster, c.placeOf(change.Address), problem.New("the plan replaces the cluster %s (%s), and all that runs in it is lost", name, change.Address).
				Try("terraform show says which argument forces it", allowReplacing))
		case isCreated[typeAndName{change.Type, made.Name}]:
			c.stop(ReplacesCluster, hcl.Range{}, problem.New("the plan destroys the cluster %s (%s), and makes it anew at another address", name, change.Address).
				Try("if it has only been renamed in the code, add a moved block", allowReplacing))
		default:
			c.checkObjectsGoToo(made, name)
		}
	}
}

// checkObjectsGoToo stops a plan that destroys a cluster, and keeps objects of it in the state.
func (c *checker) checkObjectsGoToo(made wiring.Cluster, name string) {
	for _, u := range c.uses {
		// A provider that was wired to the cluster reaches nothing once the code has lost that.
		isItsOwn := u.Cluster.Is(made) || u.Cluster.StateAddress == made.StateAddress
		if !isItsOwn && u.isSettled() {
			continue
		}
		staying := slices.IndexFunc(u.objects, func(o object) bool {
			return o.fate != vanished && c.changes[o.address].Action != planfile.Delete
		})
		if staying >= 0 {
			c.stop(ReplacesCluster, u.At, problem.New("the plan destroys the cluster %s (%s), while %s stays in the state", name, made.StateAddress, u.objects[staying].address).
				Try("destroy its objects first, or forget them with a removed block", allowReplacing))
			return
		}
	}
}

// checkClustersInCode stops a directory whose code gives one of its state's clusters another name or place.
func (c *checker) checkClustersInCode() {
	for _, resource := range c.ClusterResources {
		now := c.ClusterOf(resource)
		former, isOther := c.history.OtherCluster(now)
		if isOther && resource.IsManaged() {
			c.stop(ReplacesCluster, wiring.PlaceInRoot(resource), problem.New("%s is %s in the state, and the code would replace it with %s",
				resource.Address, describeFormer(former), cmp.Or(now.ID(), now.Name)).Try("check that the variables are those of this state", allowReplacing))
		}
	}
}

func (c *checker) placeOf(address string) hcl.Range {
	for _, resource := range c.ClusterResources {
		if resource.Address == address {
			return wiring.PlaceInRoot(resource)
		}
	}
	return hcl.Range{}
}
