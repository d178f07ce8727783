package doctor

import (
	"encoding/base64"
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func staleEndpoint(p *wiring.Provider) []Finding {
	hasLiteralHost := p.Given(wiring.Host).Text() != "" && p.Cluster.Resource == nil && p.Upstream == nil && p.Cluster.Foreign == nil
	switch {
	case !hasLiteralHost:
		return nil
	case p.Cluster.IsKeptCurrent():
		return staleCA(p)
	case !p.Cluster.IsRecorded() && !goesThroughTunnel(p):
		return staleHost(p)
	default:
		return nil
	}
}

// staleCA is for a host that is a known cluster's.
func staleCA(p *wiring.Provider) []Finding {
	ca := p.GivenCA()
	// The CA of another known cluster is for mismatched-cluster to report.
	if !same.IsPEM(ca) || same.CA(ca, p.Cluster.CA) == same.Yes || p.Cluster.Differs(p.CACluster()) {
		return nil
	}
	f := staleFinding(p, wiring.CA, "CA", p.Cluster)
	f.Terraform = unknownAuthority
	return []Finding{f}
}

// staleHost is for a host that is no known cluster's. The login or the CA may say whose it was.
func staleHost(p *wiring.Provider) []Finding {
	candidates := p.Wiring.CurrentClustersLike(p.LoginCluster(), p.GivenCA())
	if len(candidates) == 0 || slices.ContainsFunc(candidates, candidates[0].Differs) {
		return nil
	}
	meant := candidates[0]
	// A GKE cluster has several endpoints under one CA, and a context shows only one.
	if meant.Platform == cluster.GKE && same.CA(p.GivenCA(), meant.CA) == same.Yes {
		return nil
	}
	f := staleFinding(p, wiring.Host, "host", meant)
	f.Terraform = "dial tcp: lookup ...: no such host"
	return []Finding{f}
}

func staleFinding(p *wiring.Provider, stale wiring.Setting, what string, now wiring.Cluster) Finding {
	return Finding{
		Severity: Warning,
		at:       placeOf(p, stale),
		Message:  fmt.Sprintf("The %s of %s is not the one that %s has now. The cluster may have been rebuilt.", what, p.Address, now),
		Advice:   "Put in the new values, or read them with hcl --style data.",
		Fix: edit(p, func(code providerCode) bool {
			if stale == wiring.Host {
				code.set(wiring.Host, quote(now.Servers[0]))
			}
			if len(now.CA) > 0 {
				code.set(wiring.CA, "base64decode("+quote(base64.StdEncoding.EncodeToString(now.CA))+")")
			}
			return true
		}),
	}
}

// goesThroughTunnel reports whether the host is meant to be another than the cluster's own.
func goesThroughTunnel(p *wiring.Provider) bool {
	return !p.Given(wiring.TLSServerName).IsEmpty() || p.SkipsTLSCheck()
}
