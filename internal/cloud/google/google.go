// Package google lists GKE clusters and gets their tokens.
package google

import (
	"cmp"
	"context"
	"os"
	"slices"
	"sync"

	projects "google.golang.org/api/cloudresourcemanager/v3"
	"google.golang.org/api/container/v1"
	"google.golang.org/api/option"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// AllProjects stands for every project that the user can see.
const AllProjects = "all"

// Client is a [cloud.Client] for GKE.
type Client struct {
	Pool *cloud.Pool
	// Projects defaults to gcloud's.
	Projects []string
	// Known, if it is set, returns the clusters that a project, by its key, has told of before.
	Known func(key string) []cluster.Identity

	once sync.Once
	gke  *container.Service
	crm  *projects.Service
	err  error

	fleetProjects cloud.Memo[string, *projects.Project]
}

const (
	whole = "Google Cloud"
	// A project's key is keyPrefix and its ID.
	keyPrefix = "gcp://"
)

// connect logs in once, so that an expired login is one error.
func (c *Client) connect(ctx context.Context) error {
	c.once.Do(func() {
		var user login
		user, c.err = cloud.Call(ctx, c.Pool, func() (login, error) { return userLogin(ctx) })
		if c.err != nil {
			return
		}
		client := bearing(user.token.Value)
		client.Transport = withQuotaProject(quotaProject(user.credentials), client.Transport)
		options := func(api string) []option.ClientOption {
			all := []option.ClientOption{option.WithHTTPClient(client)}
			if endpoint := property("api_endpoint_overrides", api); endpoint != "" {
				all = append(all, option.WithEndpoint(endpoint))
			}
			return all
		}
		c.gke, c.err = container.NewService(ctx, options("container")...)
		if c.err == nil {
			c.crm, c.err = projects.NewService(ctx, options("cloudresourcemanager")...)
		}
	})
	return c.err
}

// project is one to scan. number is known only for those that were searched for.
type project struct{ id, number string }

// List implements [cloud.Client].
func (c *Client) List(ctx context.Context, near cluster.Identity) (scans []cluster.Scan) {
	if err := c.connect(ctx); err != nil {
		return []cluster.Scan{cloud.Failure(whole, err)}
	}
	if near.Account != "" {
		return []cluster.Scan{c.scan(ctx, project{id: near.Account})}
	}
	chosen, err := c.projects(ctx)
	if err != nil {
		scans = append(scans, cloud.Failure(whole, err))
	}
	return append(scans, cloud.Each(chosen, func(p project) cluster.Scan { return c.scan(ctx, p) })...)
}

func (c *Client) projects(ctx context.Context) (chosen []project, err error) {
	ids := c.Projects
	if len(ids) == 0 {
		ids = []string{cmp.Or(property("core", "project"), os.Getenv("GOOGLE_CLOUD_PROJECT"))}
	}
	switch {
	case ids[0] == "":
		return nil, problem.New("gcloud has no project").Try("pass --gcp-project PROJECT, or --gcp-project all")
	case !slices.Contains(ids, AllProjects):
		for _, id := range ids {
			if isNumber(id) {
				return nil, problem.New("%s is a project's number, and clusters are known by its ID", id).Run("gcloud projects list")
			}
			chosen = append(chosen, project{id: id})
		}
		return chosen, nil
	}
	_, err = cloud.Call(ctx, c.Pool, func() (bool, error) {
		return true, c.crm.Projects.Search().Query("state:ACTIVE").Pages(cloud.ForList(ctx), func(page *projects.SearchProjectsResponse) error {
			for _, p := range page.Projects {
				if p == nil || p.ProjectId == "" {
					return cloud.NotOwnAnswer("it lists a project without an ID")
				}
				chosen = append(chosen, project{p.ProjectId, p.Name})
			}
			return nil
		})
	})
	return chosen, explain(err, "resourcemanager.projects.get")
}

func (c *Client) scan(ctx context.Context, p project) cluster.Scan {
	reply, err := cloud.Call(ctx, c.Pool, func() (*container.ListClustersResponse, error) {
		return c.gke.Projects.Locations.Clusters.List("projects/" + p.id + "/locations/-").Context(ctx).Do()
	})
	// Among all projects, most do not use GKE. The API may be off in the caller's
	// quota project instead, and being off does not prove that no cluster is left.
	if consumer := disabledIn(err); consumer != "" && p.number != "" && (consumer == p.number || consumer == "projects/"+p.id) {
		return cloud.NewScan(keyPrefix+p.id, false, nil)
	}
	if err != nil {
		return cloud.Failure(keyPrefix+p.id, explain(err, "container.clusters.list; or name only the projects that you may use with --gcp-project"))
	}
	if slices.ContainsFunc(reply.Clusters, isNameless) {
		return cloud.Failure(keyPrefix+p.id, cloud.NotOwnAnswer("it lists a cluster without a name"))
	}
	if len(reply.MissingZones) > 0 {
		err = problem.New("%s did not answer", problem.All(reply.MissingZones)).Try("try again")
	}
	var findings []cloud.Finding
	for _, found := range reply.Clusters {
		findings = append(findings, c.withFleetNumber(ctx, examine(p.id, found)))
	}
	// GKE's list of no clusters is {}, which anything on the way could have sent.
	// So the clusters that the project had are gone only if GKE says so of each.
	if len(findings) == 0 && err == nil && c.Known != nil {
		findings = cloud.Each(c.Known(keyPrefix+p.id), func(id cluster.Identity) cloud.Finding { return c.get(ctx, id) })
	}
	scan := cloud.NewScan(keyPrefix+p.id, true, err, findings...)
	if len(reply.MissingZones) > 0 {
		scan.Status = cluster.Partial
	}
	return scan
}

func isNameless(c *container.Cluster) bool { return c == nil || c.Name == "" }

// Describe implements [cloud.Client].
func (c *Client) Describe(ctx context.Context, id cluster.Identity) cluster.Scan {
	if err := c.connect(ctx); err != nil {
		return cloud.Failure(whole, err)
	}
	return cloud.NewScan(keyPrefix+id.Account, false, nil, c.get(ctx, id))
}

func (c *Client) get(ctx context.Context, id cluster.Identity) cloud.Finding {
	found, err := cloud.Call(ctx, c.Pool, func() (*container.Cluster, error) {
		return c.gke.Projects.Locations.Clusters.Get(id.ID()).Context(ctx).Do()
	})
	var f cloud.Finding
	f.Identity = id
	switch {
	case saysClusterIsGone(err, id.Name):
		f.Absent = true
	case isNotFound(err):
		f.Err = cloud.NotOwnAnswer("it is a 404 that does not name the cluster")
	case err != nil:
		f.Err = explain(err, "container.clusters.get")
	case cloud.Value(found).Name != id.Name:
		f.Err = cloud.NotOwnAnswer("it does not describe the cluster")
	default:
		f = c.withFleetNumber(ctx, examine(id.Account, found))
	}
	return f
}

func examine(project string, c *container.Cluster) (f cloud.Finding) {
	f.Identity = cluster.Identity{Platform: cluster.GKE, Account: project, Region: cmp.Or(c.Location, c.Zone), Name: c.Name}
	f.Tags = c.ResourceLabels
	f.Access.Membership = cloud.Value(c.Fleet).Membership
	f.CA = cloud.Value(c.MasterAuth).ClusterCaCertificate
	if !slices.Contains([]string{"RUNNING", "RECONCILING", "DEGRADED"}, c.Status) {
		f.Unusable = cloud.NotReady(c.Status)
	}
	planes, older := cloud.Value(c.ControlPlaneEndpointsConfig), cloud.Value(c.PrivateClusterConfig)
	dns := cloud.Value(planes.DnsEndpointConfig)
	f.Endpoints.DNS = dns.Endpoint
	f.Access.DNSIsClosed = dns.Endpoint != "" && !dns.AllowExternalTraffic
	if planes.IpEndpointsConfig != nil && !planes.IpEndpointsConfig.Enabled {
		f.Endpoints.Default = f.Endpoints.DNS
		return f
	}
	addresses := cloud.Value(planes.IpEndpointsConfig)
	f.Endpoints.Default = c.Endpoint
	f.Endpoints.Private = cmp.Or(addresses.PrivateEndpoint, older.PrivateEndpoint)
	if !older.EnablePrivateEndpoint {
		f.Endpoints.Public = cmp.Or(addresses.PublicEndpoint, older.PublicEndpoint)
	}
	return f
}
