// Package azure lists AKS clusters and gets their tokens.
package azure

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	aks "github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/containerservice/armcontainerservice/v6"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Client is a [cloud.Client] for AKS.
type Client struct {
	Pool *cloud.Pool
	// Subscriptions are IDs or names. None, or "all", means all that the user can see.
	Subscriptions []string
	// Known returns the clusters that a subscription, by its key, has told of before.
	Known func(key string) []cluster.Identity
	// WantsAdmin reports whether a cluster's admin credentials are to be fetched.
	WantsAdmin func(cluster.Identity) bool

	once    sync.Once
	options arm.ClientOptions
	// logins has one for each user and tenant, and signInOf says which of those
	// a subscription takes. The zero signIn is the machine's default login.
	logins   map[signIn]*login
	signInOf map[string]signIn
}

func key(subscription string) string { return "azure://" + strings.ToLower(subscription) }

// List implements [cloud.Client].
func (c *Client) List(ctx context.Context, near cluster.Identity) []cluster.Scan {
	if c.once.Do(c.setUp); near.Account != "" {
		return []cluster.Scan{c.scan(ctx, near.Account)}
	}
	ids, failures := c.subscriptions(ctx)
	slices.Sort(ids)
	return append(failures, cloud.Each(slices.Compact(ids), func(id string) cluster.Scan { return c.scan(ctx, id) })...)
}

func (c *Client) open(ctx context.Context, subscription string) (*aks.ManagedClustersClient, *cluster.Scan) {
	l, failure := c.loginFor(ctx, c.signInOf[strings.ToLower(subscription)])
	if failure != nil {
		return nil, failure
	}
	api, err := aks.NewManagedClustersClient(subscription, l, &c.options)
	if err != nil {
		return nil, new(cloud.Failure(key(subscription), explain(err, "")))
	}
	return api, nil
}

const userRole = "the Azure Kubernetes Service Cluster User Role"

func (c *Client) scan(ctx context.Context, subscription string) cluster.Scan {
	api, failure := c.open(ctx, subscription)
	if failure != nil {
		return *failure
	}
	clusters, err := c.list(ctx, api)
	// A subscription that has never used AKS has no cluster.
	if errorCode(err) == "MissingSubscriptionRegistration" {
		err = nil
	}
	findings := cloud.Each(clusters, func(found *aks.ManagedCluster) cloud.Finding { return c.examine(ctx, api, cloud.Value(found)) })
	// A list leaves out what the login may not see, so a cluster is gone only if it is not found by name.
	missing := slices.DeleteFunc(c.Known(key(subscription)), func(id cluster.Identity) bool {
		return err != nil || slices.ContainsFunc(findings, func(f cloud.Finding) bool { return f.ID() == id.ID() })
	})
	findings = append(findings, cloud.Each(missing, func(id cluster.Identity) cloud.Finding { return c.get(ctx, api, id) })...)
	return cloud.NewScan(key(subscription), true, explain(err, userRole+"; or name only the subscriptions that you may use with --azure-subscription"), findings...)
}

// list returns a subscription's clusters. With an error, they are those of the pages before it.
func (c *Client) list(ctx context.Context, api *aks.ManagedClustersClient) ([]*aks.ManagedCluster, error) {
	var clusters []*aks.ManagedCluster
	listing := cloud.ForList(ctx)
	for pages := api.NewListPager(nil); pages.More(); {
		page, err := cloud.Call(ctx, c.Pool, func() (aks.ManagedClustersClientListResponse, error) { return pages.NextPage(listing) })
		if err != nil {
			return clusters, err
		}
		if page.Value == nil || slices.Contains(page.Value, nil) {
			return clusters, cloud.NotOwnAnswer("it is not a list of clusters")
		}
		clusters = append(clusters, page.Value...)
		if len(clusters) > cloud.MaxClusters {
			return nil, cloud.TooManyClusters()
		}
	}
	return clusters, nil
}

func errorCode(err error) string {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return refusal.ErrorCode
	}
	return ""
}

// isAbsent reports whether Azure itself says that there is no such cluster. It is false
// for a subscription that is not found, as one of another tenant is not.
func isAbsent(err error) bool {
	refusal, ok := errors.AsType[*azcore.ResponseError](err)
	if !ok || refusal.StatusCode != http.StatusNotFound {
		return false
	}
	// AKS's own code is one that any gateway may use, so its message has to tell.
	if refusal.ErrorCode == "NotFound" {
		body, _ := runtime.Payload(refusal.RawResponse) // it is in memory already
		return bytes.Contains(bytes.ToLower(body), []byte("managed cluster"))
	}
	return refusal.ErrorCode == "ResourceNotFound" || refusal.ErrorCode == "ResourceGroupNotFound"
}

// Describe implements [cloud.Client].
func (c *Client) Describe(ctx context.Context, id cluster.Identity) cluster.Scan {
	c.once.Do(c.setUp)
	api, failure := c.open(ctx, id.Account)
	if failure != nil {
		return *failure
	}
	return cloud.NewScan(key(id.Account), false, nil, c.get(ctx, api, id))
}

func (c *Client) get(ctx context.Context, api *aks.ManagedClustersClient, id cluster.Identity) cloud.Finding {
	found, err := cloud.Call(ctx, c.Pool, func() (aks.ManagedClustersClientGetResponse, error) { return api.Get(ctx, id.Group, id.Name, nil) })
	var f cloud.Finding
	f.Identity = id
	switch {
	case isAbsent(err):
		f.Absent = true
	case err != nil:
		f.Err = explain(err, userRole)
	case !strings.EqualFold(cloud.Value(found.Name), id.Name):
		f.Err = cloud.NotOwnAnswer("it does not describe the cluster")
	default:
		f = c.examine(ctx, api, found.ManagedCluster)
	}
	return f
}

// examine fetches a cluster's kubeconfig, the only place that has its CA.
func (c *Client) examine(ctx context.Context, api *aks.ManagedClustersClient, found aks.ManagedCluster) (f cloud.Finding) {
	f.Identity = cluster.Identity{Platform: cluster.AKS, Name: cloud.Value(found.Name), Region: cloud.Value(found.Location)}
	id, err := arm.ParseResourceID(cloud.Value(found.ID))
	if err != nil {
		f.Err = cloud.NotOwnAnswer("it has no resource ID")
		return f
	}
	f.Account = id.SubscriptionID
	f.Group = id.ResourceGroupName
	f.Tags = map[string]string{}
	for name, value := range found.Tags {
		f.Tags[name] = cloud.Value(value)
	}
	properties := cloud.Value(found.Properties)
	f.Unusable = unusable(properties)
	if f.Unusable != nil {
		return f
	}

	var options aks.ManagedClustersClientListClusterUserCredentialsOptions
	if entra := properties.AADProfile; entra != nil {
		f.Access.Entra = true
		f.Access.Tenant = cloud.Value(entra.TenantID)
		options.Format = new(aks.FormatExec)
	}
	role := userRole
	f.Kubeconfig, err = c.kubeconfig(ctx, func() (aks.CredentialResults, error) {
		reply, err := api.ListClusterUserCredentials(ctx, f.Group, f.Name, &options)
		return reply.CredentialResults, err
	})
	if err == nil && f.Access.Entra && !cloud.Value(properties.DisableLocalAccounts) && c.WantsAdmin(f.Identity) {
		role = "the Azure Kubernetes Service Cluster Admin Role"
		f.AdminKubeconfig, err = c.kubeconfig(ctx, func() (aks.CredentialResults, error) {
			reply, err := api.ListClusterAdminCredentials(ctx, f.Group, f.Name, nil)
			return reply.CredentialResults, err
		})
	}
	// The cluster is known to exist, so this failure is its own and not the subscription's.
	f.Absent = isAbsent(err)
	if err != nil && !f.Absent {
		f.Unusable = problem.New("its credentials cannot be fetched: %w", explain(err, role))
	}
	return f
}

func (c *Client) kubeconfig(ctx context.Context, list func() (aks.CredentialResults, error)) ([]byte, error) {
	results, err := cloud.Call(ctx, c.Pool, list)
	return cloud.Value(append(results.Kubeconfigs, nil)[0]).Value, err
}

// unusable lets a cluster pass whose last update failed, if it is running.
func unusable(p aks.ManagedClusterProperties) error {
	power, state := cloud.Value(cloud.Value(p.PowerState).Code), cloud.Value(p.ProvisioningState)
	switch {
	case power == aks.CodeStopped:
		return cloud.NotReady("Stopped")
	case slices.Contains([]string{"Creating", "Deleting", "Stopping", "Starting"}, state), state == "Failed" && power != aks.CodeRunning:
		return cloud.NotReady(state)
	case p.AADProfile != nil && !cloud.Value(p.AADProfile.Managed):
		return problem.New("it uses the legacy Entra ID integration").Try("add it with az aks get-credentials")
	default:
		return nil
	}
}
