package platform

import (
	"cmp"
	"fmt"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// carrier is a resource type that holds a whole kubeconfig.
type carrier struct {
	platform cluster.Platform
	// kubeconfig, name and expires are attribute paths. The kubeconfig may be
	// YAML or its base64.
	kubeconfig, name, expires string
	// parent is the type that holds the cluster's name, joined by cluster_id.
	parent string
	// ifEmpty is the remedy when the kubeconfig is empty.
	ifEmpty string
	// handle is the attribute by which a vendor's program names the cluster.
	// userIsHandle is set if the name of the kubeconfig's user serves for that.
	handle       string
	userIsHandle bool
}

var carriers = sync.OnceValue(func() map[string]carrier {
	all := map[string]carrier{
		"alicloud_cs_cluster_credential": {platform: "alicloud", kubeconfig: "kube_config", name: "cluster_name", expires: "expiration"},
		"civo_kubernetes_cluster":        {platform: "civo", kubeconfig: "kubeconfig", name: "name", ifEmpty: "set write_kubeconfig = true on it, then apply"},
		"exoscale_sks_kubeconfig":        {platform: "exoscale", kubeconfig: "kubeconfig", parent: "exoscale_sks_cluster"},
		"k3d_cluster":                    {platform: "k3d", kubeconfig: "credentials.0.raw", name: "name"},
		"kind_cluster":                   {platform: "kind", kubeconfig: "kubeconfig", name: "name"},
		"linode_lke_cluster":             {platform: "linode", kubeconfig: "kubeconfig", name: "label"},
		"ovh_cloud_project_kube":         {platform: "ovh", kubeconfig: "kubeconfig", name: "name"},
		"rke_cluster":                    {platform: "rke", kubeconfig: "kube_config_yaml", name: "cluster_name"},
		"scaleway_k8s_cluster":           {platform: "scaleway", kubeconfig: "kubeconfig.0.config_file", name: "name"},
		"talos_cluster_kubeconfig":       {platform: "talos", kubeconfig: "kubeconfig_raw"},
		"vultr_kubernetes":               {platform: "vultr", kubeconfig: "kube_config", name: "label"},
	}
	for _, v := range vendors() {
		for resourceType, c := range v.carriers {
			c.platform = v.platform
			all[resourceType] = c
		}
	}
	return all
})

func (c carrier) read(a tfstate.Value) (draft, bool) {
	var d draft
	d.Identity = cluster.Identity{Platform: c.platform, Name: a.Get(c.name).Text(), Region: firstText(a, "region", "zone")}
	if c.ifEmpty != "" {
		d.suggest = advise(c.ifEmpty)
	}
	raw := firstText(a, c.kubeconfig)
	if raw == "" {
		d.fail(missingError{partCredentials})
		return d, true
	}
	d.readKubeconfig(unbase64(raw), false)
	d.Name = cmp.Or(d.Name, d.Label)
	if c.handle != "" {
		d.Access.Handle = cmp.Or(a.Get(c.handle).Text(), d.Access.Handle)
	}
	if c.userIsHandle {
		d.Access.Handle = cmp.Or(d.Access.Handle, d.userName)
	}
	if expires, err := time.Parse(time.RFC3339, a.Get(c.expires).Text()); err == nil {
		d.Access.User.Expires = expires
	}
	return d, true
}

func isCarrierParent(resourceType string) bool {
	_, ok := carrierOfParent()[resourceType]
	return ok
}

var carrierOfParent = sync.OnceValue(func() map[string]string {
	children := map[string]string{}
	for resourceType, c := range carriers() {
		if c.parent != "" {
			children[c.parent] = resourceType
		}
	}
	return children
})

// joinCarriers names each separate kubeconfig after its cluster, and adds a
// draft, which will be skipped, for each such cluster that has none.
func joinCarriers(drafts []*draft, resources []tfstate.Resource) []*draft {
	byAddress := map[string]*draft{}
	for _, d := range drafts {
		byAddress[d.Address] = d
	}
	byClusterID := map[string][]*draft{}
	for _, r := range resources {
		if carriers()[r.Type].parent != "" {
			id := r.Attributes.Get("cluster_id").Text()
			byClusterID[id] = append(byClusterID[id], byAddress[r.Address])
		}
	}

	for _, r := range resources {
		childType, ok := carrierOfParent()[r.Type]
		if !ok {
			continue
		}
		name, children := r.Attributes.Get("name").Text(), byClusterID[r.Attributes.Get("id").Text()]
		for _, d := range children {
			d.Name = cmp.Or(name, d.Name)
		}
		if len(children) == 0 && !r.Data {
			d := &draft{err: missingError{partCredentials}, suggest: advise(fmt.Sprintf("add an %s for it, then apply", childType))}
			d.Identity = cluster.Identity{Platform: carriers()[childType].platform, Name: name}
			d.Origin = cluster.Origin{Address: r.Address, Rank: cluster.Managed}
			drafts = append(drafts, d)
		}
	}
	return drafts
}
