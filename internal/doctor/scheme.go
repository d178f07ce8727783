package doctor

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// scheme is how a host starts.
type scheme int

const (
	unknownScheme scheme = iota
	noScheme
	plainScheme
	secureScheme
)

// schemeOf goes by a host's text or, before that is known, by the attribute that it starts with.
func schemeOf(host tfeval.Value) scheme {
	start := host.Parts()[0]
	if host.IsKnown() {
		start = host
	}
	text := strings.ToLower(start.Text())
	switch {
	case strings.HasPrefix(text, "https://"):
		return secureScheme
	case strings.HasPrefix(text, "http://"):
		return plainScheme
	case host.IsKnown() && text != "" && !strings.Contains(text, "://"):
		return noScheme
	}

	r, path := attributeBehind(start)
	if r == nil || start.Origins[0].Via != "" || host.HasFallback {
		return unknownScheme
	}
	bareNames := []string{
		"fqdn", "private_fqdn", "private_cluster_config.private_endpoint", "private_cluster_config.public_endpoint",
		strings.ReplaceAll(tfeval.GKEDNSEndpoint, "[0]", ""),
	}
	shape := r.Shape()
	isHost := path == strings.ReplaceAll(shape.Host, "[0]", "")
	switch {
	case isHost && shape.LacksScheme || shape.Platform != "" && slices.Contains(bareNames, path):
		return noScheme
	case isHost:
		return secureScheme
	default:
		return unknownScheme
	}
}

// isClustersOwnHost reports whether a provider dials a cluster that the code tells of. It
// does not if the host is a gateway or a proxy, whose address only has the cluster's name in it.
func isClustersOwnHost(p *wiring.Provider) bool {
	if p.Cluster.Resource == nil && p.Cluster.Foreign == nil {
		return false
	}
	isOnlyName := func(o tfeval.Origin) bool {
		return o.IsCluster() && slices.Contains([]string{"id", "name", "location", "project"}, o.Path)
	}
	return !slices.ContainsFunc(p.Given(wiring.Host).Origins, isOnlyName)
}
