package platform

import (
	"cmp"
	"fmt"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Description is a cluster in the words of its cloud's API.
type Description struct {
	cluster.Identity

	// Endpoints may lack their scheme. CA is PEM or its base64.
	Endpoints cluster.Endpoints
	CA        string
	// Kubeconfig and AdminKubeconfig are how AKS gives those, and credentials.
	Kubeconfig, AdminKubeconfig []byte

	Access cluster.Access
	Tags   map[string]string
}

// Sight checks a description as [Scan] checks a resource. The sighting's origin
// is for the caller to fill in.
func Sight(from Description) (cluster.Sighting, error) {
	var d draft
	d.Identity = from.Identity
	d.Access = from.Access
	d.Tags = from.Tags
	e := from.Endpoints
	d.Endpoints = cluster.Endpoints{Default: d.server(e.Default), Public: d.server(e.Public), Private: d.server(e.Private), DNS: d.server(e.DNS)}
	d.setCA(from.CA)
	if from.AdminKubeconfig != nil {
		d.readKubeconfig(from.AdminKubeconfig, true)
	}
	if from.Kubeconfig != nil {
		d.readKubeconfig(from.Kubeconfig, false)
	}
	if d.Platform == cluster.GKE {
		d.sortGKEEndpoint()
		d.setGateway(nil)
	}
	if _, ok := parseID(from.ID()); !ok {
		d.fail(fmt.Errorf("%.120q is not the address of a cluster", cmp.Or(from.ID(), from.Name)))
	}
	return d.Sighting, d.check()
}
