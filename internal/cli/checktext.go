package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/check"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// verdictOf returns "go" or "stop", with a few words on why.
func verdictOf(reports []check.Report) (verdict, summary string) {
	var stopping, allowed []string
	providers := 0
	unchecked := 0
	for _, r := range reports {
		providers += len(r.Providers)
		unchecked += len(r.Unchecked)
		for _, p := range r.Problems {
			if p.IsAllowed {
				allowed = append(allowed, string(p.Cause))
			} else {
				stopping = append(stopping, string(p.Cause))
			}
		}
	}
	distinct := func(words []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), ", ")
	}
	switch {
	case len(stopping) > 0:
		return "stop", distinct(stopping)
	case len(allowed) > 0:
		return "go", "allowed: " + distinct(allowed)
	case providers+unchecked == 0:
		return "go", "nothing here is for Kubernetes"
	default:
		return "go", count(providers, "provider") + " checked"
	}
}

// describeCheckedTarget leaves out what the provider follows, which its note says.
func describeCheckedTarget(t wiring.Target) string {
	if t.Kind == wiring.FollowsEnvironment && t.Server != "" && t.Reason == "" {
		t.Kind = wiring.Known
	}
	return describeTarget(t)
}

func describeCounts(c *check.Counts) string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf("%d to add, %d to change, %d to destroy", c.Add, c.Change, c.Destroy)
}

func checkText(reports []check.Report, coloured bool) string {
	var lines []string
	for _, r := range reports {
		paragraphs := reportParagraphs(r, coloured)
		if len(reports) > 1 && len(paragraphs) > 0 {
			lines = append(lines, plain.Text(r.Label)+":")
		}
		lines = append(lines, paragraphs...)
	}
	verdict, summary := verdictOf(reports)
	verdictColour := green
	if check.Stops(reports) {
		verdictColour = red
	}
	lines = append(lines, "verdict: "+verdictColour.paint(verdict, coloured)+" ("+summary+")")
	return strings.Join(lines, "\n") + "\n"
}

// reportParagraphs returns the lines of one stack, with an empty one after each paragraph.
func reportParagraphs(r check.Report, coloured bool) []string {
	var rows []row
	for _, p := range r.Providers {
		rows = append(rows, row{cells: []string{p.Address, describeCheckedTarget(p.Target)}})
		for _, detail := range []string{describeCounts(p.Counts), p.Note} {
			if detail != "" {
				rows = append(rows, row{cells: []string{"", detail}})
			}
		}
	}
	lines := align(rows, false)
	for _, message := range r.Unchecked {
		lines = append(lines, "not checked: "+plain.Text(message))
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	for _, p := range r.Problems {
		label := red.paint("stop", coloured)
		if p.IsAllowed {
			label = yellow.paint("allowed", coloured)
		}
		lines = append(lines, fmt.Sprintf("%s [%s]: %s", label, p.Cause, plain.Text(p.Err.Error())))
		if !p.IsAllowed {
			for _, remedy := range remedyOf(p) {
				lines = append(lines, "  "+plain.Text(remedy))
			}
		}
		lines = append(lines, "")
	}
	return lines
}
