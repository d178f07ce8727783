package cluster_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func sighting(address string, rank cluster.Rank, account, server, ca string) cluster.Sighting {
	return cluster.Sighting{
		Identity:  cluster.Identity{Platform: cluster.GKE, Account: account, Region: "r", Name: "prod"},
		Origin:    cluster.Origin{Address: address, Rank: rank},
		Endpoints: cluster.Endpoints{Default: server},
		CA:        fixture.CA(ca),
	}
}

func addresses(clusters []cluster.Cluster) string {
	var groups []string
	for _, c := range clusters {
		var members []string
		for _, s := range c {
			members = append(members, s.Address)
		}
		groups = append(groups, strings.Join(members, "+"))
	}
	return strings.Join(groups, " ")
}

func TestMergeInEveryOrder(t *testing.T) {
	all := []cluster.Sighting{
		sighting("resource", cluster.Managed, "p", "https://a", "1"),
		sighting("old-data", cluster.DataSource, "p", "https://old", "0"),
		sighting("output", cluster.Output, "", "https://A:443/", "1"),
		sighting("other-id", cluster.Managed, "q", "https://b", "1"),
		sighting("same-address", cluster.Output, "", "https://a", "2"),
		sighting("same-ca", cluster.Output, "", "https://c", "1"),
	}
	const want = "other-id resource+old-data+output same-address same-ca"
	var permute func(n int)
	permute = func(n int) {
		if n == len(all) {
			if got := addresses(cluster.Merge(all)); got != want {
				t.Fatalf("got %s, want %s", got, want)
			}
		}
		for i := n; i < len(all); i++ {
			all[n], all[i] = all[i], all[n]
			permute(n + 1)
			all[n], all[i] = all[i], all[n]
		}
	}
	permute(0)
}

func ExampleIdentity_ID() {
	aks := cluster.Identity{Platform: cluster.AKS, Account: "0000", Group: "Shop", Name: "Prod"}
	fmt.Println(aks.ID())
	fmt.Printf("%q\n", cluster.Identity{Platform: cluster.EKS, Name: "a name is no address"}.ID())
	// Output:
	// /subscriptions/0000/resourcegroups/shop/providers/microsoft.containerservice/managedclusters/prod
	// ""
}
