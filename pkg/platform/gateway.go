package platform

import (
	"cmp"
	"fmt"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// This file has Connect Gateway, which leads to a GKE cluster by its membership of a fleet.

// These types are no clusters, and may tell the rest of a gateway's address.
const (
	membershipType = "google_gke_hub_membership"
	projectType    = "google_project"
)

var (
	// membershipName has three groups: the project's ID or number, the location and the name.
	membershipName = pattern(`(?://gkehub\.googleapis\.com/)?projects/([a-z0-9][a-z0-9.:-]*)` +
		`/locations/(global|` + gcpLocationExpr + `)/memberships/([a-z0-9][a-z0-9-]{0,62})`)
	projectNumber = pattern(`\d{1,20}`)
	gatewayHost   = pattern(`(?:[a-z0-9-]+-)?connectgateway\.googleapis\.com`)
)

// IsGateway reports whether a server is Connect Gateway, and so no address of the cluster's own.
func IsGateway(server string) bool { return gatewayHost().MatchString(hostname(server)) }

func isGatewayPart(resourceType string) bool {
	return resourceType == membershipType || resourceType == projectType
}

// joinGateways gives its gateway to each GKE cluster for which a state tells enough.
func joinGateways(drafts []*draft, resources []tfstate.Resource) {
	numberOfProject := map[string]string{}
	membershipOfCluster := map[string]string{}
	for _, r := range resources {
		a := r.Attributes
		switch r.Type {
		case projectType:
			numberOfProject[a.Get("project_id").Text()] = a.Get("number").Text()
		case membershipType:
			member, isGKE := parseGKEID(a.Get("endpoint.0.gke_cluster.0.resource_link").Text())
			if isGKE {
				membershipOfCluster[member.ID()] = readMembership(a)
			}
		}
	}
	for _, d := range drafts {
		d.Access.Membership = cmp.Or(d.Access.Membership, membershipOfCluster[d.ID()])
		d.setGateway(numberOfProject)
	}
}

func readMembership(a tfstate.Value) string {
	// Older providers have no location, and made only global memberships.
	location := cmp.Or(a.Get("location").Text(), "global")
	return fmt.Sprintf("projects/%s/locations/%s/memberships/%s", a.Get("project").Text(), location, a.Get("membership_id").Text())
}

// setGateway works out the gateway's URL, if the membership is sound and its project's number is known.
func (d *draft) setGateway(numberOfProject map[string]string) {
	if IsGateway(d.Endpoints.Default) {
		d.Endpoints.Gateway = d.Endpoints.Default
		return
	}
	m := membershipName().FindStringSubmatch(d.Access.Membership)
	if m == nil {
		return
	}
	project, location, name := m[1], m[2], m[3]
	number := cmp.Or(numberOfProject[project], project)
	if !projectNumber().MatchString(number) {
		return
	}
	host := "connectgateway.googleapis.com"
	if location != "global" {
		host = location + "-" + host
	}
	d.Endpoints.Gateway = fmt.Sprintf("https://%s/v1/projects/%s/locations/%s/gkeMemberships/%s", host, number, location, name)
}

// gatewayServer returns a cluster's gateway, or says which part of its address is not known.
func gatewayServer(s cluster.Sighting) (string, error) {
	const otherwise = "or use its default endpoint with --endpoint auto"
	m := membershipName().FindStringSubmatch(s.Access.Membership)
	switch {
	case s.Endpoints.Gateway != "":
		return s.Endpoints.Gateway, nil
	case s.Access.Membership == "":
		return "", problem.New("Connect Gateway needs its membership of a fleet, and none is known").
			Try("give it a fleet block or a "+membershipType+", then apply; pass --refresh if it joined a fleet elsewhere;", otherwise)
	case m == nil:
		return "", problem.New("%.120q is not a membership of a fleet", s.Access.Membership).Try("pass --refresh to ask the cloud,", otherwise)
	case s.Rank == cluster.Cloud:
		return "", problem.New("Connect Gateway needs the number of the project %s, which Google has not told", m[1]).
			Try("ask for the permission resourcemanager.projects.get on that project,", otherwise)
	default:
		return "", problem.New("Connect Gateway needs the number of the project %s, which is not in the state", m[1]).
			Try("pass --refresh; add a "+projectType+" data source for that project, then apply;", otherwise)
	}
}
