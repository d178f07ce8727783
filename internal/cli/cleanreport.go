package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/upkeep"
)

func cleanRows(plan *upkeep.Plan) []row {
	var rows []row
	for _, item := range plan.Remove {
		evidence := item.Evidence
		if item.Kind == upkeep.Context && item.Name == plan.Current() {
			evidence += "; it is the current context"
		}
		rows = append(rows, row{colour: red, cells: []string{"- " + item.String(), evidence}})
	}
	for _, item := range plan.Kept {
		rows = append(rows, row{colour: yellow, cells: []string{"! " + item.String(), item.Evidence + "; kept for its inline keys"}})
	}
	return rows
}

// warnOfLeftovers says what clean could not look at, and how to remove what it keeps.
func (a *app) warnOfLeftovers(plan *upkeep.Plan) {
	for _, u := range plan.Unchecked {
		a.complain("not checked", fmt.Errorf("%s: %w", problem.All(u.Contexts), u.Err))
	}
	a.warnOfAll(plan.Warnings)
	if len(plan.Kept) == 0 {
		return
	}
	var words []string
	for _, item := range plan.Kept {
		words = append(words, plain.Shell(item.String()))
	}
	a.complain("kept", problem.New("inline keys may be the only copy, so they go only when named").
		Run("kubectl tfctx clean %s", strings.Join(words, " ")))
}

func (a *app) printCleaned(plan *upkeep.Plan, cleaned upkeep.Cleaned, f cleanFlags) error {
	for _, item := range cleaned.Changed {
		a.complain("kept", problem.New("%s has changed or come into use since it was listed", item).Run("kubectl tfctx clean"))
	}
	a.noteCurrent(cleaned.FormerCurrent, cleaned.Current)
	if f.format == formatJSON {
		return printJSON(a.Out, newCleanJSON(plan, cleaned, f.dryRun))
	}
	return a.printLines(cleanSummary(plan, cleaned, f.dryRun))
}

// cleanSummary never says that nothing is dead without saying what was not looked at.
func cleanSummary(plan *upkeep.Plan, cleaned upkeep.Cleaned, dryRun bool) string {
	unchecked := 0
	for _, u := range plan.Unchecked {
		unchecked += len(u.Contexts)
	}
	var parts []string
	switch {
	case len(cleaned.Removed) > 0:
		parts = append(parts, "removed "+countItems(cleaned.Removed)+" from "+newPlaces().shortAll(cleaned.Files))
	case dryRun && len(plan.Remove) > 0:
		parts = append(parts, "would remove "+countItems(plan.Remove))
	case len(plan.Remove)+len(plan.Kept)+unchecked > 0:
		parts = append(parts, "removed nothing")
	default:
		parts = append(parts, "found nothing dead")
	}
	if unchecked > 0 {
		parts = append(parts, count(unchecked, "context")+" not checked")
	}
	if plan.Cloudless > 0 {
		parts = append(parts, count(plan.Cloudless, "context")+" with no cloud to ask")
	}
	return strings.Join(parts, "; ")
}

// countItems returns "2 contexts, 1 cluster and 1 user".
func countItems(items []upkeep.Item) string {
	counts := map[upkeep.Kind]int{}
	for _, item := range items {
		counts[item.Kind]++
	}
	var parts []string
	for _, kind := range []upkeep.Kind{upkeep.Context, upkeep.Cluster, upkeep.User} {
		if counts[kind] > 0 {
			parts = append(parts, count(counts[kind], string(kind)))
		}
	}
	return problem.All(parts)
}

// These types are the JSON that scripts read. Keys are only ever added.

type cleanJSON struct {
	Kubeconfig     []string             `json:"kubeconfig"`
	DryRun         bool                 `json:"dryRun"`
	CurrentContext string               `json:"currentContext"`
	Entries        []cleanEntryJSON     `json:"entries"`
	Unchecked      []cleanUncheckedJSON `json:"unchecked"`
	Cloudless      int                  `json:"cloudless"`
	Warnings       []problemJSON        `json:"warnings"`
}

type cleanEntryJSON struct {
	Action      string        `json:"action"`
	Kind        upkeep.Kind   `json:"kind"`
	Name        string        `json:"name"`
	Reason      upkeep.Reason `json:"reason"`
	Evidence    string        `json:"evidence"`
	DuplicateOf string        `json:"duplicateOf,omitempty"`
}

type cleanUncheckedJSON struct {
	Contexts []string `json:"contexts"`
	problemJSON
}

func newCleanJSON(plan *upkeep.Plan, cleaned upkeep.Cleaned, dryRun bool) cleanJSON {
	out := cleanJSON{
		Kubeconfig:     append([]string{}, cleaned.Files...),
		DryRun:         dryRun,
		CurrentContext: cleaned.Current,
		Entries:        []cleanEntryJSON{},
		Unchecked:      []cleanUncheckedJSON{},
		Cloudless:      plan.Cloudless,
		Warnings:       []problemJSON{},
	}
	for _, item := range slices.Concat(plan.Remove, plan.Kept) {
		action := "listed"
		switch {
		case slices.Contains(cleaned.Removed, item):
			action = "removed"
		case slices.Contains(cleaned.Changed, item):
			action = "changed"
		case slices.Contains(plan.Kept, item):
			action = "kept"
		}
		out.Entries = append(out.Entries, cleanEntryJSON{
			Action: action, Kind: item.Kind, Name: item.Name, Reason: item.Reason, Evidence: item.Evidence, DuplicateOf: item.DuplicateOf,
		})
	}
	for _, u := range plan.Unchecked {
		out.Unchecked = append(out.Unchecked, cleanUncheckedJSON{Contexts: u.Contexts, problemJSON: *newProblemJSON(u.Err)})
	}
	for _, warning := range plan.Warnings {
		out.Warnings = append(out.Warnings, *newProblemJSON(warning))
	}
	return out
}
