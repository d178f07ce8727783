package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// These types are the JSON that scripts read. Keys are only ever added.

type doctorJSON struct {
	Providers []providerJSON   `json:"providers"`
	Findings  []doctor.Finding `json:"findings"`
	Unchecked []uncheckedJSON  `json:"unchecked"`
}

type uncheckedJSON struct {
	Root    string `json:"root"`
	Env     string `json:"env,omitempty"`
	Message string `json:"message"`
}

type providerJSON struct {
	Root    string     `json:"root"`
	Env     string     `json:"env,omitempty"`
	Address string     `json:"address"`
	Type    string     `json:"type"`
	File    string     `json:"file"`
	Line    int        `json:"line"`
	UsedBy  []string   `json:"usedBy"`
	Target  targetJSON `json:"target"`
}

type targetJSON struct {
	Kind wiring.Kind `json:"kind"`
	identityJSON
	Server    string `json:"server,omitempty"`
	Context   string `json:"context,omitempty"`
	Reference string `json:"reference,omitempty"`
	Reason    string `json:"reason,omitempty"`
}

func newDoctorJSON(diagnoses []doctor.Diagnosis) doctorJSON {
	report := doctorJSON{Providers: []providerJSON{}, Findings: []doctor.Finding{}, Unchecked: []uncheckedJSON{}}
	for _, d := range diagnoses {
		for _, p := range d.Providers {
			report.Providers = append(report.Providers, newProviderJSON(d.Dir, d.Env, p))
		}
		report.Findings = append(report.Findings, d.Findings...)
		for _, message := range d.Unchecked() {
			report.Unchecked = append(report.Unchecked, uncheckedJSON{Root: d.Dir, Env: d.Env, Message: message})
		}
	}
	return report
}

func newProviderJSON(root, env string, p doctor.Provider) providerJSON {
	return providerJSON{
		Root:    root,
		Env:     env,
		Address: p.Address,
		Type:    p.Type,
		File:    p.At.Filename,
		Line:    p.At.Start.Line,
		UsedBy:  p.UsedBy,
		Target:  newTargetJSON(p.Target),
	}
}

func newTargetJSON(t wiring.Target) targetJSON {
	return targetJSON{
		Kind:         t.Kind,
		identityJSON: newIdentityJSON(t.ID(), t.Identity),
		Server:       t.Server,
		Context:      t.Context,
		Reference:    t.Reference,
		Reason:       t.Reason,
	}
}

func (a *app) printDiagnoses(diagnoses []doctor.Diagnosis, format string) error {
	report := newDoctorJSON(diagnoses)
	switch format {
	case formatJSON:
		return printJSON(a.Out, report)
	case formatSARIF:
		return printJSON(a.Out, newSARIF(doctor.Rules(), report.Findings, a.versionString()))
	case formatGitHub:
		_, err := io.WriteString(a.Out, annotations(report.Findings)+notice(summariseDiagnoses(report)))
		return err
	}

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
	fmt.Fprintf(out, "%s in %s: %s\n", count(len(report.Providers), "provider"), count(len(diagnoses), "root"), summariseDiagnoses(report))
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

// summariseDiagnoses never reads as a clean bill unless everything was checked.
func summariseDiagnoses(report doctorJSON) string {
	found := countFindings(report.Findings)
	if len(report.Unchecked) == 0 {
		return cmp.Or(found, "no findings")
	}
	return cmp.Or(found, "nothing found") + ", and " + count(len(report.Unchecked), "thing") + " not checked"
}

// countFindings returns such as "1 error, 2 notes", or "".
func countFindings(findings []doctor.Finding) string {
	bySeverity := map[doctor.Severity]int{}
	for _, f := range findings {
		bySeverity[f.Severity]++
	}
	var counts []string
	for _, severity := range slices.Backward(doctor.Severities()) {
		if n := bySeverity[severity]; n > 0 {
			counts = append(counts, count(n, string(severity)))
		}
	}
	return strings.Join(counts, ", ")
}

// printFinding leaves a note's code to the JSON, so that a sound root gives a short report.
func printFinding(out *bufio.Writer, f doctor.Finding, coloured bool) {
	c := map[doctor.Severity]colour{doctor.Error: red, doctor.Warning: yellow}[f.Severity]
	fmt.Fprintf(out, "%s:%d: %s [%s]\n", plain.Text(f.File), f.Line, c.paint(string(f.Severity), coloured), f.Rule)
	lines := wrap(f.Message)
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
