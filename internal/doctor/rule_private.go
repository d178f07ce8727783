package doctor

import (
	"fmt"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

func privateEndpoint(p *wiring.Provider) []Finding {
	r := p.Cluster.Resource
	dialsDirectly := hasHost(p) && isClustersOwnHost(p) && p.Effective(wiring.ProxyURL).IsEmpty()
	usesGateway := platform.IsGateway(p.Given(wiring.Host).Text())
	if r == nil || usesGateway || !dialsDirectly || !hasOnlyPrivateEndpoint(r) {
		return nil
	}
	f := Finding{
		Severity:  Note,
		Message:   fmt.Sprintf("%s reaches %s, which has only a private endpoint. That works from inside its network.", p.Address, r.Address),
		Terraform: "dial tcp: i/o timeout; or no such host",
		Advice:    "Run Terraform inside that network, give the provider a proxy_url, or open an endpoint.",
	}
	if p.Wiring.IsRunRemotely() {
		f.Severity = Warning
		f.Message += " The workers of the root's backend are outside."
		f.Advice = "Run the workspace on an agent inside that network, give the provider a proxy_url, or open an endpoint."
	}
	return []Finding{f}
}

func hasOnlyPrivateEndpoint(r *tfeval.Resource) bool {
	isFalse := func(path string) bool { return r.Setting(path).Text() == "false" }
	switch r.Shape().Platform {
	case cluster.EKS:
		return isFalse("vpc_config.endpoint_public_access") || isFalse("resources_vpc_config.endpoint_public_access")
	case cluster.AKS:
		return r.Setting("private_cluster_enabled").IsTrue()
	case cluster.GKE:
		hasNoPublicIP := r.Setting("private_cluster_config.enable_private_endpoint").IsTrue() ||
			isFalse("control_plane_endpoints_config.ip_endpoints_config.enabled")
		return hasNoPublicIP && isOff(r.Setting("control_plane_endpoints_config.dns_endpoint_config.allow_external_traffic"))
	default:
		return false
	}
}
