package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/status"
)

// printStatus ends with the verdict, which is the gravest problem.
func (a *app) printStatus(r *status.Report, fleet bool) error {
	coloured := wantsColour(a.Out)
	sections := [][]string{align(fleetRows(r), coloured)}
	if !fleet {
		sections = [][]string{align(partyRows(r), coloured)}
		for _, p := range r.Contexts {
			sections = append(sections, align(probeRows(r, p), coloured))
		}
	}
	said := map[string]bool{}
	say := func(label string, c colour, p status.Problem) []string {
		lines := []string{c.paint(label+":", coloured) + " " + plain.Text(p.Message)}
		remedy := fmt.Sprint(p.Remedy)
		if fleet && said[remedy] {
			return lines
		}
		said[remedy] = true
		for _, line := range p.Remedy {
			lines = append(lines, strings.TrimRight("  "+plain.Text(line), " "))
		}
		return lines
	}
	var rest []string
	for _, p := range status.MergeRepeats(r.Unchecked) {
		rest = append(rest, say("not checked", yellow, p)...)
	}
	last := say("verdict", map[status.Verdict]colour{status.Agree: green, status.Unknown: yellow}[r.Verdict], status.Problem{Message: r.Summary})
	for i, p := range status.MergeRepeats(r.Problems) {
		if i == 0 {
			last = say("verdict", red, p)
		} else {
			rest = append(rest, say("also", red, p)...)
		}
	}
	var text []string
	for _, lines := range append(sections, rest, last) {
		if len(lines) > 0 {
			text = append(text, strings.Join(lines, "\n"))
		}
	}
	_, err := fmt.Fprintln(a.Out, strings.Join(text, "\n\n"))
	return err
}

func cloudWords(c status.Cloud) string {
	if c.State == status.Differs {
		return "another " + problem.All(c.Differs)
	}
	return strings.NewReplacer("none", "-", "-", " ").Replace(string(c.State))
}

func fleetRows(r *status.Report) []row {
	rows := []row{{cells: []string{"CONTEXT", "REACHABLE", "VERSION", "USER", "CLOUD"}}}
	for _, p := range r.Contexts {
		c, reachable := green, "yes"
		if p.FailedStep == kube.Skipped {
			c = yellow
			reachable = "not checked"
		} else if !p.Reachable {
			c = red
			reachable = "no: " + string(p.FailedStep)
		}
		rows = append(rows, row{c, []string{p.Context, reachable, cmp.Or(p.Version, "-"), cmp.Or(p.User, "-"), cloudWords(p.Cloud)}})
	}
	return rows
}

func partyRows(r *status.Report) []row {
	rows := []row{{cells: []string{"WHO", "CONTEXT", "CLUSTER", "SERVER", ""}}}
	add := func(who, context, cluster, server, note string) {
		rows = append(rows, row{cells: []string{who, cmp.Or(context, "-"), cmp.Or(cluster, "-"), cmp.Or(server, "-"), note}})
	}
	for _, p := range r.Providers {
		add("Terraform "+p.Address, p.Context, p.Cluster, p.Server, p.Note)
	}
	if i := slices.IndexFunc(r.Contexts, func(p *status.Probe) bool { return p.Context == r.CurrentContext }); i >= 0 {
		add("kubectl", r.CurrentContext, r.Contexts[i].Cluster, r.Contexts[i].Server, "")
	} else {
		add("kubectl", "", "", "", "no current context")
	}
	for _, p := range r.Contexts {
		if p.Cloud.State == status.Matches {
			add("cloud", p.Context, p.Cluster, p.Cloud.Server, "running; server and CA match")
		} else if p.Cloud.State != status.None {
			add("cloud", p.Context, p.Cluster, p.Cloud.Server, cloudWords(p.Cloud))
		}
	}
	return rows
}

func probeRows(r *status.Report, p *status.Probe) []row {
	rows := []row{{red, []string{p.Context, "login", "fails at the step: " + string(p.FailedStep)}}}
	add := func(what, text string) { rows = append(rows, row{cells: []string{"", what, text}}) }
	if p.Reachable {
		rows[0].colour = green
		rows[0].cells[2] = fmt.Sprintf("%s, in %s; Kubernetes %s", cmp.Or(p.User, "a user"), cmp.Or(problem.All(p.Groups), "no known group"), p.Version)
	}
	if p.Console != "" {
		add("console", p.Console)
		add("", signIn(p.Platform, p.Account))
	}
	if access := p.ConsoleAccess; access != nil {
		if access.Through == "" {
			add("", access.Principal+" has no access")
		} else {
			add("", access.Principal+" has access through "+access.Through)
		}
	}

	tally := map[status.ObjectState]int{}
	var odd []*status.Object
	for _, o := range r.Objects {
		if o.Context != p.Context {
			continue
		}
		tally[o.State]++
		if o.State == status.Missing || o.State == status.Namesake {
			odd = append(odd, o)
		}
	}
	var counts []string
	for _, state := range []status.ObjectState{status.Present, status.Missing, status.Namesake, status.Unchecked} {
		if tally[state] > 0 {
			counts = append(counts, fmt.Sprint(tally[state], " ", strings.ReplaceAll(string(state), "-", " ")))
		}
	}
	if len(counts) > 0 {
		add("objects", strings.Join(counts, ", "))
	}
	for _, o := range odd {
		text := o.Address + " (" + o.Kind + " " + strings.TrimPrefix(o.Namespace+"/"+o.Name, "/") + ")"
		if o.FoundIn != "" {
			text += " is in " + o.FoundIn
		}
		add(string(o.State), text)
	}
	return rows
}
