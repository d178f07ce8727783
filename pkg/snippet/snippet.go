// Package snippet writes the Terraform provider blocks that reach the same
// cluster, as the same user, as a kubeconfig context.
//
// Its output is formatted as "terraform fmt" would, holds no secret, and never
// follows the current context. Text from outside stays text.
package snippet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Style says where a block gets its settings from.
type Style string

// The styles. With none chosen, each context gets the first of Static, Data (on
// AKS alone) and Context that can serve it.
const (
	// Static has the host, CA and login command as literals.
	Static Style = "static"
	// Data reads the cloud's data source, by literal names.
	Data Style = "data"
	// Resource reads the cluster's resource or data source in the same root.
	Resource Style = "resource"
	// Variables reads input variables, which [Values] and [Outputs] supply.
	Variables Style = "variables"
	// Context names the kubeconfig and the context.
	Context Style = "context"
)

// Styles lists every style.
func Styles() []Style { return []Style{Static, Data, Resource, Variables, Context} }

// Provider is a Terraform provider that talks to a cluster.
type Provider string

// The providers.
const (
	Kubernetes Provider = "kubernetes"
	Helm       Provider = "helm"
	Kubectl    Provider = "kubectl"
	Flux       Provider = "flux"
)

// Providers lists those that need nothing but a cluster.
func Providers() []Provider { return []Provider{Kubernetes, Helm, Kubectl} }

// AllProviders adds flux, whose block needs a Git repository too.
func AllProviders() []Provider { return append(Providers(), Flux) }

// Target is a context, and what is known of its cluster.
type Target struct {
	// Context is empty for a cluster that has none yet.
	Context string
	// Cluster has its CA inline. User may be nil.
	Cluster *api.Cluster
	User    *api.AuthInfo
	// Via, if set, is the URL of a forwarded port, which is the host in place of the cluster's server.
	Via string
	// Files hold the context's entries, in order of precedence.
	Files []string

	cluster.Identity
	// Options are the login choices that the context was made with.
	Options platform.Options
	// SecretEnv names variables of the login command whose values are not printed. Each is read from an input variable.
	SecretEnv []string
	// HasPublicWrapper is set if the arguments of the login's wrapper are known to hold no secret.
	HasPublicWrapper bool

	// Address is the cluster's resource or data source in the root that the
	// code is for, and OwnerAddress its resource in the stack that manages it.
	// Either may be unknown.
	Address, OwnerAddress string
	// References, if they have a host, are read in place of the address's attributes.
	References References
}

// References are the expressions by which a root reaches a cluster's parts,
// such as a module's outputs. Certificates and keys are in base64. Each may be empty.
type References struct {
	Host, CA, Certificate, Key, Token string
	// Name is that of an EKS cluster, for its login.
	Name string
	// ID is the one by which a vendor's login program names the cluster.
	ID string
}

// Options shape the code.
type Options struct {
	Style Style
	// Providers defaults to Kubernetes alone.
	Providers []Provider
	// Alias names the blocks of a single target. Aliased gives one an alias
	// after its context, as several always get.
	Alias   string
	Aliased bool
	// Token logs in with a token that Terraform fetches, in place of a command.
	Token bool
	// Helm2 and AWS5 are for providers older than helm 3 and aws 6.
	Helm2, AWS5 bool
	// Required is the state of the module's required_providers block.
	Required Required
	// HasFlux is set if that block has an entry for flux.
	HasFlux bool
	// FluxGit is the expression for flux's git argument. If it is empty, a variable is declared for that.
	FluxGit string
}

// Required says what a module's required_providers block has. A module can have only one.
type Required int

// The states of that block.
const (
	NoBlock Required = iota
	LacksKubectl
	HasKubectl
)

// Check refuses options that make no sense.
func (o Options) Check() error {
	switch {
	case o.Style != "" && !slices.Contains(Styles(), o.Style):
		return fmt.Errorf("%q is not a style: use %s", o.Style, problem.Choices(Styles()))
	case o.Alias != "" && !hclsyntax.ValidIdentifier(o.Alias):
		return fmt.Errorf("%q cannot be an alias: start with a letter, and use letters, digits, _ and -", o.Alias)
	case o.Token && o.Style == Context:
		return errors.New("the context style logs in as the kubeconfig does, and has no token form")
	}
	for _, p := range o.Providers {
		if !slices.Contains(AllProviders(), p) {
			return fmt.Errorf("%q is not a provider: use %s", p, problem.Choices(AllProviders()))
		}
	}
	return nil
}

// Blocks returns the provider blocks for the targets, and what those read. A
// target that cannot be served is left out, and its error is joined to the
// others'. The code is nil only if all are left out.
func Blocks(targets []Target, o Options) ([]byte, error) {
	providers := slices.DeleteFunc(AllProviders(), func(p Provider) bool { return !slices.Contains(o.Providers, p) })
	if len(providers) == 0 {
		providers = []Provider{Kubernetes}
	}
	var d document
	d.require(providers, o)
	if slices.Contains(providers, Flux) && o.FluxGit == "" {
		d.add(fluxGitVariable())
	}
	return d.each(targets, o, func(w *wiring) error {
		if err := w.connect(); err != nil {
			return err
		}
		d.add(w.support...)
		d.providers(w, providers)
		return nil
	})
}

// each wires every target in turn, and returns the document that visit builds.
func (d *document) each(targets []Target, o Options, visit func(*wiring) error) ([]byte, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if o.Alias != "" && len(targets) > 1 {
		return nil, fmt.Errorf("an alias names one context, and there are %d", len(targets))
	}
	var refusals []error
	for i, name := range names(targets) {
		t := targets[i]
		t.User = cmp.Or(t.User, &api.AuthInfo{})
		if t.Cluster == nil || t.Cluster.Server == "" {
			refusals = append(refusals, fmt.Errorf("context %q has no server", t.Context))
		} else if err := visit(&wiring{Target: t, options: o, name: cmp.Or(o.Alias, name), aliased: o.Alias != "" || o.Aliased || len(targets) > 1}); err != nil {
			refusals = append(refusals, err)
		}
	}
	if len(refusals) == len(targets) {
		return nil, errors.Join(refusals...)
	}
	return d.bytes(), errors.Join(refusals...)
}

// names returns an identifier for each target, no two alike. A name that is
// one already is kept, whatever its neighbours are called.
func names(targets []Target) []string {
	names, taken := make([]string, len(targets)), map[string]bool{}
	for _, exactOnly := range []bool{true, false} {
		for i, t := range targets {
			base := identifier(t)
			if names[i] != "" || exactOnly && base != t.Context {
				continue
			}
			names[i] = base
			for n := 2; taken[names[i]]; n++ {
				names[i] = fmt.Sprint(base, "_", n)
			}
			taken[names[i]] = true
		}
	}
	return names
}

func identifier(t Target) string {
	name := t.Context
	if name == t.ID() { // an ARN
		name = t.Name
	}
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	if len(words) == 0 || words[0][0] <= '9' {
		words = slices.Insert(words, 0, "cluster")
	}
	return strings.Join(words, "_")
}
