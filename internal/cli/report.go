package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// report is the outcome of a sync or a forget.
type report struct {
	sources  []source.Source
	changes  []plan.Change
	warnings []error
	dryRun   bool

	// kubeconfig has the files that were written, or else the target, which is
	// the one that takes new entries.
	kubeconfig []string
	target     string
	// config is the merged kubeconfig afterwards, or nil if it was not read.
	config        *api.Config
	formerCurrent string
}

func (r *report) needsAttention() bool {
	return slices.ContainsFunc(r.sources, func(s source.Source) bool { return s.Err != nil }) ||
		slices.ContainsFunc(r.changes, func(c plan.Change) bool { return c.Err != nil })
}

func (a *app) printReport(r report, format string) error {
	p := newPlaces()
	a.printSources(r.sources, p)
	for _, c := range r.changes {
		if c.Err != nil {
			a.complain(strings.ReplaceAll(string(c.Action), "-", " "), problem.New("%s in %s: %w", c.Claim.Address, p.source(c.Claim), c.Err))
		}
	}

	var err error
	if format == formatJSON {
		err = printJSON(a.Out, r.json())
	} else if len(r.changes) > 0 {
		if err = a.printTable(r.rows(p)); err == nil {
			err = a.printLines(r.summary(p))
		}
	}
	if note := r.emptyNote(); note != "" {
		a.statusf("%s", note)
	}
	if r.config != nil && !r.dryRun {
		a.noteCurrent(r.formerCurrent, r.config.CurrentContext)
	}
	for _, w := range r.warnings {
		a.complain("warning", w)
	}
	return err
}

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

// emptyNote says why a run that could read something has no line to show.
func (r *report) emptyNote() string {
	if r.config == nil || len(r.changes) > 0 {
		return ""
	}
	var asked []string
	for _, s := range r.sources {
		if len(s.Sightings)+len(s.Skipped) > 0 {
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

func (r *report) rows(p places) []row {
	var rows []row
	for _, c := range r.changes {
		sign, colour, detail := "+", green, c.Claim.Address
		switch c.Action {
		case plan.Added:
		case plan.Adopted:
			sign, colour, detail = "~", yellow, "adopted for "+c.Claim.Address
		case plan.Updated:
			sign, colour, detail = "~", yellow, problem.All(c.Parts)+" changed"
		case plan.Removed:
			sign, colour, detail = "-", red, "from "+p.source(c.Claim)
		case plan.Stale:
			sign, colour, detail = "!", red, "no longer in "+cmp.Or(p.source(c.Claim), "any source")+"; remove with --prune"
		case plan.Unchanged, plan.OutOfDate, plan.Skipped:
			continue
		}
		if c.Claim.Rank == mark.Rank(cluster.Cloud) && c.Action == plan.Added {
			detail = c.Claim.Key
		}
		if c.Unverified {
			detail += "  " + c.Server
		}
		rows = append(rows, row{colour, []string{sign + " " + c.Context, string(c.Platform), c.Region, detail}})
	}
	return rows
}

func (r *report) summary(p places) string {
	tally := map[plan.Action]int{}
	for _, c := range r.changes {
		tally[c.Action]++
	}
	var counts []string
	for _, action := range plan.Actions() {
		if tally[action] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", tally[action], strings.ReplaceAll(string(action), "-", " ")))
		}
	}
	line := strings.Join(counts, ", ") + " in " + p.shortAll(r.kubeconfig)
	if r.dryRun {
		line += " (dry run: nothing was written)"
	}
	return line
}

// noteInferred names the logins that new contexts have from the code, since they will stick.
func (a *app) noteInferred(changes []plan.Change, inferred map[string]mark.Login) {
	contexts := map[string][]string{}
	for _, c := range changes {
		if l := inferred[c.ID]; c.Action == plan.Added && l != (mark.Login{}) {
			who := strings.Join(strings.Fields(l.AWSProfile+" "+l.AWSRoleARN), " and ")
			contexts[who] = append(contexts[who], c.Context)
		}
	}
	for _, who := range slices.Sorted(maps.Keys(contexts)) {
		a.statusf("%s: the login is the aws provider's, %s; --aws-profile and --aws-role-arn change it", problem.All(contexts[who]), who)
	}
}
