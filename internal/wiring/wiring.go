// Package wiring works out, for one stack, the clusters that it makes and the
// cluster that each of its providers reaches, with the evidence.
//
// It sees the machine only through the stack and the user's contexts, so code in a directory and code in
// memory give the same result. What it cannot tell is unknown, with the reason.
package wiring

import (
	"context"
	"errors"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Wiring is how one stack is connected to clusters. It is not for concurrent use.
type Wiring struct {
	Stack *stack.Stack
	Code  *tfconfig.Tree
	// Root is the code as it has been evaluated.
	Root *tfeval.Root
	// State is nil if there is none, or if StateErr says why it cannot be read.
	State    *tfstate.State
	StateErr error

	// Providers are those that talk to a cluster. If the code has a fault,
	// nothing can be said of them, and there are none.
	Providers []*Provider
	// WithoutCluster are those of the same types that are set up to need none, such as an argocd with a server of its own.
	WithoutCluster []*Provider
	// ClusterResources are the resources that make or read a cluster. A fault leaves this empty too.
	ClusterResources []*tfeval.Resource
	// NotInstalled has the addresses of the modules of which nothing is known.
	NotInstalled []string
	Versions     tfconfig.Versions

	evaluation stack.Evaluation
	contexts   *contexts.Set
	// inState has the clusters that the state's resources hold, the best sighting first.
	inState []Cluster
	objects func() []tfstate.Resource
}

// New evaluates a stack, and matches its clusters with the user's contexts. It
// fails only if the stack has no code, or its environment cannot be used.
func New(ctx context.Context, s *stack.Stack, known *contexts.Set) (*Wiring, error) {
	if _, err := s.Chosen(); err != nil {
		return nil, err
	}
	w := &Wiring{Stack: s, contexts: known}
	w.State, w.StateErr = s.State(ctx)
	w.objects = w.objectsInState(ctx)
	var err error
	w.evaluation, err = s.Evaluate(ctx, w.State)
	if err != nil {
		return nil, err
	}
	w.Root = w.evaluation.Root
	w.Code = w.Root.Tree()

	// Finding the providers reads every module, and so finds their faults.
	for m := range w.Root.Modules() {
		if m.Code == nil {
			w.NotInstalled = append(w.NotInstalled, m.Address)
		}
	}
	providers, users := w.findProviders()
	if len(w.Faults()) > 0 {
		return w, nil
	}

	w.Versions = w.Code.Versions()
	w.ClusterResources = w.Root.Clusters()
	w.inState = clustersIn(w.State)
	for _, p := range providers {
		if spec, talksToCluster := specOf(p.Type, w.Versions); talksToCluster {
			w.add(w.newProvider(p, spec, users[p]))
		}
	}
	return w, nil
}

func (w *Wiring) add(p *Provider) {
	if p.NeedsCluster() {
		w.Providers = append(w.Providers, p)
	} else {
		w.WithoutCluster = append(w.WithoutCluster, p)
	}
}

// Faults returns the syntax errors in the stack's files.
func (w *Wiring) Faults() []error { return w.Code.Faults() }

// Gaps says what has kept the wiring from being whole, apart from modules that are not installed.
func (w *Wiring) Gaps() []error {
	var gaps []error
	if err := w.Stack.Undecided(); err != nil {
		gaps = append(gaps, err)
	}
	for _, missing := range w.evaluation.Missing {
		gaps = append(gaps, errors.New(missing))
	}
	return append(gaps, w.evaluation.UpstreamErrors()...)
}

// findProviders returns the providers that have a block, and then those that are
// used without one. It also returns the resources that need a cluster, by provider.
func (w *Wiring) findProviders() ([]*tfeval.Provider, map[*tfeval.Provider][]*tfeval.Resource) {
	var providers []*tfeval.Provider
	for m := range w.Root.Modules() {
		providers = append(providers, m.Providers()...)
	}
	users := map[*tfeval.Provider][]*tfeval.Resource{}
	isUser := func(m *tfeval.Module, b *tfconfig.Block) bool { return needsCluster(m.ProviderType(b), b.Labels[0]) }
	for user := range w.Root.Resources(isUser) {
		p := user.Provider()
		if p == nil {
			continue
		}
		if p.Block == nil && len(users[p]) == 0 {
			providers = append(providers, p)
		}
		users[p] = append(users[p], user)
	}
	return providers, users
}

func clustersIn(state *tfstate.State) []Cluster {
	if state == nil {
		return nil
	}
	sightings := platform.Scan(state, "").Sightings
	slices.SortFunc(sightings, cluster.Compare)
	var clusters []Cluster
	for _, s := range sightings {
		if s.Rank > cluster.Output {
			clusters = append(clusters, Cluster{Facts: same.FactsOf(s), StateAddress: s.Address, UsesEntra: s.Access.Entra})
		}
	}
	return clusters
}

// ProviderOf returns the wiring of one of the evaluator's providers, or nil.
func (w *Wiring) ProviderOf(evaluated *tfeval.Provider) *Provider {
	for _, p := range w.Providers {
		if p.Provider == evaluated {
			return p
		}
	}
	return nil
}

// Defect is something in the code that is sure to keep a provider from working.
type Defect struct {
	// Provider is that provider's address.
	Provider string
	Err      error
}

// TalksToCluster reports whether a type of resource, of a type of provider, is one whose cluster the wiring tells.
func TalksToCluster(providerType, resourceType string) bool {
	return needsCluster(providerType, resourceType)
}

// DefaultProvider returns the root's default one of a type, even if no code uses it, as when
// a plan destroys what the code no longer has. It is nil for a type that talks to no cluster.
// The provider is added to the wiring, and may be one that needs no cluster.
func (w *Wiring) DefaultProvider(providerType string) *Provider {
	evaluated := w.Root.Default(providerType)
	spec, talksToCluster := specOf(providerType, w.Versions)
	if evaluated == nil || !talksToCluster {
		return nil
	}
	for _, p := range slices.Concat(w.Providers, w.WithoutCluster) {
		if p.Provider == evaluated {
			return p
		}
	}
	p := w.newProvider(evaluated, spec, nil)
	w.add(p)
	return p
}
