package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/syncer"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// printReport prints the outcome of a sync or a forget.
func (a *app) printReport(r syncer.Result, format string) error {
	p := newPlaces()
	a.printSources(r.Sources, p)
	for _, c := range r.Changes {
		if c.Err == nil {
			continue
		}
		place := p.source(c.Claim)
		// A change without an address is about a whole state.
		if c.Claim.Address != "" {
			place = c.Claim.Address + " in " + place
		}
		a.complain(actionWords(c.Action), problem.New("%s: %w", place, c.Err))
	}
	err := a.printChanges(r, format, p)
	if note := whyNoChanges(r); note != "" {
		a.statusf("%s", note)
	}
	if r.Config != nil && !r.DryRun {
		a.noteCurrent(r.FormerCurrent, r.Config.CurrentContext)
	}
	for _, w := range r.Warnings {
		a.complain("warning", w)
	}
	a.noteInferredLogins(r)
	a.noteRenamedEntries(r)
	return err
}

// noteRenamedEntries says why the kubeconfig is written though its contexts are unchanged.
func (a *app) noteRenamedEntries(r syncer.Result) {
	var names []string
	for _, c := range r.Changes {
		if c.HasRenamedEntries {
			names = append(names, c.Context)
		}
	}
	if len(names) > 0 {
		a.statusf("%s: the cluster and user entries get names that no other kubeconfig can have", problem.All(names))
	}
}

func (a *app) printChanges(r syncer.Result, format string, p places) error {
	if format == formatJSON {
		return printJSON(a.Out, newReportJSON(r))
	}
	if len(r.Changes) == 0 {
		return nil
	}
	var rows []row
	for _, c := range r.Changes {
		if line, isShown := changeRow(c, p); isShown {
			rows = append(rows, line)
		}
	}
	if err := a.printTable(rows); err != nil {
		return err
	}
	return a.printLines(summaryOf(r, p))
}

func actionWords(action plan.Action) string { return strings.ReplaceAll(string(action), "-", " ") }

// noteCurrent says so when the current context has changed.
func (a *app) noteCurrent(former, now string) {
	switch now {
	case former:
	case "":
		a.statusf("%q was the current context; now there is none", former)
	default:
		a.statusf("switched to %q", now)
	}
}

// whyNoChanges says why a run that could read something has no line to show, or is "".
func whyNoChanges(r syncer.Result) string {
	if r.Config == nil || len(r.Changes) > 0 {
		return ""
	}
	var asked []string
	for _, s := range r.Sources {
		if !s.IsEmpty() {
			return "no cluster passes the filters"
		}
		if s.IsCloud && s.Err == nil {
			asked = append(asked, s.Name)
		}
	}
	if len(asked) == 0 {
		return ""
	}
	return "no cluster found in " + problem.All(asked)
}

// changeRow returns false for a change that is only counted, or is told of as an error.
func changeRow(c plan.Change, p places) (row, bool) {
	line := func(signColour colour, sign, detail string) (row, bool) {
		if c.Unverified {
			detail += "  " + c.Server
		}
		return row{colour: signColour, cells: []string{sign + " " + c.Context, string(c.Platform), c.Region, detail}}, true
	}
	switch c.Action {
	case plan.Added:
		if c.Claim.Rank == mark.Rank(cluster.Cloud) {
			return line(green, "+", c.Claim.Key)
		}
		return line(green, "+", c.Claim.Address)
	case plan.Adopted:
		return line(yellow, "~", "adopted for "+c.Claim.Address)
	case plan.Updated:
		return line(yellow, "~", problem.All(c.Parts)+" changed")
	case plan.Removed:
		return line(red, "-", "from "+p.source(c.Claim))
	case plan.Stale:
		return line(red, "!", "no longer in "+cmp.Or(p.source(c.Claim), "any source")+"; remove with --prune")
	default:
		return row{}, false
	}
}

func summaryOf(r syncer.Result, p places) string {
	tally := map[plan.Action]int{}
	for _, c := range r.Changes {
		tally[c.Action]++
	}
	var counts []string
	for _, action := range plan.Actions() {
		if tally[action] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", tally[action], actionWords(action)))
		}
	}
	line := strings.Join(counts, ", ") + " in " + p.shortAll(r.Kubeconfig)
	if r.DryRun {
		line += " (dry run: nothing was written)"
	}
	return line
}

// noteInferredLogins names the logins that new contexts have from the code, since they will stick.
func (a *app) noteInferredLogins(r syncer.Result) {
	byLogin := map[string][]string{}
	for _, c := range r.Changes {
		login := r.InferredLogins[c.ID]
		if c.Action == plan.Added && login != (mark.Login{}) {
			who := strings.Join(strings.Fields(login.AWSProfile+" "+login.AWSRoleARN), " and ")
			byLogin[who] = append(byLogin[who], c.Context)
		}
	}
	for _, who := range slices.Sorted(maps.Keys(byLogin)) {
		a.statusf("%s: the login is the aws provider's, %s; --aws-profile and --aws-role-arn change it", problem.All(byLogin[who]), who)
	}
}
