package wiring

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// This file finds the kubeconfig entries that a provider's connection starts from.

// ErrCannotStart is the error for settings that the provider refuses before it
// connects. Its message goes after the provider's name.
var ErrCannotStart = errors.New("cannot start")

// kubeconfigEntries returns copies of the entries that the provider reads, or empty ones.
func (p *Provider) kubeconfigEntries() (Connection, error) {
	if p.inline != nil {
		return p.inline.entries()
	}
	empty := Connection{Cluster: api.NewCluster(), User: api.NewAuthInfo()}
	if p.execSkipsKubeconfig() {
		if p.Effective(Host).IsEmpty() {
			return Connection{}, problem.New("%w: with an exec it reads no kubeconfig, so it dials localhost:80", ErrCannotStart).
				Try("give it a host, or take the exec out")
		}
		return empty, nil
	}

	k := p.Kubeconfig
	if !k.IsKnown() {
		return Connection{}, errors.New(k.Gap.String())
	}
	if user := p.Effective(KubeconfigUser); !user.IsKnown() {
		return Connection{}, errors.New(user.Gap.String())
	}
	if err := p.checkKubeconfig(); err != nil {
		return Connection{}, err
	}
	return Connection{Cluster: cmp.Or(k.Cluster, empty.Cluster).DeepCopy(), User: cmp.Or(k.User, empty.User).DeepCopy()}, nil
}

// execSkipsKubeconfig goes by the state, which names the source of each resource's provider.
func (p *Provider) execSkipsKubeconfig() bool {
	fork := p.Spec.ExecSkipsKubeconfigIn
	if fork == "" || !p.Given(Exec).IsSet() || p.Wiring.State == nil {
		return false
	}
	return slices.ContainsFunc(p.Wiring.State.Resources, func(r tfstate.Resource) bool {
		return strings.Contains(r.Provider, "/"+fork+`"`)
	})
}

// checkKubeconfig fails if the provider names a file or an entry that is not there.
// That stops a provider even if its block has all that a connection needs.
func (p *Provider) checkKubeconfig() error {
	k := p.Kubeconfig
	fault := p.kubeconfigFault()
	switch {
	case fault == "":
		return nil
	case k.Writer != nil:
		return fmt.Errorf("%s, and %s may write it", fault, k.Writer.Address)
	case p.Spec.HasDefaultKubeconfig() && p.Spec.Has(LoadKubeconfig):
		return problem.New("%w: %s", ErrCannotStart, fault).Try("mend that or, if it needs no kubeconfig, set load_config_file = false")
	default:
		return problem.New("%w: %s", ErrCannotStart, fault).Try("mend that, or take the setting out of its block and the environment")
	}
}

// kubeconfigFault says what is not there, or is "".
func (p *Provider) kubeconfigFault() string {
	k := p.Kubeconfig
	// Among several files, one that is missing is passed over.
	if k.Unreadable != "" && len(k.Paths) == 1 {
		return "its kubeconfig, " + k.Unreadable + ", is missing or cannot be read"
	}
	isMissing := map[Setting]bool{
		KubeconfigContext: k.Config.Contexts[k.Context] == nil && (k.IsRead() || p.Spec.ContextNeedsKubeconfig),
		KubeconfigCluster: k.Cluster == nil && k.IsRead(),
		KubeconfigUser:    k.User == nil && k.IsRead(),
	}
	for _, setting := range []Setting{KubeconfigContext, KubeconfigCluster, KubeconfigUser} {
		name := p.Effective(setting)
		if !name.IsEmpty() && isMissing[setting] {
			source := cmp.Or(p.VariableFor(setting), p.Spec.Name(setting))
			return fmt.Sprintf("%s names %s, which is in no kubeconfig that it reads", source, Printable(name))
		}
	}
	return ""
}
