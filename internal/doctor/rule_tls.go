package doctor

import (
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// endpointTLS reports the first of its faults that a provider has.
func endpointTLS(p *wiring.Provider) []Finding {
	for _, check := range []providerCheck{dnsEndpointWithCA, insecureWithCA, decodedTwice, schemeTwice, dialledWithoutTLS} {
		if findings := check(p); len(findings) > 0 {
			return findings
		}
	}
	return nil
}

// hasPublicCertificate reports whether a host is one of Google's front ends, which no cluster's CA has signed.
func hasPublicCertificate(host tfeval.Value) bool {
	name := hostnameOf(host.Text())
	if strings.HasSuffix(name, ".gke.goog") || strings.Contains(host.Parts()[0].Text(), "connectgateway.googleapis.com") {
		return true
	}
	r, path := attributeBehind(host)
	if path == "endpoint" && r.Type() == "google_container_cluster" {
		return r.Setting("control_plane_endpoints_config.ip_endpoints_config.enabled").Text() == "false"
	}
	return path == strings.ReplaceAll(tfeval.GKEDNSEndpoint, "[0]", "")
}

func hostnameOf(host string) string {
	address, err := url.Parse("//" + withoutScheme(host))
	if err != nil {
		return ""
	}
	return address.Hostname()
}

func dnsEndpointWithCA(p *wiring.Provider) []Finding {
	ca := p.Given(wiring.CA)
	host := p.Given(wiring.Host)
	_, path := attributeBehind(ca)
	isClustersCA := path == "master_auth.cluster_ca_certificate" || len(ca.Foreign) > 0 || p.CACluster().IsRecorded() ||
		p.Cluster.StateAddress != "" && same.CA(p.GivenCA(), p.Cluster.CA) == same.Yes
	if !isClustersCA || !ca.IsSet() || !hasPublicCertificate(host) {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, wiring.CA),
		Message:   fmt.Sprintf("The host of %s is a name of Google's, such as GKE's DNS endpoint. A public CA signs that, and the cluster's does not.", p.Address),
		Terraform: unknownAuthority,
		Advice:    "Drop the CA.",
	}
	obstacle := ""
	if r, _ := attributeBehind(host); p.Wiring.Stack.HasEnvironments() && (host.IsFromVariable || r != nil && hasVariableEndpoint(r)) {
		obstacle = "another environment may use an endpoint that needs the CA, so choose the CA as the host is chosen"
	}
	f.offer(p, obstacle, func(code providerCode) bool {
		code.remove(wiring.CA)
		// Without a CA, a bare name would be dialled without TLS.
		if schemeOf(host) == noScheme && code.has(wiring.Host) {
			code.set(wiring.Host, withScheme(code.find(wiring.Host).value))
		}
		return true
	})
	return []Finding{f}
}

func hasVariableEndpoint(gke *tfeval.Resource) bool {
	return gke.Setting("control_plane_endpoints_config.ip_endpoints_config.enabled").IsFromVariable
}

func insecureWithCA(p *wiring.Provider) []Finding {
	if !p.Effective(wiring.Insecure).IsTrue() || !p.Given(wiring.CA).IsSet() {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, wiring.Insecure),
		Message:   fmt.Sprintf("%s has both a CA and insecure, and the client takes only one.", p.Address),
		Terraform: "specifying a root certificates file with the insecure flag is not allowed",
		Advice:    "Drop insecure.",
	}
	if variable := p.VariableFor(wiring.Insecure); variable != "" {
		f.Advice = "Unset " + variable + " where Terraform runs."
		f.Fix = "# In the shell: unset " + variable + "\n"
		f.Manual = "the fault is in the environment, not in a file"
		return []Finding{f}
	}
	obstacle := ""
	if p.Given(wiring.Insecure).IsFromVariable && p.Given(wiring.CA).IsFromVariable {
		obstacle = "choose which of the two variables to give"
	}
	f.offer(p, obstacle, func(code providerCode) bool {
		code.remove(wiring.Insecure)
		return true
	})
	return []Finding{f}
}

func decodedTwice(p *wiring.Provider) []Finding {
	faulty := slices.DeleteFunc(pemSettings(), func(setting wiring.Setting) bool { return surplusLayers(p, setting) >= 0 })
	if len(faulty) == 0 {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, faulty[0]),
		Message:   fmt.Sprintf("The %s of %s is decoded from base64 once too often.", nameOfPEM(faulty[0]), p.Address),
		Terraform: `Call to function "base64decode" failed: failed to decode base64 data`,
		Advice:    "Drop one base64decode.",
	}
	f.offer(p, whyEncodingMayVary(p, faulty), func(code providerCode) bool {
		for _, setting := range faulty {
			if !code.has(setting) {
				return false
			}
			inner, isDecoded := argumentOf("base64decode", code.find(setting).value)
			if !isDecoded {
				return false
			}
			code.set(setting, inner)
		}
		return true
	})
	return []Finding{f}
}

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
	if scheme != plainScheme && (scheme != noScheme || choosesTLS) {
		return nil
	}
	// A proxy, such as kubectl's, speaks plain HTTP and needs no login.
	needsTLS := p.Cluster.Resource != nil || p.Cluster.Foreign != nil || host.IsKnown() && len(p.Credentials()) > 0 && !isLoopback(hostnameOf(host.Text()))
	if !needsTLS {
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

func isLoopback(hostname string) bool {
	return hostname == "localhost" || net.ParseIP(hostname).IsLoopback()
}
