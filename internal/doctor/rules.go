package doctor

import (
	"cmp"
	"errors"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// Rule is one kind of fault.
type Rule struct {
	Name, Summary string

	check func(*wiring.Wiring) []Finding
	// manual says what a person has to choose, for a finding that has no way to be mended.
	manual string
}

// Rules lists them all. Among findings on one line, those of the earlier rule come first.
func Rules() []Rule {
	const twoStacks = "choose how to split the root into two stacks"
	return []Rule{
		{Name: "syntax", Summary: "A file cannot be read", check: syntax, manual: "mend the file by hand"},
		{Name: "provider-source", Summary: "A module asks for another provider than the one that is meant", check: providerSource},
		usedProviderRule("no-provider-config", "Resources use a provider that nothing configures", noProviderConfig),
		providerRule("orphaned-objects", "A cluster is switched off, and its objects are not", orphanedObjects).
			leaves("choose whether to switch the cluster on, or to destroy or forget its objects"),
		usedProviderRule("shared-provider", "Modules that each make a cluster write through one provider", sharedProvider).leaves(wouldMove),
		usedProviderRule("split-providers", "A module's kubernetes and helm providers reach different clusters", splitProviders).leaves(wouldMove),
		usedProviderRule("mismatched-cluster", "Host, CA and login come from different clusters", mismatchedCluster).
			leaves("choose which of the clusters is meant"),
		usedProviderRule("deferred-provider-config", "A provider reads a data source that waits for a resource", deferredProviderConfig),
		usedProviderRule("same-apply", "A provider's cluster is made in the same root", sameApply).leaves(twoStacks),
		providerRule("provider-in-module", "A child module configures a provider", providerInModule),
		usedProviderRule("follows-current-context", "A kubeconfig is used with no pinned context", followsCurrentContext),
		usedProviderRule("mixed-config", "Settings from two places are merged", mixedConfig).leaves("choose which login it keeps"),
		usedProviderRule("environment-override", "A KUBE_ variable changes the target or the user", environmentOverride).
			leaves("the fault is in the environment, not in a file"),
		usedProviderRule("missing-kubeconfig", "The kubeconfig or its context is not here", missingKubeconfig).
			leaves("choose whether to write that kubeconfig or context, or to name another"),
		usedProviderRule("generated-kubeconfig", "A provider reads a kubeconfig that the same root writes", generatedKubeconfig),
		usedProviderRule("expiring-token", "A short-lived token is used where exec would serve", expiringToken),
		usedProviderRule("identity-mismatch", "The login lacks the aws provider's profile or role", identityMismatch),
		usedProviderRule("stale-endpoint", "A literal host or CA is no longer the cluster's", staleEndpoint).
			leaves("choose whether the objects belong in the cluster as it is now"),
		usedProviderRule("exec-api-version", "The login speaks v1alpha1", execAPIVersion),
		usedProviderRule("helm-syntax", "The helm block is written for another major version", helmSyntax),
		usedProviderRule("removed-argument", "An argument no longer exists", removedArgument),
		usedProviderRule("ca-encoding", "A certificate or a key is encoded once too often", caEncoding),
		usedProviderRule("unusable-login", "The provider has no login that its cluster takes", unusableLogin),
		usedProviderRule("endpoint-tls", "The host and the TLS settings do not go together", endpointTLS),
		usedProviderRule("login-program", "The login program may not be where Terraform runs", loginProgram).
			leaves("choose whether to install the program, or to log in another way"),
		usedProviderRule("no-cluster-access", "An EKS cluster admits nobody", noClusterAccess).
			leaves("the fix grants access, so choose who gets it"),
		usedProviderRule("access-order", "Objects do not wait for the access that they need", accessOrder),
		usedProviderRule("private-endpoint", "The cluster has only a private endpoint", privateEndpoint).
			leaves("choose how the run gets into the cluster's network"),
		{Name: "local-exec-context", Summary: "A provisioner runs kubectl or helm with no context", check: localExecContext},
	}
}

const wouldMove = "the fix would move objects to another cluster, so choose what becomes of those that are there"

func (r Rule) leaves(manual string) Rule {
	r.manual = manual
	return r
}

// providerCheck finds the faults of one provider.
type providerCheck func(*wiring.Provider) []Finding

// providerRule makes a rule that checks each provider.
func providerRule(name, summary string, check providerCheck) Rule {
	checkAll := func(w *wiring.Wiring) []Finding { return inEachProvider(w, check) }
	return Rule{Name: name, Summary: summary, check: checkAll}
}

func inEachProvider(w *wiring.Wiring, check providerCheck) []Finding {
	var all []Finding
	for i, p := range w.Providers {
		for _, f := range check(p) {
			f.at = cmp.Or(f.at, p.At)
			f.providerIndex = i
			f.provider = p
			f.around = append(f.around, p.At)
			f.Subject = cmp.Or(f.Subject, p.LocalName())
			all = append(all, f)
		}
	}
	return all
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
