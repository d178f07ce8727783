package doctor

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func schemeTwice(p *wiring.Provider) []Finding {
	host := p.Given(wiring.Host)
	parts := host.Parts()
	isTwice := len(parts) > 1 && parts[0].Text() == "https://" && schemeOf(parts[1]) == secureScheme
	if !isTwice && !strings.HasPrefix(host.Text(), "https://https://") {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, wiring.Host),
		Message:   fmt.Sprintf("The host of %s starts with https:// twice.", p.Address),
		Terraform: "dial tcp: lookup https: no such host",
		Advice:    "Drop the https:// that the code adds.",
	}
	f.offer(p, whyHostMayVary(p), func(code providerCode) bool {
		if !code.has(wiring.Host) {
			return false
		}
		rest, addsScheme := strings.CutPrefix(code.find(wiring.Host).value, `"https://`)
		code.set(wiring.Host, withoutTemplate(`"`+rest))
		return addsScheme
	})
	return []Finding{f}
}

func whyHostMayVary(p *wiring.Provider) string {
	if p.Given(wiring.Host).IsFromVariable && p.Wiring.Stack.HasEnvironments() {
		return "choose whether the variable has the scheme, in every environment"
	}
	return ""
}

func dialledWithoutTLS(p *wiring.Provider) []Finding {
	host := p.Given(wiring.Host)
	// With no scheme, any of these makes the provider choose https.
	choosesTLS := !p.Effective(wiring.CA).IsEmpty() || !p.Effective(wiring.ClientCertificate).IsEmpty() || !isOff(p.Effective(wiring.Insecure))
	scheme := schemeOf(host)
	isPlain := scheme == plainScheme || scheme == noScheme && !choosesTLS
	if !isPlain {
		return nil
	}
	// A proxy, such as kubectl's, speaks plain HTTP and needs no login.
	logsIn := host.IsKnown() && len(p.Credentials()) > 0 && !looksLikeProxy(host.Text())
	if !isClustersOwnHost(p) && !logsIn {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, wiring.Host),
		Message:   fmt.Sprintf("The host of %s would be dialled without TLS, and so with no login.", p.Address),
		Terraform: `Post "http://...": connection refused; or the server rejected our request for an unknown reason`,
		Advice:    "Put https:// before it.",
	}
	obstacle := whyHostMayVary(p)
	if !choosesTLS && p.Cluster.Resource != nil && !hasPublicCertificate(host) {
		f.Advice = "Put https:// before it, and give it the cluster's CA."
	}
	f.offer(p, obstacle, func(code providerCode) bool { return secureHost(p, code, !choosesTLS && !hasPublicCertificate(host)) })
	return []Finding{f}
}

// secureHost adds the scheme and, if that is wanted and can be referred to, the cluster's CA.
func secureHost(p *wiring.Provider, code providerCode, needsCA bool) bool {
	given := code.find(wiring.Host)
	if given == nil || schemeOf(p.Given(wiring.Host)) == plainScheme && !strings.HasPrefix(given.value, `"http://`) {
		return false
	}
	given.value = withScheme(given.value)
	if !needsCA || p.Cluster.Resource == nil {
		return true
	}
	references, _ := p.Cluster.Resource.References("")
	code.set(wiring.CA, decoded(references.CA, 1))
	return references.CA != "" && p.Module.IsRoot() && alwaysReads(p, p.Cluster.Resource)
}

// looksLikeProxy reports whether a host is on this machine, or has a port on which plain HTTP is usual.
func looksLikeProxy(host string) bool {
	address, err := url.Parse("//" + withoutScheme(host))
	if err != nil {
		return false
	}
	isLoopback := address.Hostname() == "localhost" || net.ParseIP(address.Hostname()).IsLoopback()
	return isLoopback || slices.Contains([]string{"80", "8001", "8080"}, address.Port())
}
