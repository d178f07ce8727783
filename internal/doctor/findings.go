package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// This file runs the rules.

// Findings runs every rule, and returns what they find, the gravest first.
func Findings(w *wiring.Wiring) []Finding {
	findings, _ := findingsBy(Rules(), w)
	return findings
}

// FindingsOf is like [Findings] for the rules of some names.
func FindingsOf(w *wiring.Wiring, names ...string) []Finding {
	rules := slices.DeleteFunc(Rules(), func(r Rule) bool { return !slices.Contains(names, r.Name) })
	findings, _ := findingsBy(rules, w)
	return findings
}

// findingKey is the same for findings that repeat each other, as those of one block's instances do.
type findingKey struct {
	rule, file string
	start      hcl.Pos
	severity   Severity
}

// findingsBy also counts the findings that comments in the code have silenced.
func findingsBy(rules []Rule, w *wiring.Wiring) (all []Finding, ignored int) {
	lines := sourceLines{wiring: w, byFile: map[string][]string{}}
	isReported := map[findingKey]bool{}
	for _, rule := range rules {
		for _, f := range rule.check(w) {
			f.complete(rule, w)
			key := findingKey{rule: rule.Name, file: f.File, start: f.at.Start, severity: f.Severity}
			switch {
			case isReported[key] && f.at.Filename != "":
			case lines.silence(f):
				ignored++
			default:
				all = append(all, f)
			}
			isReported[key] = true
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

// complete fills in what a rule's own code need not say.
func (f *Finding) complete(rule Rule, w *wiring.Wiring) {
	f.Rule = rule.Name
	f.Root = w.Stack.Name
	f.Env = w.Stack.Env()
	f.File = cmp.Or(f.File, f.at.Filename)
	f.Line = cmp.Or(f.Line, f.at.Start.Line)
	if f.mend == nil {
		f.Manual = cmp.Or(f.Manual, rule.manual)
	}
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
