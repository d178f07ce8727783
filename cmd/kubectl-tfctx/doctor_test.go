package main

import (
	"encoding/json"
	"io/fs"
	"maps"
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
// end the wanted ones without bringing anything above a note. So must --fix, if the
// case says "mend: yes"; otherwise that has to leave every file alone.
func TestDoctorCases(t *testing.T) {
	home := t.TempDir()
	runIn(t, home, []string{"HOME=" + home}, "sync", "-")
	runIn(t, home, []string{"HOME=" + home}, "use", "main")
	path := loginPrograms(t)

	for _, root := range fixture.Roots(filepath.Join("..", "..", "testdata", "doctor")) {
		t.Run(root.Rule+"/"+root.Name, func(t *testing.T) {
			t.Parallel()
			c := doctorCase{Root: root, dir: t.TempDir(), env: append([]string{"HOME=" + home, "PATH=" + path}, root.Says("env")...)}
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
			c.mend(t, c.wanted(t, findings))
			if root.Says("fix") == nil {
				c.applyFixes(t, c.wanted(t, findings))
			}
		})
	}
}

// loginPrograms returns a folder in which doctor finds the usual ones. They are never run.
func loginPrograms(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for _, name := range []string{"aws", "aws-iam-authenticator", "aws-vault", "az", "gcloud", "gke-gcloud-auth-plugin", "kubectl-tfctx", "kubelogin"} {
		for _, extension := range []string{"", ".exe"} {
			if err := os.WriteFile(filepath.Join(dir, name+extension), nil, 0o700); err != nil {
				t.Fatal(err)
			}
		}
	}
	return dir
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

// mend runs --fix on a copy of the case, with any flags that follow its "mend: yes".
func (c doctorCase) mend(t *testing.T, wanted []doctor.Finding) {
	t.Helper()
	c.dir = t.TempDir()
	c.Write(c.dir)
	before := filesIn(t, c.dir)
	flags, isMended := strings.CutPrefix(strings.Join(c.Says("mend"), ""), "yes")
	fix := append([]string{"doctor", "--fix", "--fail-on", "never"}, strings.Fields(flags)...)
	runIn(t, c.dir, c.env, fix...)
	after := filesIn(t, c.dir)

	if !isMended {
		if !maps.Equal(before, after) {
			t.Fatalf("--fix has changed it: %v", after)
		}
		if slices.ContainsFunc(wanted, func(f doctor.Finding) bool { return f.Manual == "" && f.Severity != doctor.Note }) {
			t.Fatalf("a finding does not say why it is left: %+v", wanted)
		}
		return
	}
	if left := c.wanted(t, c.findings(t)); len(left) > 0 {
		t.Fatalf("--fix has left %+v\n%v", left, after)
	}
	runIn(t, c.dir, c.env, fix...)
	if again := filesIn(t, c.dir); !maps.Equal(after, again) {
		t.Fatalf("a second --fix has changed it: %v", again)
	}
}

// filesIn returns the content of each file below a directory.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		contents[path] = string(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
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
