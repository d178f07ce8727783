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
	cmd.Dir, cmd.Env = dir, env
	cmd.Stdin = strings.NewReader(string(fixture.State("a", 1, "eks:main", "eks:prod")))
	out, err := cmd.Output()
	if err != nil || strings.Contains(string(out), "SECRET") {
		t.Fatalf("%v: %v\n%s", args, err, out)
	}
	return out
}

// TestDoctorCases holds each root in testdata/doctor to its "want" comment.
// Nothing else may be above a note, and the printed fix must end the finding.
func TestDoctorCases(t *testing.T) {
	home := t.TempDir()
	runIn(t, home, []string{"HOME=" + home}, "sync", "-")
	runIn(t, home, []string{"HOME=" + home}, "use", "main")

	for _, root := range fixture.Roots(filepath.Join("..", "..", "testdata", "doctor")) {
		t.Run(root.Rule+"/"+root.Name, func(t *testing.T) {
			dir, env := t.TempDir(), append(root.Says("env"), "HOME="+home)
			root.Write(dir)
			examine := func() (labels []string, own []doctor.Finding) {
				var report struct{ Findings []doctor.Finding }
				if err := json.Unmarshal(runIn(t, dir, env, "doctor", "-o", "json", "--fail-on", "never"), &report); err != nil {
					t.Fatal(err)
				}
				for _, f := range report.Findings {
					if label := string(f.Severity) + " " + f.Rule; slices.Contains(root.Says("want"), label) {
						labels, own = append(labels, label), append(own, f)
					} else if f.Severity != doctor.Note {
						t.Errorf("unwanted: %+v", f)
					}
				}
				return slices.Compact(labels), own
			}
			labels, own := examine()
			if !slices.Equal(labels, root.Says("want")) {
				t.Fatalf("got %q, want %q", labels, root.Says("want"))
			}
			for rounds := len(own); len(own) > 0 && root.Says("fix") == nil; rounds-- {
				if rounds == 0 {
					main, _ := os.ReadFile(filepath.Join(dir, "main.tf"))
					t.Fatalf("the fix does not help: %+v\n%s", own[0], main)
				}
				from := ""
				if root.Rule == "provider-in-module" {
					from = filepath.Join(dir, own[0].File)
				}
				fixture.ApplyFix(dir, own[0].Fix, from)
				env = slices.DeleteFunc(env, func(v string) bool { return strings.Contains(own[0].Fix, "unset "+strings.Split(v, "=")[0]) })
				_, own = examine()
			}
		})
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
