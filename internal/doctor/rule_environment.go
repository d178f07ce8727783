package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// environmentOverride leaves alone a variable that only supplies what the block lacks.
func environmentOverride(p *wiring.Provider) []Finding {
	if namesNoCluster(p) {
		return nil
	}
	changingTarget := variablesChangingTarget(p)
	all := slices.Concat(changingTarget, variablesChangingUser(p))
	if len(all) == 0 {
		return nil
	}
	what := "where it goes"
	if len(changingTarget) == 0 {
		what = "who it is"
	}
	symptom := "no error; the apply succeeds, into another cluster or as another user"
	if hasContextWithoutKubeconfig(p) {
		symptom = fmt.Sprintf("context %q does not exist", p.Effective(wiring.KubeconfigContext).Text())
	}
	return []Finding{{
		Severity:  Warning,
		Message:   fmt.Sprintf("With %s set, the environment changes %s for %s.", problem.All(all), what, p.Address),
		Terraform: symptom,
		Advice:    "Unset it where Terraform runs.",
		Fix:       "# In the shell: unset " + strings.Join(all, " ") + "\n",
	}}
}

func variablesChangingTarget(p *wiring.Provider) []string {
	var variables []string
	if hasOwnKubeconfig(p) {
		variables = variablesFor(p, wiring.Host)
	}
	if hasOwnKubeconfig(p) && !hasHost(p) {
		variables = append(variables, variablesFor(p, wiring.KubeconfigCluster, wiring.KubeconfigContext)...)
	}
	if hasContextWithoutKubeconfig(p) {
		variables = append(variables, p.VariableFor(wiring.KubeconfigContext))
	}
	// Until the host is known, the provider goes to that file's current context.
	if variableAddsKubeconfig(p) && p.Target.Kind == wiring.AfterApply {
		variables = append(variables, p.Kubeconfig.Variable)
	}
	return variables
}

func variablesChangingUser(p *wiring.Provider) []string {
	hasLogin := len(p.Credentials()) > 0 || hasOwnKubeconfig(p)
	if !hasLogin {
		return nil
	}
	variables := variablesFor(p, wiring.Token, wiring.ClientCertificate, wiring.Username)
	if hasOwnKubeconfig(p) {
		variables = append(variables, variablesFor(p, wiring.KubeconfigUser)...)
	}
	if variableAddsKubeconfig(p) && p.Target.Kind != wiring.AfterApply && kubeconfigAddsCredentials(p) {
		variables = append(variables, p.Kubeconfig.Variable)
	}
	return variables
}

// variablesFor returns the variables that supply some settings here.
func variablesFor(p *wiring.Provider, settings ...wiring.Setting) []string {
	var variables []string
	for _, setting := range settings {
		if variable := p.VariableFor(setting); variable != "" {
			variables = append(variables, variable)
		}
	}
	return variables
}

func hasHost(p *wiring.Provider) bool { return !p.Given(wiring.Host).IsEmpty() }

// hasOwnKubeconfig reports whether the provider reads a file that no variable has named.
func hasOwnKubeconfig(p *wiring.Provider) bool {
	return p.Kubeconfig.IsRead() && p.Kubeconfig.Variable == ""
}

// variableAddsKubeconfig reports whether a provider with a host reads a file only because of a variable.
func variableAddsKubeconfig(p *wiring.Provider) bool {
	return hasHost(p) && p.Kubeconfig.Variable != "" && !p.Spec.HasDefaultKubeconfig()
}

func hasContextWithoutKubeconfig(p *wiring.Provider) bool {
	isNamedByVariable := p.VariableFor(wiring.KubeconfigContext) != ""
	return isNamedByVariable && hasHost(p) && !p.Kubeconfig.IsRead() && p.Spec.ContextNeedsKubeconfig
}

// kubeconfigAddsCredentials reports whether the file's user has a kind of credential that the block lacks.
func kubeconfigAddsCredentials(p *wiring.Provider) bool {
	user := p.Kubeconfig.User
	if user == nil {
		return false
	}
	hasCertificate := len(user.ClientCertificateData) > 0 || user.ClientCertificate != ""
	addsToken := user.Token != "" && !p.Given(wiring.Token).IsSet()
	addsCertificate := hasCertificate && !p.Given(wiring.ClientCertificate).IsSet()
	return addsToken || addsCertificate
}
