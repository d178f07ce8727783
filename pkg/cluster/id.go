// Package cluster says when two observations are of the same Kubernetes
// cluster. It does no I/O.
//
// A cluster's ID is its cloud address and outlives a rebuild. Its fingerprint
// is its server and CA, and does not. A name, a CA or an address alone
// identifies nothing.
package cluster

import (
	"fmt"
	"strings"
)

// Platform is the service that runs a cluster: one of the constants, a
// provider's name such as "kind", or "" when that is not known.
type Platform string

// The platforms whose clusters have a cloud address.
const (
	EKS Platform = "eks"
	AKS Platform = "aks"
	GKE Platform = "gke"
)

// Identity is what is known of a cluster's place in its cloud. Outputs often
// give only a part.
type Identity struct {
	Platform Platform
	// Partition is the AWS partition, such as "aws-cn".
	Partition string
	// Account is the AWS account, Azure subscription or Google project.
	Account string
	// Group is the Azure resource group.
	Group string
	// Region is the region, location or zone.
	Region string
	Name   string
}

// ID returns the cloud address in a form that can be compared, or "" when the
// platform has none or a part of it is missing.
func (i Identity) ID() string {
	switch {
	case i.Account == "" || i.Name == "":
		return ""
	case i.Platform == EKS && i.Partition != "" && i.Region != "":
		return fmt.Sprintf("arn:%s:eks:%s:%s:cluster/%s", i.Partition, i.Region, i.Account, i.Name)
	case i.Platform == AKS && i.Group != "":
		return strings.ToLower(fmt.Sprintf(
			"/subscriptions/%s/resourceGroups/%s/providers/Microsoft.ContainerService/managedClusters/%s", i.Account, i.Group, i.Name))
	case i.Platform == GKE && i.Region != "":
		return fmt.Sprintf("projects/%s/locations/%s/clusters/%s", i.Account, i.Region, i.Name)
	default:
		return ""
	}
}
