package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
)

// printSources says what went wrong with sources, and why some gave nothing.
func (a *app) printSources(sources []source.Source, p places) {
	// What many sources fail of, such as an expired login, is said once.
	reasonOf := func(s source.Source) string { return fmt.Sprint(s.Cause, problem.Remedy(s.Cause)) }
	failingOf := map[string][]string{}
	for _, s := range sources {
		if !s.IsRemembered {
			a.notePairing(s.Pairing)
		}
		if s.Err != nil && !slices.Contains(failingOf[reasonOf(s)], p.short(s.Name)) {
			failingOf[reasonOf(s)] = append(failingOf[reasonOf(s)], p.short(s.Name))
		}
	}
	for _, s := range sources {
		names := failingOf[reasonOf(s)]
		delete(failingOf, reasonOf(s))
		isNamedState := !s.IsCloud && !s.IsDiscovered && !s.IsRemembered
		switch {
		case len(names) == 1:
			a.complain("error", s.Err)
		case len(names) > 1:
			a.complain("error", fmt.Errorf("%s: %w", problem.All(names), s.Cause))
		case s.Err == nil && isNamedState && sourceNote(s) != "":
			a.statusf("%s: %s", s.Name, sourceNote(s))
		}
	}
	if counts := countUnnamedStates(sources); counts != "" {
		a.statusf("%s", counts)
	}
}

// countUnnamedStates sums up the states that the user did not name one by one, or is "".
func countUnnamedStates(sources []source.Source) string {
	var read, empty, unapplied int
	for _, s := range sources {
		if s.IsUnapplied {
			unapplied++
		} else if s.Err == nil && !s.IsCloud && (s.IsDiscovered || s.IsRemembered) {
			read++
			if s.IsEmpty() {
				empty++
			}
		}
	}
	if read == 0 && unapplied == 0 {
		return ""
	}
	parts := []string{count(read, "state") + " read"}
	if empty > 0 {
		parts = append(parts, fmt.Sprintf("%d with no cluster", empty))
	}
	if unapplied > 0 {
		parts = append(parts, count(unapplied, "root")+" never applied")
	}
	return strings.Join(parts, ", ")
}

// sourceNote says why a sound source gives less than the user may expect.
func sourceNote(s source.Source) string {
	n := len(s.Planned)
	switch {
	case n == 1:
		return "1 cluster is planned and not yet applied; sync again after the apply"
	case n > 1:
		return fmt.Sprintf("%d clusters are planned and not yet applied; sync again after the apply", n)
	case s.IsEmpty():
		return "no cluster found in its resources or outputs"
	default:
		return ""
	}
}
