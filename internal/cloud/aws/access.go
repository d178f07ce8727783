package aws

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/eks"
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Principal returns the ARN of the role or user behind one, which may be a session's.
func Principal(text string) (string, error) {
	parsed, err := arn.Parse(text)
	parts := strings.Split(parsed.Resource, "/")
	switch {
	case err == nil && parsed.Service == "sts" && parts[0] == "assumed-role" && len(parts) > 1:
		parsed.Service = "iam"
		parsed.Resource = "role/" + parts[1]
	case err != nil || parsed.Service != "iam" || parts[0] != "role" && parts[0] != "user" && parts[0] != "root":
		return "", fmt.Errorf("%.120q is not the ARN of a role or a user", text)
	}
	return parsed.String(), nil
}

// SamePrincipal compares two ARNs without their paths, which a session's lacks and aws-auth must.
func SamePrincipal(a, b string) bool {
	bare := func(text string) string {
		head, _, _ := strings.Cut(text, "/")
		return head + "/" + path.Base(text)
	}
	return strings.EqualFold(bare(a), bare(b))
}

// Access is what EKS itself knows of a principal's way into a cluster.
type Access struct {
	// Principal is as its entry has it, if it has one. IsCaller is set if it is the login's own.
	Principal string
	IsCaller  bool
	Mode      string
	// UsesEntries and UsesConfigMap say which stores the mode consults.
	UsesEntries, UsesConfigMap bool

	HasEntry bool
	// Grants has the entry's policies and groups.
	Grants []string
}

// Access looks a principal up, or else the caller.
func (c *Client) Access(ctx context.Context, id cluster.Identity, principal string) (a Access, err error) {
	l, err := c.loginTo(ctx, id)
	if err != nil {
		return a, err
	}
	caller, _ := Principal(l.caller) // one of another kind is nobody's match
	a.Principal = cmp.Or(principal, caller, l.caller)
	a.IsCaller = SamePrincipal(a.Principal, caller)
	api := l.eks(id.Region)
	described, err := api.DescribeCluster(ctx, &eks.DescribeClusterInput{Name: &id.Name})
	if err != nil {
		return a, l.explain(err, "eks:DescribeCluster")
	}
	mode := cmp.Or(cloud.Value(cloud.Value(described.Cluster).AccessConfig).AuthenticationMode, types.AuthenticationModeConfigMap)
	a.Mode = string(mode)
	a.UsesEntries = mode != types.AuthenticationModeConfigMap
	a.UsesConfigMap = mode != types.AuthenticationModeApi
	if a.UsesEntries {
		err = a.readEntry(cloud.ForList(ctx), api, id.Name)
	}
	return a, l.explain(err, "eks:ListAccessEntries, eks:DescribeAccessEntry and eks:ListAssociatedAccessPolicies")
}

func (a *Access) readEntry(ctx context.Context, api *eks.Client, name string) error {
	for pages := eks.NewListAccessEntriesPaginator(api, &eks.ListAccessEntriesInput{ClusterName: &name}); pages.HasMorePages() && !a.HasEntry; {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, entry := range page.AccessEntries {
			if SamePrincipal(entry, a.Principal) {
				a.Principal = entry
				a.HasEntry = true
			}
		}
	}
	if !a.HasEntry {
		return nil
	}
	policies := eks.NewListAssociatedAccessPoliciesPaginator(api, &eks.ListAssociatedAccessPoliciesInput{ClusterName: &name, PrincipalArn: &a.Principal})
	for policies.HasMorePages() {
		page, err := policies.NextPage(ctx)
		if err != nil {
			return err
		}
		for _, policy := range page.AssociatedAccessPolicies {
			a.Grants = append(a.Grants, describePolicy(policy))
		}
	}
	entry, err := api.DescribeAccessEntry(ctx, &eks.DescribeAccessEntryInput{ClusterName: &name, PrincipalArn: &a.Principal})
	a.Grants = append(a.Grants, cloud.Value(cloud.Value(entry).AccessEntry).KubernetesGroups...)
	return err
}

func describePolicy(policy types.AssociatedAccessPolicy) string {
	name := path.Base(cloud.Value(policy.PolicyArn))
	if namespaces := cloud.Value(policy.AccessScope).Namespaces; len(namespaces) > 0 {
		return name + " (only in " + strings.Join(namespaces, ", ") + ")"
	}
	return name
}

// loginTo returns the first login that is to a cluster's own account.
func (c *Client) loginTo(ctx context.Context, id cluster.Identity) (*login, error) {
	for _, who := range c.callersFor(id, append(c.profilesFor(id), "")) {
		if l, err := c.login(ctx, who, id.Region); err == nil && l.account == id.Account {
			return l, nil
		}
	}
	return nil, otherAccount(id.Account)
}
