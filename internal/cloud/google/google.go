// Package google lists GKE clusters and gets their tokens.
package google

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"

	projects "google.golang.org/api/cloudresourcemanager/v3"
	"google.golang.org/api/container/v1"
	"google.golang.org/api/googleapi"
	"google.golang.org/api/option"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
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

	once sync.Once
	gke  *container.Service
	crm  *projects.Service
	err  error
}

const (
	whole = "Google Cloud"
	// A project's key is keyPrefix and its ID.
	keyPrefix = "gcp://"
)

// connect logs in once, so that an expired login is one error.
func (c *Client) connect(ctx context.Context) error {
	c.once.Do(func() {
		var token cloud.Token
		token, c.err = cloud.Call(ctx, c.Pool, func() (cloud.Token, error) {
			token, _, err := TokenRequest{}.Fetch(ctx)
			return token, err
		})
		if c.err != nil {
			return
		}
		client := bearing(token.Value)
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
			if strings.Trim(id, "0123456789") == "" {
				return nil, problem.New("%s is a project's number, and clusters are known by its ID", id).Run("gcloud projects list")
			}
			chosen = append(chosen, project{id: id})
		}
		return chosen, nil
	}
	_, err = cloud.Call(ctx, c.Pool, func() (bool, error) {
		return true, c.crm.Projects.Search().Query("state:ACTIVE").Pages(ctx, func(page *projects.SearchProjectsResponse) error {
			for _, p := range page.Projects {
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
	if len(reply.MissingZones) > 0 {
		err = problem.New("%s did not answer", problem.All(reply.MissingZones)).Try("try again")
	}
	var findings []cloud.Finding
	for _, found := range reply.Clusters {
		findings = append(findings, examine(p.id, found))
	}
	scan := cloud.NewScan(keyPrefix+p.id, true, err, findings...)
	scan.Status = max(scan.Status, cluster.Partial)
	return scan
}

// Describe implements [cloud.Client].
func (c *Client) Describe(ctx context.Context, id cluster.Identity) cluster.Scan {
	if err := c.connect(ctx); err != nil {
		return cloud.Failure(whole, err)
	}
	found, err := cloud.Call(ctx, c.Pool, func() (*container.Cluster, error) {
		return c.gke.Projects.Locations.Clusters.Get(id.ID()).Context(ctx).Do()
	})
	var f cloud.Finding
	f.Identity = id
	refusal, ok := errors.AsType[*googleapi.Error](err)
	switch {
	case err == nil:
		f = examine(id.Account, found)
	case ok && refusal.Code == http.StatusNotFound && refusal.Message != "": // not a proxy's page
		f.Absent = true
	default:
		f.Err = explain(err, "container.clusters.get")
	}
	return cloud.NewScan(keyPrefix+id.Account, false, nil, f)
}

func examine(project string, c *container.Cluster) (f cloud.Finding) {
	f.Identity = cluster.Identity{Platform: cluster.GKE, Account: project, Region: cmp.Or(c.Location, c.Zone), Name: c.Name}
	f.Tags = c.ResourceLabels
	f.CA = cloud.Value(c.MasterAuth).ClusterCaCertificate
	if !slices.Contains([]string{"RUNNING", "RECONCILING", "DEGRADED"}, c.Status) {
		f.Unusable = cloud.NotReady(c.Status)
	}
	planes, older := cloud.Value(c.ControlPlaneEndpointsConfig), cloud.Value(c.PrivateClusterConfig)
	f.Endpoints.DNS = cloud.Value(planes.DnsEndpointConfig).Endpoint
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

// disabledIn returns the project, as "projects/N", in which an error says that the API is off.
func disabledIn(err error) string {
	var reply struct {
		Error struct {
			Details []struct {
				Reason   string
				Metadata struct{ Consumer string }
			}
		}
	}
	if refusal, ok := errors.AsType[*googleapi.Error](err); ok && json.Unmarshal([]byte(refusal.Body), &reply) == nil {
		for _, detail := range reply.Error.Details {
			if detail.Reason == "SERVICE_DISABLED" {
				return detail.Metadata.Consumer
			}
		}
	}
	return ""
}

// explain gives the failure of a call its remedy.
func explain(err error, permission string) error {
	refusal, ok := errors.AsType[*googleapi.Error](err)
	switch {
	case err == nil || problem.Remedy(err) != nil:
		return err
	case !ok:
		return problem.New("%w", cloud.Brief(err)).Try("try again; if it lasts, check the network and gcloud's endpoint overrides")
	}
	e := problem.New("%d %.300s", refusal.Code, cmp.Or(refusal.Message, http.StatusText(refusal.Code)))
	switch {
	case refusal.Code == http.StatusUnauthorized:
		return e.Run("gcloud auth login")
	case disabledIn(err) != "":
		service := "container"
		if strings.HasPrefix(permission, "resourcemanager") {
			service = "cloudresourcemanager"
		}
		return e.Run("gcloud services enable %s.googleapis.com --project %s", service, plain.Shell(strings.TrimPrefix(disabledIn(err), "projects/")))
	case refusal.Code == http.StatusForbidden:
		return e.Try("it takes " + permission)
	default:
		return e.Try("try again")
	}
}
