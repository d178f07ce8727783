package doctor

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// This file holds a stack after a fix against the same stack before it.

// harmDone says what a fix has made worse, or is "". Objects may change their cluster only if the user has chosen it.
func harmDone(before, after Diagnosis, isChosen bool) string {
	if after.Err != nil && before.Err == nil {
		return "after the fix, " + after.Err.Error()
	}
	if rule := newErrorIn(before, after); rule != "" {
		return fmt.Sprintf("the usual fix would bring the error %s to %s, so make the change by hand", rule, after.Label)
	}
	if isChosen {
		return ""
	}

	targetOf := map[string]wiring.Target{}
	for _, p := range before.Providers {
		for _, address := range p.UsedBy {
			targetOf[address] = p.Target
		}
	}
	for _, p := range after.Providers {
		for _, address := range p.UsedBy {
			if hasMoved(targetOf[address], p.Target) {
				return fmt.Sprintf("the usual fix may move %s of %s to another cluster", address, after.Label)
			}
		}
	}
	return ""
}

// newErrorIn returns a rule that has more errors than it had, or "". An error
// counts if the rule calls it one, even with the rule turned off, or if the settings do.
func newErrorIn(before, after Diagnosis) string {
	if rule := ruleWithMore(before.errorsByRule, after.errorsByRule); rule != "" {
		return rule
	}
	return ruleWithMore(countByRule(before.Findings, Error), countByRule(after.Findings, Error))
}

func ruleWithMore(before, after map[string]int) string {
	for _, rule := range slices.Sorted(maps.Keys(after)) {
		if after[rule] > before[rule] {
			return rule
		}
	}
	return ""
}

func countByRule(findings []Finding, severity Severity) map[string]int {
	counts := map[string]int{}
	for _, f := range findings {
		if f.Severity == severity {
			counts[f.Rule]++
		}
	}
	return counts
}

// areGone reports whether some findings of one rule are mended, though the rule may now say something else in their place.
func areGone(batch []Finding, before, after Diagnosis) bool {
	rule := batch[0].Rule
	severity := batch[0].Severity
	if countByRule(after.Findings, severity)[rule] <= countByRule(before.Findings, severity)[rule]-len(batch) {
		return true
	}
	isStillThere := func(f Finding) bool {
		return slices.ContainsFunc(after.Findings, func(other Finding) bool { return other.Message == f.Message && other.File == f.File })
	}
	return !slices.ContainsFunc(batch, isStillThere)
}

func hasMoved(before, after wiring.Target) bool {
	switch {
	case before.Kind == wiring.Unconfigured:
		return false
	case after.Kind == wiring.Unknown && before.Kind != wiring.Unknown:
		return true
	case before.Kind == wiring.FollowsEnvironment || after.Kind == wiring.FollowsEnvironment || after.Kind == wiring.Unconfigured:
		return before.Kind != after.Kind || before.Server != after.Server
	}
	hasOtherID := same.ID(before.ID(), after.ID()) == same.No
	return hasOtherID || differ(before.Name, after.Name) || differ(withoutScheme(before.Server), withoutScheme(after.Server))
}

// differ reports whether two names are both known, and are not the same.
func differ(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }

// withoutScheme drops all that a server has, since a host may have been given two.
func withoutScheme(server string) string {
	parts := strings.Split(server, "://")
	return parts[len(parts)-1]
}
