// Package doctor says, from code alone, which cluster each provider reaches and
// what will go wrong. A false error is worse than a missed one, so a rule fires
// only on what is known. Each rule has a file, and a section in docs/doctor.md.
package doctor

import (
	"cmp"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Severity is how sure a finding is to do harm.
type Severity string

// The severities.
const (
	Note    Severity = "note"
	Warning Severity = "warning"
	Error   Severity = "error"
)

// Severities lists them, the least first.
func Severities() []Severity { return []Severity{Note, Warning, Error} }

// AtLeast compares severities.
func (s Severity) AtLeast(other Severity) bool {
	return slices.Index(Severities(), s) >= slices.Index(Severities(), other)
}

// Finding is one fault. Its JSON is read by scripts, so keys are only ever added.
type Finding struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line"`
	// Message says what is wrong, and Terraform how that shows there.
	Message   string `json:"message"`
	Terraform string `json:"terraform,omitempty"`
	// Advice says what to do, and Fix is the HCL for it.
	Advice string `json:"advice"`
	Fix    string `json:"fix"`

	// at is the place, if that is not the provider's block.
	at hcl.Range
}

// Rule is one kind of fault.
type Rule struct {
	Name, Summary string

	check func(*wiring) []Finding
	// atInit is set for a fault that Terraform refuses even in a provider that nothing uses.
	atInit bool
}

// Rules lists them all.
func Rules() []Rule {
	return []Rule{
		{"syntax", "A file cannot be read", nil, true},
		{"no-provider-config", "Resources use a provider that nothing configures", noProviderConfig, false},
		{"shared-provider", "Modules that each make a cluster write through one provider", sharedProvider, false},
		{"split-providers", "A module's kubernetes and helm providers reach different clusters", splitProviders, false},
		{"mismatched-cluster", "Host, CA and login come from different clusters", mismatchedCluster, false},
		{"deferred-provider-config", "A provider reads a data source that waits for a resource", deferredProviderConfig, false},
		{"same-apply", "A provider's cluster is made in the same root", sameApply, false},
		{"provider-in-module", "A child module configures a provider", providerInModule, true},
		{"follows-current-context", "A kubeconfig is used with no pinned context", followsCurrentContext, false},
		{"mixed-config", "Settings from two places are merged", mixedConfig, false},
		{"environment-override", "A KUBE_ variable changes the target or the user", environmentOverride, false},
		{"missing-kubeconfig", "The kubeconfig or its context is not here", missingKubeconfig, false},
		{"expiring-token", "A short-lived token is used where exec would serve", expiringToken, false},
		{"identity-mismatch", "The login lacks the aws provider's profile or role", identityMismatch, false},
		{"stale-endpoint", "A literal host or CA is no longer the cluster's", staleEndpoint, false},
		{"exec-api-version", "The login speaks v1alpha1", execAPIVersion, false},
		{"helm-syntax", "The helm block is written for another major version", helmSyntax, false},
		{"removed-argument", "An argument no longer exists", removedArgument, false},
		{"ca-encoding", "The CA is encoded once too often", caEncoding, false},
	}
}

// Root is one that has been evaluated.
type Root struct {
	// State is nil if there is none.
	State     *tfstate.State
	Providers []Provider
	// Unseen has the modules that are not installed, and of which nothing is known.
	Unseen []string

	code     *tfconfig.Tree
	eval     *tfeval.Root
	versions tfconfig.Versions
	// made has the resources that make or read a cluster, and known the clusters in state and in the kubeconfig.
	made    []*tfeval.Resource
	known   []ref
	wirings []*wiring
}

// Provider is one configuration of the kubernetes, helm or kubectl provider.
type Provider struct {
	*tfeval.Provider

	// At is its block or, if it has none, its first use.
	At     hcl.Range
	Users  []*tfeval.Resource
	Target Target
}

// Open evaluates the code in dir. If that has a fault, nothing can be said of its providers.
func Open(code *tfconfig.Tree, eval *tfeval.Root, state *tfstate.State, contexts Contexts) *Root {
	r := &Root{State: state, code: code, eval: eval}
	users := map[*tfeval.Provider][]*tfeval.Resource{}
	var providers []*tfeval.Provider
	for m := range r.eval.Modules() {
		if providers = append(providers, m.Providers()...); m.Code == nil {
			r.Unseen = append(r.Unseen, m.Address)
		}
	}
	for user := range r.eval.Resources(usesCluster) {
		if p := user.Provider(); p != nil {
			if users[p] = append(users[p], user); p.Block == nil && len(users[p]) == 1 {
				providers = append(providers, p)
			}
		}
	}
	if len(r.code.Faults()) > 0 {
		return r
	}
	r.versions, r.made, r.known = r.code.Versions(), r.eval.Clusters(), slices.Concat(sighted(state), contexts)
	for _, p := range providers {
		if talksToCluster(p.Type) {
			w := r.wire(p, users[p])
			r.wirings, r.Providers = append(r.wirings, w), append(r.Providers, w.Provider)
		}
	}
	return r
}

func talksToCluster(providerType string) bool {
	return providerType == kubernetes || providerType == helm || providerType == kubectl
}

func usesCluster(m *tfeval.Module, b *tfconfig.Block) bool {
	offline := []string{"helm_template", "helm_repository", "kubectl_file_documents", "kubectl_path_documents", "kubectl_filename_list", "kubectl_kustomize_documents"}
	return talksToCluster(m.ProviderType(b)) && !slices.Contains(offline, b.Labels[0])
}

// Findings runs the rules.
func (r *Root) Findings() []Finding {
	all := r.syntax()
	for _, w := range r.wirings {
		for _, rule := range Rules()[1:] {
			for _, f := range rule.check(w) {
				at := cmp.Or(f.at, w.At)
				if f.Rule, f.File, f.Line, f.at = rule.Name, at.Filename, at.Start.Line, (hcl.Range{}); !rule.atInit && !w.isUsed() {
					f.Severity = Note
				}
				// The instances of one block say the same.
				repeats := slices.ContainsFunc(all, func(g Finding) bool {
					return g.Rule == f.Rule && g.File == f.File && g.Line == f.Line && g.Severity == f.Severity
				})
				if !repeats && !ignored(rule.Name, at, w.At) {
					all = append(all, f)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(slices.Index(Severities(), b.Severity)-slices.Index(Severities(), a.Severity), cmp.Compare(a.File, b.File), a.Line-b.Line)
	})
	return all
}

func (r *Root) syntax() (all []Finding) {
	for _, err := range r.code.Faults() {
		fault, _ := errors.AsType[tfconfig.SyntaxError](err)
		all = append(all, Finding{
			Rule: "syntax", Severity: Error, File: fault.Path, Line: fault.Line, Message: fault.Summary + ".",
			Advice: "Mend it; until then this root is not checked.",
		})
	}
	return all
}

// Faults returns those that kept the root from being evaluated.
func (r *Root) Faults() []error { return r.code.Faults() }

// IsPartial reports whether the root is too large to have been evaluated in full.
func (r *Root) IsPartial() bool { return r.eval.Exhausted() }
