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
	// What many fail of, such as an expired login, is said once.
	reason := func(s source.Source) string { return fmt.Sprint(s.Cause, problem.Remedy(s.Cause)) }
	alike := map[string][]string{}
	for _, s := range sources {
		if s.Err != nil && !slices.Contains(alike[reason(s)], p.short(s.Name)) {
			alike[reason(s)] = append(alike[reason(s)], p.short(s.Name))
		}
	}
	var read, empty, unapplied int
	for _, s := range sources {
		names := alike[reason(s)]
		delete(alike, reason(s))
		switch {
		case s.IsUnapplied:
			unapplied++
		case s.Err != nil && len(names) == 1:
			a.complain("error", s.Err)
		case s.Err != nil && len(names) > 1:
			a.complain("error", fmt.Errorf("%s: %w", problem.All(names), s.Cause))
		case s.Err != nil, s.IsCloud:
		case s.IsDiscovered || s.IsRemembered:
			if read++; len(s.Sightings)+len(s.Skipped) == 0 {
				empty++
			}
		case sourceNote(s) != "":
			a.statusf("%s: %s", s.Name, sourceNote(s))
		}
	}
	if read+unapplied == 0 {
		return
	}
	parts := []string{count(read, "state") + " read"}
	if empty > 0 {
		parts = append(parts, fmt.Sprintf("%d with no cluster", empty))
	}
	if unapplied > 0 {
		parts = append(parts, count(unapplied, "root")+" never applied")
	}
	a.statusf("%s", strings.Join(parts, ", "))
}

// sourceNote says why a sound source gives less than the user may expect.
func sourceNote(s source.Source) string {
	switch n := len(s.Planned); {
	case n == 1:
		return "1 cluster is planned and not yet applied; sync again after the apply"
	case n > 1:
		return fmt.Sprintf("%d clusters are planned and not yet applied; sync again after the apply", n)
	case len(s.Sightings)+len(s.Skipped) == 0:
		return "no cluster found in its resources or outputs"
	default:
		return ""
	}
}
