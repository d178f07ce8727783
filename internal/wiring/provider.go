package wiring

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Provider is one configuration of a provider that talks to a cluster, as it
// would configure itself on this machine.
type Provider struct {
	*tfeval.Provider

	Wiring *Wiring
	Spec   Spec
	// At is its block or, if it has none, its first use.
	At hcl.Range
	// Users are the resources and data sources that go through it.
	Users []*tfeval.Resource

	// Mode is the one of its row's modes that is on, if any is.
	Mode Mode
	// Obstacle says why it is not known how the provider connects. Its Spec then has no settings.
	Obstacle tfeval.Gap
	// Settings is the part of its block that has the connection.
	Settings   tfeval.Value
	Kubeconfig Kubeconfig
	// Cluster is all that is known of the cluster that it reaches, and Target sums that up.
	Cluster Cluster
	Target  Target
	// Upstream is the data source through which another stack chooses that cluster, or nil.
	Upstream *tfeval.Resource

	// inline is nil unless the block has a whole kubeconfig.
	inline *inlineKubeconfig
}

func (w *Wiring) newProvider(evaluated *tfeval.Provider, spec Spec, users []*tfeval.Resource) *Provider {
	p := &Provider{Provider: evaluated, Wiring: w, Spec: spec, Users: users, Settings: evaluated.Config}
	if spec.Nested != "" {
		p.Settings = evaluated.Config.Get(spec.Nested)
	}
	if evaluated.Block != nil {
		p.At = evaluated.Block.At
	} else if len(users) > 0 {
		p.At = PlaceInRoot(users[0])
	}
	p.chooseMode()
	p.inline = p.readInlineKubeconfig()
	p.Kubeconfig = p.readKubeconfig()
	p.Target, p.Cluster = p.findTarget()
	for _, setting := range []Setting{Host, KubeconfigText, KubeconfigPath, KubeconfigContext} {
		p.Upstream = cmp.Or(p.Upstream, p.Given(setting).Upstream())
	}
	return p
}

// CopyDoubt returns an error if the provider's cluster is known only from the copy
// of another stack's outputs that the last apply left in the state.
func (p *Provider) CopyDoubt() error {
	// A plan has read its copy anew, and the apply goes by that.
	if p.Upstream == nil || p.Wiring.Stack.Plan() != nil {
		return nil
	}
	isRead, err := p.Upstream.IsUpstreamRead()
	hasCopy := !p.Upstream.State().IsNull()
	switch {
	case isRead:
		return nil
	case hasCopy && err != nil:
		return fmt.Errorf("the cluster of %s is as of the last apply: the state that %s names cannot be read: %w", p.Address, p.Upstream.Address, err)
	case hasCopy:
		return fmt.Errorf("the cluster of %s is as of the last apply: the state that %s names has not been read", p.Address, p.Upstream.Address)
	case err != nil:
		return fmt.Errorf("the state that %s names cannot be read: %w", p.Upstream.Address, err)
	default:
		return nil
	}
}

// PlaceInRoot returns a resource's block or, for one in a module, the root's call that leads to it.
func PlaceInRoot(r *tfeval.Resource) hcl.Range {
	if r.Module.IsRoot() {
		return r.Block.At
	}
	return r.Module.Top().Call.At
}

// IsUsed reports whether a resource that is sure to exist goes through the provider.
func (p *Provider) IsUsed() bool {
	return slices.ContainsFunc(p.Users, func(r *tfeval.Resource) bool { return r.Certain })
}

// MayBeUsed reports whether any resource goes through the provider, or may in a unit's module that is not here.
func (p *Provider) MayBeUsed() bool { return len(p.Users) > 0 || p.Wiring.evaluation.LacksSource }

// Given returns a setting as the provider's block has it. One that the provider lacks is null.
func (p *Provider) Given(setting Setting) tfeval.Value {
	if !p.Spec.Has(setting) {
		return tfeval.Value{}
	}
	return p.Settings.Get(p.Spec.Name(setting))
}

// Effective returns a setting as the provider would have it: from its block, or
// else from the environment.
func (p *Provider) Effective(setting Setting) tfeval.Value {
	if variable := p.VariableFor(setting); variable != "" {
		return tfeval.Text(p.getenv(variable))
	}
	return p.Given(setting)
}

// VariableFor returns the name of the variable that supplies a setting here, or "" if none does.
func (p *Provider) VariableFor(setting Setting) string {
	variable := p.Spec.Arguments[setting].Variable
	if variable == "" || p.getenv(variable) == "" || !p.Given(setting).IsNull() || p.ignoresVariables() {
		return ""
	}
	return variable
}

func (p *Provider) ignoresVariables() bool { return p.Spec.VariablesNeedNested && p.Settings.IsEmpty() }

func (p *Provider) getenv(name string) string { return p.Wiring.Stack.Environment().Get(name) }

// GivenCA returns the CA that the block has, if its text is known.
func (p *Provider) GivenCA() []byte { return []byte(p.Given(CA).Text()) }

// SkipsTLSCheck reports whether the block is known to switch the check of the server's certificate off.
func (p *Provider) SkipsTLSCheck() bool { return p.Given(Insecure).Text() == "true" }

// Credentials returns the ways to log in that the block is sure to have.
func (p *Provider) Credentials() []Setting {
	var given []Setting
	for _, setting := range []Setting{Exec, ClientCertificate, Token, Password} {
		if p.Given(setting).IsSet() {
			given = append(given, setting)
		}
	}
	return given
}
