package status

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloudclients"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func (c *checker) connectClouds() {
	all := cloudclients.For(c.Contexts, c.Pool)
	c.eks = all.EKS
	c.clouds = all.ByPlatform
}

var errNotAsked = errors.New("it was not asked")

// askCloud holds a context against what its cloud says. The error says why the two are not known to match.
func (c *checker) askCloud(ctx context.Context, of *contexts.Context, options probeOptions) (Cloud, error) {
	id := of.Identity
	client := c.clouds[id.Platform]
	switch {
	case client == nil:
		return Cloud{State: None}, nil
	case c.NoCloud || options.skipsCloud:
		return Cloud{State: NotChecked}, errNotAsked
	case id.ID() == "":
		return Cloud{State: NotChecked}, problem.New("the cluster's full address is not known").Try("sync it with --refresh, or with --adopt")
	}

	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	scan := client.Describe(ctx, id)
	switch {
	case len(scan.Absent) > 0:
		return Cloud{State: Gone}, problem.New("the cloud has no cluster %s", id.ID()).
			Try("apply its stack again, or run: kubectl tfctx forget " + plain.Shell(of.Name))
	case len(scan.Skipped) > 0 && errors.Is(scan.Skipped[0].Err, cloud.ErrNotReady):
		return Cloud{State: NotReady}, problem.New("the cloud says of %s that %s", id.Name, scan.Skipped[0].Err).Try("start it, or wait for it")
	case len(scan.Skipped) > 0:
		return Cloud{State: NotChecked}, scan.Skipped[0].Err
	case len(scan.Sightings) == 0:
		return Cloud{State: NotChecked}, scan.Err
	default:
		return holdAgainstCloud(of, scan.Sightings[0])
	}
}

// holdAgainstCloud says which parts of a context's endpoint are not those of the cloud's sighting.
func holdAgainstCloud(of *contexts.Context, s cluster.Sighting) (Cloud, error) {
	own := of.Facts()
	result := Cloud{State: Matches, Server: s.Endpoints.Default}
	// Of a tunnel that was made by hand, the real server is not known.
	goesThroughTunnel := of.Cluster != nil && of.Cluster.TLSServerName != "" && !of.IsForwarded()
	if i := slices.IndexFunc(s.Servers(), own.HasServer); i >= 0 {
		result.Server = s.Servers()[i]
	} else if !goesThroughTunnel {
		result.Differs = append(result.Differs, "server")
	}
	cloudCA := s.CAFor(result.Server)
	if len(own.CA) > 0 && same.CA(own.CA, cloudCA) != same.Yes {
		result.Differs = append(result.Differs, "CA")
	}

	if len(result.Differs) > 0 {
		result.State = Differs
		return result, problem.New("the cloud gives another %s than the context %s has, so the cluster may have been rebuilt", problem.All(result.Differs), of.Name).
			Run("kubectl tfctx sync --all --refresh")
	}
	// An endpoint that has no CA of its own is vouched for by the system's roots.
	if len(own.CA) == 0 && (len(cloudCA) > 0 || of.Cluster.InsecureSkipTLSVerify) {
		return Cloud{State: NotChecked}, problem.New("the context %s has no CA, so nothing shows that it reaches that cluster", of.Name)
	}
	return result, nil
}

// askCloudsOfParties holds the clusters that have no context against their clouds, as a CI job needs.
func (c *checker) askCloudsOfParties(ctx context.Context) {
	isAsked := map[string]bool{}
	for _, party := range c.report.Providers {
		id := party.identity.ID()
		if party.Context != "" || party.Server == "" || id == "" || isAsked[id] || c.NoCloud {
			continue
		}
		isAsked[id] = true
		limited, cancel := cloud.Limit(ctx, c.Timeout)
		scan := c.clouds[party.identity.Platform].Describe(limited, party.identity)
		cancel()

		switch {
		case len(scan.Absent) > 0:
			c.report.addProblem(ClusterGone, problem.New("the cloud has no cluster %s, which %s reaches", id, party.Address).Try("apply its stack again"))
		case len(scan.Skipped) > 0:
			c.report.addUnchecked(fmt.Errorf("the cloud: %w", scan.Skipped[0].Err))
		case len(scan.Sightings) == 0:
			c.report.addUnchecked(fmt.Errorf("the cloud: %w", scan.Err))
		case !same.FactsOf(scan.Sightings[0]).HasServer(party.Server):
			c.report.addUnchecked(problem.New("the cloud gives %s another server than the state has, so it may have been rebuilt", party.Cluster).
				Run("%s apply -refresh-only", c.terraform))
		}
	}
}
