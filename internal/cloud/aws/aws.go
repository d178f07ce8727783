// Package aws lists EKS clusters and signs their tokens.
package aws

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// AllRegions stands for every region that an account has enabled.
const AllRegions = "all"

// Client is a [cloud.Client] for EKS.
type Client struct {
	Pool *cloud.Pool
	// Profiles are those that the user named. With none, the SDK's own choice is used.
	Profiles []string
	Regions  []string
	// ProfileFor suggests a profile for a cluster when none was named.
	ProfileFor func(cluster.Identity) string
	// RoleFor returns the role that a cluster's context logs in with, or "".
	RoleFor func(cluster.Identity) string
	// Quiet refuses a profile whose credential_process could prompt.
	Quiet bool

	logins cloud.Memo[caller, *login]
}

const orNameRegions = ", or name only the regions that you may use with --aws-region"

func key(account, region string) string { return "aws://" + account + "/" + region }

// List implements [cloud.Client]. Profiles of one account are tried in turn
// until one sees a whole region.
func (c *Client) List(ctx context.Context, near cluster.Identity) []cluster.Scan {
	type place struct{ account, region string }
	var mu sync.Mutex
	var scans []cluster.Scan
	profiles := c.profilesFor(cluster.Identity{})
	places := map[place][]*login{}
	cloud.Each(profiles, func(profile string) bool {
		l, err := c.login(ctx, caller{profile: profile}, near.Region)
		var regions []string
		if err == nil && near.Account != "" && l.account != near.Account {
			err = otherAccount(near.Account)
		} else if err == nil {
			regions, err = c.regions(ctx, l, near.Region)
		}
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			scans = append(scans, cloud.Failure(describeProfile(profile), err))
		}
		for _, region := range regions {
			places[place{l.account, region}] = append(places[place{l.account, region}], l)
		}
		return err == nil
	})

	scans = append(scans, cloud.Each(slices.Collect(maps.Keys(places)), func(p place) (best cluster.Scan) {
		slices.SortFunc(places[p], func(a, b *login) int { return slices.Index(profiles, a.asked) - slices.Index(profiles, b.asked) })
		for i, l := range places[p] {
			if scan := c.scan(ctx, l, p.region); i == 0 || scan.Status > best.Status {
				best = scan
			}
			if best.Status == cluster.Complete {
				break
			}
		}
		return best
	})...)
	slices.SortFunc(scans, func(a, b cluster.Scan) int { return cmp.Compare(a.Source.Key, b.Source.Key) })
	return scans
}

func (c *Client) profilesFor(id cluster.Identity) []string {
	if len(c.Profiles) > 0 {
		return c.Profiles
	}
	return []string{c.ProfileFor(id)}
}

func (c *Client) regions(ctx context.Context, l *login, near string) ([]string, error) {
	switch {
	case near != "":
		return []string{near}, nil
	case slices.Contains(c.Regions, AllRegions):
		regions, err := cloud.Call(ctx, c.Pool, func() ([]string, error) { return l.enabledRegions(ctx) })
		return regions, l.explain(err, "ec2:DescribeRegions"+orNameRegions)
	case len(c.Regions) > 0:
		return c.Regions, nil
	case l.ownRegion == "":
		return nil, problem.New("it has no region").Try("pass --aws-region REGION, or --aws-region all")
	default:
		return []string{l.ownRegion}, nil
	}
}

func (c *Client) scan(ctx context.Context, l *login, region string) cluster.Scan {
	api := l.eks(region)
	var names []string
	var err error
	// "all" brings in connected clusters, so that they can be accounted for.
	pages := eks.NewListClustersPaginator(api, &eks.ListClustersInput{Include: []string{"all"}, MaxResults: aws.Int32(100)})
	listing := cloud.ForList(ctx)
	for err == nil && pages.HasMorePages() {
		var page *eks.ListClustersOutput
		page, err = cloud.Call(ctx, c.Pool, func() (*eks.ListClustersOutput, error) { return pages.NextPage(listing) })
		if err == nil {
			names = append(names, page.Clusters...)
		}
		if len(names) > cloud.MaxClusters {
			return cloud.Failure(key(l.account, region), cloud.TooManyClusters())
		}
	}
	findings := cloud.Each(names, func(name string) cloud.Finding { return c.describe(ctx, l, api, region, name) })
	return cloud.NewScan(key(l.account, region), true, l.explain(err, "eks:ListClusters"+orNameRegions), findings...)
}

// Describe implements [cloud.Client]. Only the cluster's own account is asked:
// in another, "not found" would prove nothing.
func (c *Client) Describe(ctx context.Context, id cluster.Identity) cluster.Scan {
	profiles := c.profilesFor(id)
	if len(c.Profiles) == 0 {
		profiles = slices.Compact(append(profiles, ""))
	}
	var failed *cluster.Scan
	for _, who := range c.callersFor(id, profiles) {
		l, err := c.login(ctx, who, id.Region)
		if err != nil {
			failed = cmp.Or(failed, new(cloud.Failure(describeProfile(who.profile), err)))
		} else if l.account == id.Account {
			scan := cloud.NewScan(key(id.Account, id.Region), false, nil, c.describe(ctx, l, l.eks(id.Region), id.Region, id.Name))
			failed = &scan
			if scan.Err == nil {
				return scan
			}
		}
	}
	return *cmp.Or(failed, new(cloud.Failure("aws://"+id.Account, otherAccount(id.Account))))
}

func otherAccount(wanted string) error {
	return problem.New("the AWS login is to another account than %s", wanted).Try("sync with a profile of each account: --aws-profile can be repeated")
}

func (c *Client) describe(ctx context.Context, l *login, api *eks.Client, region, name string) (f cloud.Finding) {
	f.Identity = cluster.Identity{Platform: cluster.EKS, Partition: l.partition, Account: l.account, Region: region, Name: name}
	out, err := cloud.Call(ctx, c.Pool, func() (*eks.DescribeClusterOutput, error) {
		return api.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &name})
	})
	_, f.Absent = errors.AsType[*types.ResourceNotFoundException](err)
	if err != nil {
		if !f.Absent {
			f.Err = l.explain(err, "eks:DescribeCluster")
		}
		return f
	}
	found := cloud.Value(out.Cluster)
	if cloud.Value(found.Name) != name {
		f.Err = cloud.NotOwnAnswer("it does not describe the cluster")
		return f
	}
	f.Tags = found.Tags
	f.Access.AWSProfile = l.profile
	f.Endpoints.Default = cloud.Value(found.Endpoint)
	f.CA = cloud.Value(cloud.Value(found.CertificateAuthority).Data)
	if outpost := found.OutpostConfig; outpost != nil && outpost.EtcdInstanceType == nil {
		f.Access.OutpostID = cloud.Value(found.Id)
	}
	switch {
	case found.ConnectorConfig != nil:
		f.Unusable = problem.New("it is only connected to EKS, and has no endpoint there").Try("leave it out with --exclude")
	case found.Status != types.ClusterStatusActive && found.Status != types.ClusterStatusUpdating:
		f.Unusable = cloud.NotReady(string(found.Status))
	}
	return f
}
