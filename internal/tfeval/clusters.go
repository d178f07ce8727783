package tfeval

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// Shape says where a type of cluster keeps its parts. A part is empty if it has none.
type Shape struct {
	Platform                                cluster.Platform
	Host, CA, Certificate, Key, Token, Name string
	// IsPEM is set when certificates are not in base64, and IsBare when the host has no scheme.
	IsPEM, IsBare bool
}

// Shape returns r's. Its platform is empty if the type is not known here.
func (r *Resource) Shape() Shape {
	const kube = "kube_config[0]."
	switch r.Type() {
	case "aws_eks_cluster":
		return Shape{Platform: cluster.EKS, Host: "endpoint", CA: "certificate_authority[0].data", Name: "name"}
	case "awscc_eks_cluster":
		return Shape{Platform: cluster.EKS, Host: "endpoint", CA: "certificate_authority_data", Name: "name"}
	case "azurerm_kubernetes_cluster":
		return Shape{Platform: cluster.AKS, Host: kube + "host", CA: kube + "cluster_ca_certificate", Certificate: kube + "client_certificate", Key: kube + "client_key"}
	case "google_container_cluster":
		return Shape{Platform: cluster.GKE, Host: "endpoint", CA: "master_auth[0].cluster_ca_certificate", IsBare: true}
	case "digitalocean_kubernetes_cluster":
		return Shape{Platform: "digitalocean", Host: "endpoint", CA: kube + "cluster_ca_certificate", Token: kube + "token"}
	case "scaleway_k8s_cluster":
		return Shape{Platform: "scaleway", Host: "kubeconfig[0].host", CA: "kubeconfig[0].cluster_ca_certificate", Token: "kubeconfig[0].token"}
	case "kind_cluster":
		return Shape{Platform: "kind", Host: "endpoint", CA: "cluster_ca_certificate", Certificate: "client_certificate", Key: "client_key", IsPEM: true}
	default:
		return Shape{}
	}
}

// IsCluster reports whether r makes or reads a cluster.
func (r *Resource) IsCluster() bool {
	if strings.HasPrefix(r.Type(), "azapi_") {
		return r.Type() == "azapi_resource" && strings.HasPrefix(strings.ToLower(r.Block.Literal("type")), "microsoft.containerservice/managedclusters@")
	}
	return platform.Wants(r.Type())
}

// Clusters returns the resources in and below m that make or read one.
func (m *Module) Clusters() []*Resource {
	return slices.Collect(m.Resources(func(_ *Module, b *tfconfig.Block) bool { return (&Resource{Block: b}).IsCluster() }))
}

// Is reports whether v is one of r's attributes, changed by no more than the given functions.
func (v Value) Is(r *Resource, path, via string) bool {
	return path != "" && len(v.Origins) == 1 && v.Origins[0] == Origin{r, strings.ReplaceAll(path, "[0]", ""), via}
}

// AWSLogin returns the profile and role of an aws provider, which may be nil.
func (p *Provider) AWSLogin() (profile, role Value) {
	if p == nil || p.Type != "aws" {
		return Value{}, Value{}
	}
	// In a chain of roles, the last is who the provider is.
	roles := p.Config.Get("assume_role")
	if items := roles.Items(); len(items) > 0 {
		roles = items[len(items)-1]
	}
	return p.Config.Get("profile"), roles.Get("role_arn")
}

// handle is an expression by which the root refers to a value.
type handle struct {
	source string
	Value
}

// handles returns r itself if it is in the root, and else the outputs of the
// call that it is under, with their fields.
func (r *Resource) handles() []handle {
	if r.Module.Parent == nil {
		return []handle{{r.Address, r.Value()}}
	}
	top := r.Module.Top()
	all := []handle{{top.Address, top.Outputs()}}
	for i := 0; i < len(all) && len(all) < 1000; i++ {
		h := all[i]
		if h.Sensitive && i > 0 && len(h.Origins) == 0 { // its keys may be the secret
			continue
		}
		for _, key := range h.Keys() {
			all = append(all, handle{h.source + accessor(key), h.attribute(key)})
		}
		for n, item := range h.Items() {
			all = append(all, handle{h.source + suffix(number(n)), item})
		}
	}
	return all
}

// References returns how the root can refer to a cluster's parts. With a
// server, only a host that is that one will do. ok is set if there is a host.
func (r *Resource) References(server string) (refs snippet.References, ok bool) {
	shape, handles := r.Shape(), r.handles()
	find := func(path, via string) string {
		for _, h := range handles {
			if h.Is(r, path, via) {
				return h.source
			} else if path != "" && via == "" && len(h.Origins) == 1 && h.Origins[0] == (Origin{Resource: r}) {
				return h.source + "." + path
			}
		}
		return ""
	}
	wrap := func(before, source, after string) string {
		if source == "" {
			return ""
		}
		return before + source + after
	}
	encoded := func(path string) string {
		if shape.IsPEM {
			return wrap("base64encode(", find(path, ""), ")")
		}
		return cmp.Or(find(path, ""), wrap("base64encode(", find(path, "base64decode"), ")"))
	}

	if shape.IsBare && server != "" {
		shape.Host = r.gkeHost(server)
	}
	refs = snippet.References{Host: find(shape.Host, ""), CA: encoded(shape.CA), Certificate: encoded(shape.Certificate), Key: encoded(shape.Key), Token: find(shape.Token, "")}
	if shape.IsBare {
		refs.Host = cmp.Or(find(shape.Host, "https"), wrap(`"https://${`, refs.Host, `}"`))
	}
	if shape.Name != "" {
		refs.Name = find(shape.Name, "")
	}
	if strings.Contains(shape.Host, "dns_endpoint") {
		refs.CA = ""
		return refs, refs.Host != ""
	}
	return refs, refs.Host != "" && refs.CA != "" && r.Certain
}

// gkeHost returns the attribute that has one of a GKE cluster's endpoints.
func (r *Resource) gkeHost(server string) string {
	const private = "private_cluster_config[0].private_endpoint"
	switch state := r.State(); {
	case strings.HasSuffix(server, ".gke.goog"):
		return "control_plane_endpoints_config[0].dns_endpoint_config[0].endpoint"
	case state.IsNull() || cluster.SameServer("https://"+state.Get("endpoint").Text(), server):
		return "endpoint"
	default:
		return private
	}
}
