package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// These types are the JSON that scripts read. Keys are only ever added.

type doctorJSON struct {
	Providers []providerJSON   `json:"providers"`
	Findings  []doctor.Finding `json:"findings"`
}

type providerJSON struct {
	Root    string     `json:"root"`
	Address string     `json:"address"`
	Type    string     `json:"type"`
	File    string     `json:"file"`
	Line    int        `json:"line"`
	UsedBy  []string   `json:"usedBy"`
	Target  targetJSON `json:"target"`
}

type targetJSON struct {
	Kind doctor.Kind `json:"kind"`
	identityJSON
	Server    string `json:"server,omitempty"`
	Context   string `json:"context,omitempty"`
	Reference string `json:"reference,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

func newProviderJSON(root string, p doctor.Provider) providerJSON {
	t := p.Target
	out := providerJSON{
		root, p.Address, p.Type, p.At.Filename, p.At.Start.Line,
		[]string{},
		targetJSON{t.Kind, newIdentityJSON(t.ID(), t.Identity), t.Server, t.Context, t.Reference, t.Reason},
	}
	for _, user := range p.Users {
		out.UsedBy = append(out.UsedBy, user.Address)
	}
	return out
}

func (t targetJSON) String() string {
	where := strings.Join(strings.Fields(t.Cluster+" "+t.Server), " at ")
	if t.Context != "" {
		where += " (context " + t.Context + ")"
	}
	switch why := strings.TrimSpace(t.Reference + " " + t.Reason); t.Kind {
	case doctor.Cluster:
		return cmp.Or(where, t.Reference, "a cluster whose host is sensitive")
	case doctor.Environment:
		return "follows the environment: " + why + "; today " + cmp.Or(where, "none")
	case doctor.AfterApply:
		return "known after apply: " + t.Reference
	case doctor.Unconfigured:
		return strings.TrimSuffix("unconfigured: "+why, ": ")
	default:
		return "unknown: " + why
	}
}

func (a *app) printDiagnoses(all []diagnosis, report doctorJSON) error {
	out, coloured := bufio.NewWriter(a.Out), wantsColour(a.Out)
	for _, d := range all {
		var rows []row
		for _, p := range d.providers {
			rows = append(rows,
				row{cells: []string{p.Address, fmt.Sprint(p.File, ":", p.Line), p.Target.String()}},
				row{cells: []string{"", "", "used by " + cmp.Or(problem.All(p.UsedBy), "nothing")}})
		}
		if len(rows) > 0 {
			fmt.Fprintln(out, strings.Join(align(rows, false), "\n")+"\n")
		}
		for _, f := range d.findings {
			printFinding(out, f, coloured)
		}
	}
	var counts []string
	for _, severity := range slices.Backward(doctor.Severities()) {
		if n := len(slices.DeleteFunc(slices.Clone(report.Findings), func(f doctor.Finding) bool { return f.Severity != severity })); n > 0 {
			counts = append(counts, count(n, string(severity)))
		}
	}
	fmt.Fprintf(out, "%s in %s: %s\n", count(len(report.Providers), "provider"), count(len(all), "root"), cmp.Or(strings.Join(counts, ", "), "no findings"))
	return out.Flush()
}

// printFinding leaves a note's code to the JSON, so that a sound root gives a short report.
func printFinding(out *bufio.Writer, f doctor.Finding, coloured bool) {
	c := map[doctor.Severity]colour{doctor.Error: red, doctor.Warning: yellow}[f.Severity]
	fmt.Fprintf(out, "%s:%d: %s [%s]\n", plain.Text(f.File), f.Line, c.paint(string(f.Severity), coloured), f.Rule)
	lines := wrap(f.Message)
	if f.Terraform != "" && f.Severity != doctor.Note {
		lines = append(lines, "In Terraform: "+f.Terraform)
	}
	if lines = append(lines, wrap("Fix: "+f.Advice)...); f.Fix != "" && f.Severity != doctor.Note {
		lines = append(lines, "")
		for line := range strings.Lines(f.Fix) {
			lines = append(lines, "  "+line)
		}
	}
	for _, line := range append(lines, "") {
		fmt.Fprintln(out, strings.TrimRight("  "+plain.Text(line), " "))
	}
}

func wrap(text string) (lines []string) {
	const width = 96
	for word := range strings.FieldsSeq(text) {
		if last := len(lines) - 1; last >= 0 && len(lines[last])+len(word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
