package doctor

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// Rule is one kind of fault.
type Rule struct {
	Name, Summary string

	check func(*wiring.Wiring) []Finding
}

// Rules lists them all.
func Rules() []Rule {
	return []Rule{
		{Name: "syntax", Summary: "A file cannot be read", check: syntax},
		usedProviderRule("no-provider-config", "Resources use a provider that nothing configures", noProviderConfig),
		usedProviderRule("shared-provider", "Modules that each make a cluster write through one provider", sharedProvider),
		usedProviderRule("split-providers", "A module's kubernetes and helm providers reach different clusters", splitProviders),
		usedProviderRule("mismatched-cluster", "Host, CA and login come from different clusters", mismatchedCluster),
		usedProviderRule("deferred-provider-config", "A provider reads a data source that waits for a resource", deferredProviderConfig),
		usedProviderRule("same-apply", "A provider's cluster is made in the same root", sameApply),
		providerRule("provider-in-module", "A child module configures a provider", providerInModule),
		usedProviderRule("follows-current-context", "A kubeconfig is used with no pinned context", followsCurrentContext),
		usedProviderRule("mixed-config", "Settings from two places are merged", mixedConfig),
		usedProviderRule("environment-override", "A KUBE_ variable changes the target or the user", environmentOverride),
		usedProviderRule("missing-kubeconfig", "The kubeconfig or its context is not here", missingKubeconfig),
		usedProviderRule("expiring-token", "A short-lived token is used where exec would serve", expiringToken),
		usedProviderRule("identity-mismatch", "The login lacks the aws provider's profile or role", identityMismatch),
		usedProviderRule("stale-endpoint", "A literal host or CA is no longer the cluster's", staleEndpoint),
		usedProviderRule("exec-api-version", "The login speaks v1alpha1", execAPIVersion),
		usedProviderRule("helm-syntax", "The helm block is written for another major version", helmSyntax),
		usedProviderRule("removed-argument", "An argument no longer exists", removedArgument),
		usedProviderRule("ca-encoding", "The CA is encoded once too often", caEncoding),
	}
}

// Findings runs every rule, and returns what they find, the gravest first.
func Findings(w *wiring.Wiring) []Finding {
	findings, _ := Examine(w)
	return findings
}

// Examine is like [Findings], and also counts the findings that comments in the code have silenced.
func Examine(w *wiring.Wiring) (findings []Finding, ignored int) { return findingsBy(Rules(), w) }

// FindingsOf is like [Findings] for the rules of some names.
func FindingsOf(w *wiring.Wiring, names ...string) []Finding {
	rules := slices.DeleteFunc(Rules(), func(r Rule) bool { return !slices.Contains(names, r.Name) })
	findings, _ := findingsBy(rules, w)
	return findings
}

func findingsBy(rules []Rule, w *wiring.Wiring) (all []Finding, ignored int) {
	for _, rule := range rules {
		for _, f := range rule.check(w) {
			if f.isIgnored {
				ignored++
				continue
			}
			f.Rule = rule.Name
			f.Root = w.Stack.Name
			f.Env = w.Stack.Env()
			all = append(all, f)
		}
	}
	slices.SortStableFunc(all, func(a, b Finding) int {
		return cmp.Or(
			cmp.Compare(b.Severity.level(), a.Severity.level()),
			cmp.Compare(a.File, b.File),
			cmp.Compare(a.Line, b.Line),
			cmp.Compare(a.providerIndex, b.providerIndex),
		)
	})
	return all, ignored
}

// Defects returns the errors that the rules find in the providers which are in use.
func Defects(w *wiring.Wiring) []wiring.Defect {
	var defects []wiring.Defect
	for _, f := range Findings(w) {
		if f.Severity == Error && f.provider != nil && f.provider.IsUsed() {
			err := problem.New("%s:%d: %s [%s]", f.File, f.Line, strings.TrimSuffix(f.Message, "."), f.Rule).
				Try("for the fix, run: kubectl tfctx doctor " + plain.Shell(w.Stack.Name) + w.Stack.EnvFlag())
			defects = append(defects, wiring.Defect{Provider: f.provider.Address, Err: err})
		}
	}
	return defects
}

// providerCheck finds the faults of one provider.
type providerCheck func(*wiring.Provider) []Finding

// findingKey is the same for the findings of one rule that repeat each other.
type findingKey struct {
	file     string
	start    hcl.Pos
	severity Severity
}

// providerRule makes a rule that checks each provider, and honours ignore comments.
func providerRule(name, summary string, check providerCheck) Rule {
	checkAll := func(w *wiring.Wiring) []Finding {
		var all []Finding
		isReported := map[findingKey]bool{}
		lines := sourceLines{wiring: w, byFile: map[string][]string{}}
		for i, p := range w.Providers {
			for _, f := range check(p) {
				at := cmp.Or(f.at, p.At)
				f.at = at
				f.File = at.Filename
				f.Line = at.Start.Line
				f.providerIndex = i
				f.provider = p
				f.Subject = cmp.Or(f.Subject, p.LocalName())
				f.isIgnored = lines.isIgnored(name, at) || lines.isIgnored(name, p.At)
				// The instances of one block all say the same.
				key := findingKey{file: f.File, start: at.Start, severity: f.Severity}
				if !isReported[key] {
					isReported[key] = true
					all = append(all, f)
				}
			}
		}
		return all
	}
	return Rule{Name: name, Summary: summary, check: checkAll}
}

// usedProviderRule is [providerRule] for a fault that does no harm, and so is only
// a note, in a provider that nothing uses.
func usedProviderRule(name, summary string, check providerCheck) Rule {
	return providerRule(name, summary, func(p *wiring.Provider) []Finding {
		findings := check(p)
		for i := range findings {
			if !p.IsUsed() {
				findings[i].Severity = Note
			}
		}
		return findings
	})
}

func syntax(w *wiring.Wiring) []Finding {
	var all []Finding
	for _, err := range w.Faults() {
		fault, _ := errors.AsType[tfconfig.SyntaxError](err)
		all = append(all, Finding{
			Severity: Error,
			File:     fault.Path,
			Line:     fault.Line,
			Message:  fault.Summary + ".",
			Advice:   "Mend it; until then this root is not checked.",
		})
	}
	return all
}
