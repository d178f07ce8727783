package doctor

import (
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

const anotherUser = "Unauthorized; or no error, and the apply is made as another user"

func mixedConfig(p *wiring.Provider) []Finding {
	k := p.Kubeconfig
	// A file that only a variable brings in is for environment-override to report.
	readsFile := hasOwnKubeconfig(p) || k.IsRead() && p.Spec.HasDefaultKubeconfig()
	// A provider that finds its kubeconfig as kubectl does cannot be told to leave it out.
	if readsFile && !p.Spec.FindsKubeconfigAsKubectl && !k.Gap.Optional && p.Given(wiring.Host).IsSet() {
		return []Finding{hostAndKubeconfig(p)}
	}
	if credentials := distinctCredentials(p); len(credentials) > 1 {
		return []Finding{severalCredentials(p, credentials)}
	}
	return nil
}

// distinctCredentials returns the block's ways to log in. AKS gives a certificate
// and a password for one user, so what comes with a cluster's certificate is left out.
func distinctCredentials(p *wiring.Provider) []wiring.Setting {
	credentials := slices.DeleteFunc(p.Credentials(), func(setting wiring.Setting) bool { return whyEmpty(p.Given(setting)) != "" })
	ofCertificate := p.Wiring.ClusterBehind(p.Given(wiring.ClientCertificate))
	if slices.Contains(credentials, wiring.Exec) || ofCertificate.Resource == nil {
		return credentials
	}
	return slices.DeleteFunc(credentials, func(setting wiring.Setting) bool {
		return setting != wiring.ClientCertificate && p.Wiring.ClusterBehind(p.Given(setting)).Is(ofCertificate)
	})
}

func hostAndKubeconfig(p *wiring.Provider) Finding {
	keepKubeconfig := func(code providerCode) bool {
		code.remove(wiring.Host, wiring.CA)
		if !p.Kubeconfig.IsPinned {
			pinContext(p, code, p.Target.Context)
		}
		return true
	}
	keepHost := func(code providerCode) bool {
		code.remove(wiring.KubeconfigPath, wiring.KubeconfigPaths, wiring.KubeconfigContext)
		if p.Spec.HasDefaultKubeconfig() {
			code.set(wiring.LoadKubeconfig, "false")
		}
		return true
	}
	// A host is of no use without a login of its own.
	change := keepHost
	if len(p.Credentials()) == 0 {
		change = keepKubeconfig
	}
	f := Finding{
		Severity: Warning,
		Message: fmt.Sprintf("%s has a host of its own and also reads %s. The two are merged field by field, "+
			"so the file's credentials can be sent to this host, and its token beats an exec.", p.Address, p.Kubeconfig.Paths[0]),
		Terraform: anotherUser,
		Advice:    "Use the one or the other.",
	}
	// Only a file that is read by default, beside a whole connection, was never meant to be.
	obstacle := "choose whether the host or the kubeconfig decides"
	namesFile := !p.Given(wiring.KubeconfigPath).IsEmpty() || !p.Given(wiring.KubeconfigPaths).IsEmpty() || p.Kubeconfig.IsPinned
	isWhole := len(p.Credentials()) > 0 && p.Given(wiring.CA).IsSet()
	if isWhole && !namesFile && !codeOf(p).has(wiring.LoadKubeconfig) {
		obstacle = ""
	}
	f.offer(p, obstacle, change)
	return f
}

func severalCredentials(p *wiring.Provider, credentials []wiring.Setting) Finding {
	var names []string
	for _, setting := range credentials {
		names = append(names, p.Spec.Name(setting))
	}
	keepFirst := func(code providerCode) bool {
		surplus := credentials[1:]
		code.remove(surplus...)
		if slices.Contains(surplus, wiring.ClientCertificate) {
			code.remove(wiring.ClientKey)
		}
		if slices.Contains(surplus, wiring.Password) {
			code.remove(wiring.Username)
		}
		return true
	}
	return Finding{
		Severity:  Warning,
		Message:   fmt.Sprintf("%s has %s. Only one decides who it is, and a static one switches an exec off.", p.Address, problem.All(names)),
		Terraform: anotherUser,
		Advice:    "Keep one.",
		Fix:       edit(p, keepFirst),
	}
}
