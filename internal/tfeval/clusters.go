package tfeval

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Shape says in which attributes a type of resource keeps its cluster's parts.
// A part is empty if the type does not have it.
type Shape struct {
	Platform cluster.Platform

	Host, CA, Certificate, Key, Token, Name, ID string
	// IsPEM is set when certificates are not in base64.
	IsPEM bool
	// LacksScheme is set when the host has no https:// in front.
	LacksScheme bool
}

// Shape returns that of r's type. Its platform is empty if the type is not known here.
func (r *Resource) Shape() Shape {
	switch r.Type() {
	case "aws_eks_cluster":
		return Shape{Platform: cluster.EKS, Host: "endpoint", CA: "certificate_authority[0].data", Name: "name"}
	case "awscc_eks_cluster":
		return Shape{Platform: cluster.EKS, Host: "endpoint", CA: "certificate_authority_data", Name: "name"}
	case "azurerm_kubernetes_cluster", "azurerm_kubernetes_automatic_cluster":
		return Shape{
			Platform: cluster.AKS, Host: "kube_config[0].host", CA: "kube_config[0].cluster_ca_certificate",
			Certificate: "kube_config[0].client_certificate", Key: "kube_config[0].client_key",
		}
	case "google_container_cluster":
		return Shape{Platform: cluster.GKE, Host: "endpoint", CA: "master_auth[0].cluster_ca_certificate", LacksScheme: true}
	case "digitalocean_kubernetes_cluster":
		return Shape{Platform: "digitalocean", Host: "endpoint", CA: "kube_config[0].cluster_ca_certificate", Token: "kube_config[0].token", ID: "id"}
	case "scaleway_k8s_cluster":
		return Shape{Platform: "scaleway", Host: "kubeconfig[0].host", CA: "kubeconfig[0].cluster_ca_certificate", Token: "kubeconfig[0].token"}
	case "kind_cluster":
		return Shape{Platform: "kind", Host: "endpoint", CA: "cluster_ca_certificate", Certificate: "client_certificate", Key: "client_key", IsPEM: true}
	default:
		return Shape{}
	}
}

// UsesEntra reports whether r is sure to be an AKS cluster that signs users in with Entra ID.
func (r *Resource) UsesEntra() bool {
	return r.Type() == "azurerm_kubernetes_automatic_cluster" || r.entraSettings().IsSet()
}

// LacksEntra reports whether r is sure to be an AKS cluster that does not.
func (r *Resource) LacksEntra() bool {
	return !r.UsesEntra() && r.entraSettings().IsEmpty() && !r.ignoresChangesTo("role_based_access_control")
}

// ignoresChangesTo reports whether an argument that has some text in its name may be set outside Terraform.
func (r *Resource) ignoresChangesTo(text string) bool {
	return slices.ContainsFunc(r.Block.Nested("lifecycle"), func(lifecycle *tfconfig.Block) bool {
		ignored := string(lifecycle.Arguments["ignore_changes"].Source)
		return ignored == "all" || strings.Contains(ignored, text)
	})
}

func (r *Resource) entraSettings() Value {
	// This is where version 2 of the provider has them.
	old := r.Setting("role_based_access_control.azure_active_directory")
	if !old.IsEmpty() {
		return old
	}
	return r.Setting("azure_active_directory_role_based_access_control")
}

// Setting returns an argument of r's cluster, by a path such as "vpc_config.endpoint_public_access".
// It is the code's if r makes the cluster, and otherwise as it was last read.
func (r *Resource) Setting(path string) Value {
	v := r.Config
	if !r.IsManaged() && r.State().IsNull() {
		return Unknown(r.Address, "has not been read")
	}
	if !r.IsManaged() {
		v = fromState(r.State())
	}
	for name := range strings.SplitSeq(path, ".") {
		v = v.Get(name)
	}
	return v
}

// IsCluster reports whether r makes or reads a cluster.
func (r *Resource) IsCluster() bool { return isClusterBlock(r.Module, r.Block) }

// Clusters returns the resources in and below m that make or read a cluster.
func (m *Module) Clusters() []*Resource { return slices.Collect(m.Resources(isClusterBlock)) }

func isClusterBlock(_ *Module, b *tfconfig.Block) bool {
	resourceType := b.Labels[0]
	if !strings.HasPrefix(resourceType, "azapi_") {
		return platform.IsCluster(resourceType)
	}
	// An azapi resource may be anything in Azure, and says what in an argument.
	azureType := strings.ToLower(b.Literal("type"))
	return resourceType == "azapi_resource" && strings.HasPrefix(azureType, "microsoft.containerservice/managedclusters@")
}
