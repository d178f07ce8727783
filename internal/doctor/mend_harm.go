package doctor

import (
	"fmt"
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
	for _, f := range after.Findings {
		if f.Severity == Error && countOf(after, f.Rule, Error) > countOf(before, f.Rule, Error) {
			return fmt.Sprintf("the usual fix would bring the error %s to %s, so make the change by hand", f.Rule, after.Label)
		}
	}

	targetOf := map[string]wiring.Target{}
	for _, p := range before.Providers {
		for _, address := range p.UsedBy {
			targetOf[address] = p.Target
		}
	}
	for _, p := range after.Providers {
		for _, address := range p.UsedBy {
			if !isChosen && hasMoved(targetOf[address], p.Target) {
				return fmt.Sprintf("the usual fix may move %s of %s to another cluster", address, after.Label)
			}
		}
	}
	return ""
}

func countOf(d Diagnosis, rule string, severity Severity) int {
	count := 0
	for _, f := range d.Findings {
		if f.Rule == rule && f.Severity == severity {
			count++
		}
	}
	return count
}

// hasOtherCause reports whether a finding is gone from a diagnosis, though its rule may now say something else there.
func (f Finding) hasOtherCause(after Diagnosis) bool {
	return !slices.ContainsFunc(after.Findings, func(other Finding) bool { return other.Message == f.Message && other.File == f.File })
}

func hasMoved(before, after wiring.Target) bool {
	switch {
	case before.Kind == wiring.Unconfigured:
		return false
	case before.Kind == wiring.FollowsEnvironment || after.Kind == wiring.FollowsEnvironment || after.Kind == wiring.Unconfigured:
		return before.Kind != after.Kind || before.Server != after.Server
	}
	differ := func(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }
	hasOtherID := same.ID(before.ID(), after.ID()) == same.No
	return hasOtherID || differ(before.Name, after.Name) || differ(withoutScheme(before.Server), withoutScheme(after.Server))
}

func withoutScheme(server string) string {
	return strings.TrimPrefix(strings.TrimPrefix(server, "https://"), "http://")
}
