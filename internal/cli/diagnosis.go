package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func (a *app) printDiagnoses(diagnoses []doctor.Diagnosis, unmatched []doctor.BaselineEntry, flags doctorFlags) error {
	if flags.output == formatJSON {
		// Scripts pick findings by their root, so every stack keeps its own.
		doctor.NameStacks(diagnoses)
		report := newDoctorJSON(diagnoses)
		report.UnmatchedBaseline = unmatched
		return printJSON(a.Out, report)
	}

	merged := doctor.Merge(diagnoses)
	report := newDoctorJSON(merged)
	if flags.output == formatSARIF {
		// Whatever reads SARIF has its own way to hide notes.
		return printJSON(a.Out, newSARIF(doctor.Rules(), report.Findings, a.versionString()))
	}
	summary := summariseDiagnoses(report)
	var shown []doctor.Finding
	for i := range merged {
		merged[i].Findings = slices.DeleteFunc(merged[i].Findings, flags.hides)
		shown = append(shown, merged[i].Findings...)
	}
	if hidden := len(report.Findings) - len(shown); hidden > 0 {
		a.statusf("%s not shown; add --notes", count(hidden, "note"))
	}

	if flags.output == formatGitHub {
		_, err := io.WriteString(a.Out, annotations(shown)+notice(summary))
		return err
	}
	examined := count(len(report.Providers), "provider") + " in " + count(len(diagnoses), "root")
	err := a.printDiagnosesAsText(merged, examined+": "+summary)
	if !flags.fix.isAsked() {
		a.suggestFix(shown)
	}
	return err
}

func (a *app) printDiagnosesAsText(diagnoses []doctor.Diagnosis, lastLine string) error {
	out := bufio.NewWriter(a.Out)
	coloured := wantsColour(a.Out)
	for _, d := range diagnoses {
		// The files of an environment or a unit may be those of others too.
		if (d.Env != "" || d.IsUnit) && len(d.Providers)+len(d.Findings) > 0 {
			fmt.Fprintln(out, plain.Text(d.Label)+":")
		}
		if len(d.Providers) > 0 {
			fmt.Fprintln(out, strings.Join(align(providerRows(d.Providers), false), "\n")+"\n")
		}
		for _, f := range d.Findings {
			printFinding(out, f, coloured)
		}
	}
	fmt.Fprintln(out, lastLine)
	return out.Flush()
}

func providerRows(providers []doctor.Provider) []row {
	var rows []row
	for _, p := range providers {
		rows = append(rows,
			row{cells: []string{p.Address, fmt.Sprint(p.At.Filename, ":", p.At.Start.Line), describeTarget(p.Target)}},
			row{cells: []string{"", "", "used by " + cmp.Or(problem.All(p.UsedBy), "nothing")}})
	}
	return rows
}

func describeTarget(t wiring.Target) string {
	where := strings.Join(strings.Fields(t.Name+" "+t.Server), " at ")
	if t.Context != "" {
		where = strings.TrimSpace(where + " (context " + t.Context + ")")
	}
	switch t.Kind {
	case wiring.Known:
		return cmp.Or(where, t.Reference, "a cluster whose host is sensitive")
	case wiring.FollowsEnvironment:
		return "follows the environment: " + t.Why() + "; today " + cmp.Or(where, "none")
	case wiring.AfterApply:
		if t.Name != "" {
			return "known after apply: " + t.Reference + ", named " + t.Name
		}
		return "known after apply: " + t.Reference
	case wiring.Unconfigured:
		return strings.TrimSuffix("unconfigured: "+t.Why(), ": ")
	default:
		return "unknown: " + t.Why()
	}
}

// stacksLine names the stacks that have a fault. It is "" if there is only one, and the file is its own.
func stacksLine(f doctor.Finding) string {
	if len(f.Stacks) > 1 {
		return "In " + count(len(f.Stacks), "stack") + ": " + strings.Join(f.Stacks, ", ")
	}
	if len(f.Stacks) == 1 && !files.IsBelow(files.RealPath(f.Root), files.RealPath(f.File)) {
		return "In the stack " + f.Stacks[0]
	}
	return ""
}

// messageWithStacks is the message for a format that has no other place for the stacks.
func messageWithStacks(f doctor.Finding) string {
	return strings.TrimSuffix(f.Message+"\n"+stacksLine(f), "\n")
}

// printFinding leaves a note's code to the JSON, so that a sound root gives a short report.
func printFinding(out *bufio.Writer, f doctor.Finding, coloured bool) {
	c := map[doctor.Severity]colour{doctor.Error: red, doctor.Warning: yellow}[f.Severity]
	fmt.Fprintf(out, "%s:%d: %s [%s]\n", plain.Text(f.File), f.Line, c.paint(string(f.Severity), coloured), f.Rule)
	lines := wrap(f.Message)
	lines = append(lines, wrap(stacksLine(f))...)
	if f.Terraform != "" && f.Severity != doctor.Note {
		lines = append(lines, "In Terraform: "+f.Terraform)
	}
	lines = append(lines, wrap("Fix: "+f.Advice)...)
	if f.Fix != "" && f.Severity != doctor.Note {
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
