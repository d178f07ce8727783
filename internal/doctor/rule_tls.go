package doctor

import (
	"fmt"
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
	isAsInState := p.Cluster.StateAddress != "" && same.CA(p.GivenCA(), p.Cluster.CA) == same.Yes
	isClustersCA := path == "master_auth.cluster_ca_certificate" || len(ca.Foreign) > 0 || p.CACluster().IsRecorded() || isAsInState
	// A bundle may have the public CAs too.
	isBundle := len(ca.Parts()) > 1 || slices.ContainsFunc(ca.Origins, isMoreThanDecoded) || strings.Count(ca.Text(), "-----BEGIN ") > 1
	if !isClustersCA || isBundle || !ca.IsSet() || !hasPublicCertificate(host) {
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
	r, _ := attributeBehind(host)
	hostMayVary := host.IsFromVariable || r != nil && hasVariableEndpoint(r)
	if hostMayVary && p.Wiring.Stack.HasEnvironments() {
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

func isMoreThanDecoded(o tfeval.Origin) bool {
	return slices.ContainsFunc(strings.Fields(o.Via), func(function string) bool {
		return !slices.Contains([]string{"base64decode", "base64encode", "chomp", "trimspace"}, function)
	})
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
