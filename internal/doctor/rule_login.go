package doctor

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

const anonymous = `User "system:anonymous" cannot create resource; or Unauthorized`

// staticSettings are all that make up a login which is no command.
func staticSettings() []wiring.Setting {
	return []wiring.Setting{wiring.ClientCertificate, wiring.ClientKey, wiring.Token, wiring.Username, wiring.Password}
}

// unusableLogin reports the first of its faults that a provider has.
func unusableLogin(p *wiring.Provider) []Finding {
	for _, check := range []providerCheck{missingAdminConfig, emptyCredentials, gkePassword, execWithoutCredential, gkeCertificate, hostWithoutLogin} {
		if findings := check(p); len(findings) > 0 {
			return findings
		}
	}
	return nil
}

// attributeBehind returns the cluster's resource that a value is sure to come from, and the attribute's path.
func attributeBehind(v tfeval.Value) (*tfeval.Resource, string) {
	if len(v.Origins) != 1 || v.HasFallback || !v.Origins[0].IsCluster() {
		return nil, ""
	}
	return v.Origins[0].Named(), v.Origins[0].Path
}

// whyEmpty says why a credential is sure to be empty though the code gives it, or is "".
func whyEmpty(v tfeval.Value) string {
	r, path := attributeBehind(v)
	switch {
	case r == nil:
		return ""
	case strings.HasPrefix(path, "kube_admin_config.") && r.Setting("local_account_disabled").IsTrue():
		return "with local accounts off, " + r.Address + " has no kube_admin_config"
	case strings.HasPrefix(path, "kube_admin_config.") && r.IsManaged() && r.LacksEntra():
		return "without Entra ID, " + r.Address + " has no kube_admin_config"
	case slices.Contains([]string{"kube_config.client_certificate", "kube_config.client_key", "kube_config.password"}, path) && r.UsesEntra():
		return "with Entra ID, the kube_config of " + r.Address + " has no certificate and no password"
	case strings.HasPrefix(path, "master_auth.client_") && r.IsManaged() && v.Text() == "" && issuesNoCertificate(r):
		return r.Address + " issues no client certificate"
	default:
		return ""
	}
}

func issuesNoCertificate(gke *tfeval.Resource) bool {
	return isOff(gke.Setting("master_auth.client_certificate_config.issue_client_certificate"))
}

// isOff reports whether a setting that is off by default is known to be so.
func isOff(v tfeval.Value) bool { return v.IsKnown() && !v.IsTrue() }

// mayLogInBy reports whether a kubeconfig or any of some settings may give the provider a login.
func mayLogInBy(p *wiring.Provider, settings ...wiring.Setting) bool {
	return p.Kubeconfig.IsRead() || hasAnyCredential(p, settings...)
}

// hasAnyCredential reports whether any of some settings may be other than empty.
func hasAnyCredential(p *wiring.Provider, settings ...wiring.Setting) bool {
	mayWork := func(setting wiring.Setting) bool {
		return !p.Effective(setting).IsEmpty() && whyEmpty(p.Given(setting)) == ""
	}
	return slices.ContainsFunc(settings, mayWork)
}

func missingAdminConfig(p *wiring.Provider) []Finding {
	host := p.Given(wiring.Host)
	reason := whyEmpty(host)
	if reason == "" {
		return nil
	}
	r, _ := attributeBehind(host)
	c := p.Wiring.ClusterOf(r)
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, wiring.Host),
		Message:   fmt.Sprintf("%s reads kube_admin_config, and %s.", p.Address, reason),
		Terraform: "Invalid index: kube_admin_config is empty list of object",
		Advice:    "Take the host and the CA from kube_config, and log in as the cluster allows.",
	}
	fresh, obstacle := connectingSettings(p, c)
	accountsMayVary := r.Setting("local_account_disabled").IsFromVariable && p.Wiring.Stack.HasEnvironments()
	if accountsMayVary || !alwaysReads(p, r) {
		obstacle = "choose how it logs in: the cluster's settings may differ between environments"
	}
	f.offer(p, obstacle, replaceConnection(fresh))
	return []Finding{f}
}

func emptyCredentials(p *wiring.Provider) []Finding {
	credentials := []wiring.Setting{wiring.ClientCertificate, wiring.Token, wiring.Password}
	i := slices.IndexFunc(credentials, func(setting wiring.Setting) bool { return whyEmpty(p.Given(setting)) != "" })
	if i < 0 || mayLogInBy(p, append(credentials, wiring.Exec)...) {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, credentials[i]),
		Message:   fmt.Sprintf("%s has no login: %s.", p.Address, whyEmpty(p.Given(credentials[i]))),
		Terraform: unauthorized,
		Advice:    "Log in as the cluster allows.",
	}
	r, _ := attributeBehind(p.Given(credentials[i]))
	if r.UsesEntra() {
		f.Advice = "Log in with kubelogin or, while local accounts are on, take all from kube_admin_config."
	}
	f.offerLogin(p, staticSettings()...)
	return []Finding{f}
}

func hostWithoutLogin(p *wiring.Provider) []Finding {
	credentials := append(staticSettings(), wiring.Exec)
	// A credential that is empty here may be passed to the apply.
	isLeftToVariable := func(setting wiring.Setting) bool { return codeOf(p).has(setting) && !p.Given(setting).IsSet() }
	mayHaveLogin := mayLogInBy(p, credentials...) || slices.ContainsFunc(credentials, isLeftToVariable)
	if !p.Given(wiring.Host).IsSet() || mayHaveLogin || needsNoLogin(p) {
		return nil
	}
	f := Finding{
		Severity:  Warning,
		Message:   fmt.Sprintf("%s has a host, and no token, certificate, exec or kubeconfig to log in with.", p.Address),
		Terraform: anonymous,
		Advice:    "Give it a login, unless the apply gets KUBE_TOKEN.",
	}
	f.offerLogin(p)
	return []Finding{f}
}

// needsNoLogin reports whether the host may be a proxy that adds one, as kubectl proxy and Tailscale's do.
func needsNoLogin(p *wiring.Provider) bool {
	if isClustersOwnHost(p) {
		return false
	}
	if known := p.Cluster.Context; known != nil {
		return known.IsAnonymous()
	}
	host := p.Given(wiring.Host)
	if !host.IsKnown() {
		return p.Given(wiring.CA).IsEmpty()
	}
	address, err := url.Parse(p.Target.Server)
	if err != nil {
		return true
	}
	return address.Scheme != "https" || strings.Contains(host.Text(), "@") || strings.HasSuffix(address.Hostname(), ".ts.net")
}
