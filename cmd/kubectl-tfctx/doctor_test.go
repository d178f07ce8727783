package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// runIn runs the program with a state of two clusters on its standard input.
func runIn(t *testing.T, dir string, env []string, args ...string) []byte {
	t.Helper()
	cmd := exec.Command("kubectl-tfctx", args...)
	cmd.Dir = dir
	cmd.Env = append(raceOptions(), env...)
	cmd.Stdin = strings.NewReader(string(fixture.State("a", 1, "eks:main", "eks:prod")))
	out, err := cmd.Output()
	if err != nil || strings.Contains(string(out), "SECRET") {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return out
}

// TestDoctorCases holds each root in testdata/doctor to its comments. Its findings
// must be exactly those of its "want" and "note" lines, and the printed fixes must
// end the wanted ones without bringing anything above a note.
func TestDoctorCases(t *testing.T) {
	home := t.TempDir()
	runIn(t, home, []string{"HOME=" + home}, "sync", "-")
	runIn(t, home, []string{"HOME=" + home}, "use", "main")

	for _, root := range fixture.Roots(filepath.Join("..", "..", "testdata", "doctor")) {
		t.Run(root.Rule+"/"+root.Name, func(t *testing.T) {
			c := doctorCase{Root: root, dir: t.TempDir(), env: append(root.Says("env"), "HOME="+home)}
			root.Write(c.dir)
			findings := c.findings(t)

			want := root.Says("want")
			for _, rule := range root.Says("note") {
				want = append(want, "note "+rule)
			}
			slices.Sort(want)
			if got := labelsOf(findings); !slices.Equal(got, want) {
				t.Fatalf("got %q, want %q", got, want)
			}
			if root.Says("fix") == nil {
				c.applyFixes(t, c.wanted(t, findings))
			}
		})
	}
}

type doctorCase struct {
	fixture.Root

	dir string
	env []string
}

func labelOf(f doctor.Finding) string { return string(f.Severity) + " " + f.Rule }

func labelsOf(findings []doctor.Finding) []string {
	var labels []string
	for _, f := range findings {
		labels = append(labels, labelOf(f))
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

func (c doctorCase) findings(t *testing.T) []doctor.Finding {
	t.Helper()
	var report struct{ Findings []doctor.Finding }
	if err := json.Unmarshal(runIn(t, c.dir, c.env, "doctor", "-o", "json", "--fail-on", "never"), &report); err != nil {
		t.Fatal(err)
	}
	return report.Findings
}

// wanted returns the findings that the case is about, and refuses any other above a note.
func (c doctorCase) wanted(t *testing.T, findings []doctor.Finding) []doctor.Finding {
	t.Helper()
	var wanted []doctor.Finding
	for _, f := range findings {
		if slices.Contains(c.Says("want"), labelOf(f)) {
			wanted = append(wanted, f)
		} else if f.Severity != doctor.Note {
			t.Errorf("unwanted: %+v", f)
		}
	}
	return wanted
}

// applyFixes applies one fix at a time, and at most one for each finding that there was.
func (c doctorCase) applyFixes(t *testing.T, left []doctor.Finding) {
	t.Helper()
	for rounds := len(left); len(left) > 0; rounds-- {
		f := left[0]
		if rounds == 0 {
			main, _ := os.ReadFile(filepath.Join(c.dir, "main.tf"))
			t.Fatalf("the fix does not help: %+v\n%s", f, main)
		}
		movedFrom := ""
		if c.Rule == "provider-in-module" {
			movedFrom = filepath.Join(c.dir, f.File)
		}
		// Where nothing shows which context is meant, the user fills its name in.
		fixture.ApplyFix(c.dir, strings.ReplaceAll(f.Fix, `"NAME"`, `"main"`), movedFrom)
		c.env = slices.DeleteFunc(c.env, func(v string) bool { return strings.Contains(f.Fix, "unset "+strings.Split(v, "=")[0]) })
		left = c.wanted(t, c.findings(t))
	}
}

func TestEveryRuleHasCasesAndASection(t *testing.T) {
	kinds := map[string]bool{}
	for _, root := range fixture.Roots(filepath.Join("..", "..", "testdata", "doctor")) {
		kinds[root.Rule+" "+strings.Split(root.Name, "-")[0]] = true
	}
	manual, _ := os.ReadFile(filepath.Join("..", "..", "docs", "doctor.md"))
	for _, rule := range doctor.Rules() {
		if rule.Name != "syntax" && (!kinds[rule.Name+" fires"] || !kinds[rule.Name+" near"]) || !strings.Contains(string(manual), "\n### "+rule.Name+"\n") {
			t.Errorf("%s needs a case that fires, a near miss, and a section in the manual", rule.Name)
		}
	}
}
