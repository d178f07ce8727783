package doctor_test

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

// mendAll works out the fixes of every rule for the root in a directory. It also returns the findings before them.
func mendAll(t *testing.T, dir string) (doctor.Mending, []doctor.Finding) {
	t.Helper()
	request := doctor.Request{
		Opener:    stack.NewOpener(cloud.NewPool(), time.Minute),
		Locations: []stack.Location{{Dir: dir}},
		Stack:     stack.Request{Offline: true},
		Contexts:  contexts.New(api.NewConfig()),
	}
	diagnoses, err := doctor.Run(t.Context(), request)
	must(t, err)
	var rules []string
	for _, rule := range doctor.Rules() {
		rules = append(rules, rule.Name)
	}
	mending, err := doctor.Mend(t.Context(), request, diagnoses, rules)
	must(t, err)
	return mending, diagnoses[0].Findings
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// TestFixesSuitAnyLayout mends each case as people might have laid it out.
func TestFixesSuitAnyLayout(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, root := range fixture.Roots(filepath.Join("..", "..", "testdata", "doctor")) {
		if root.Says("mend") == nil {
			continue
		}
		t.Run(root.Rule+"/"+root.Name, func(t *testing.T) {
			for seed := range uint64(8) {
				t.Chdir(t.TempDir())
				root.Write(".")
				disarrangeAll(t, rand.New(rand.NewPCG(seed, 0)))
				checkFixes(t)
			}
		})
	}
}

func checkFixes(t *testing.T) {
	t.Helper()
	mending, findings := mendAll(t, ".")
	for _, f := range findings {
		checkEdits(t, f)
	}
	patched := t.TempDir()
	must(t, os.CopyFS(patched, os.DirFS(".")))
	must(t, mending.Write())
	for _, change := range mending.Changes {
		checkDiff(t, change, patched)
	}
	if again, _ := mendAll(t, "."); len(again.Changes) > 0 {
		t.Fatalf("a second run mends %+v", again.Mended)
	}
}

// checkEdits holds that one finding's edits give valid files, with all their comments and their own line endings.
func checkEdits(t *testing.T, f doctor.Finding) {
	t.Helper()
	byFile := map[string][]hcledit.Edit{}
	for _, edit := range f.Edits {
		byFile[edit.File] = append(byFile[edit.File], edit)
	}
	lostComments := 0
	for path, edits := range byFile {
		before, err := os.ReadFile(path)
		must(t, err)
		after, err := hcledit.Apply(before, edits)
		must(t, err)
		if _, faults := hclsyntax.ParseConfig(after, path, hcl.InitialPos); faults.HasErrors() {
			t.Fatalf("%s: %v\n%s\nfrom:\n%s", f.Rule, faults, after, before)
		}
		if hasMixedEndings(after) && !hasMixedEndings(before) {
			t.Fatalf("%s mixes line endings: %q", f.Rule, after)
		}
		for _, edit := range edits {
			if offsetOf(before, edit.Start) != edit.Offset || offsetOf(before, edit.End) != edit.Offset+edit.Length {
				t.Fatalf("%s: the positions are not those of the bytes: %+v", f.Rule, edit)
			}
		}
		lostComments += bytes.Count(before, []byte(remark)) - bytes.Count(after, []byte(remark))
	}
	if lostComments > 0 {
		t.Fatalf("%s drops a comment: %+v", f.Rule, f.Edits)
	}
}

func hasMixedEndings(content []byte) bool {
	windows := bytes.Count(content, []byte("\r\n"))
	return windows > 0 && windows != bytes.Count(content, []byte("\n"))
}

func offsetOf(content []byte, at hcledit.Position) int {
	text := strings.TrimPrefix(string(content), "\ufeff")
	lines := strings.SplitAfter(text, "\n")
	above := strings.Join(lines[:at.Line-1], "")
	inLine := string([]rune(lines[at.Line-1])[:at.Column-1])
	return len(content) - len(text) + len(above) + len(inLine)
}

// checkDiff holds that git makes of a copy what the fix has made of the file.
func checkDiff(t *testing.T, change doctor.FileChange, copied string) {
	t.Helper()
	diff, applies := change.Diff(".")
	if _, err := exec.LookPath("git"); err != nil || !applies {
		return
	}
	git := exec.Command("git", "-c", "core.autocrlf=false", "apply")
	git.Dir = copied
	git.Stdin = strings.NewReader(diff)
	out, err := git.CombinedOutput()
	want, _ := os.ReadFile(change.Path)
	got, _ := os.ReadFile(filepath.Join(copied, change.Path))
	if err != nil || !bytes.Equal(got, want) {
		t.Fatalf("the diff gives other bytes: %v %s\n%s", err, out, diff)
	}
}

func disarrangeAll(t *testing.T, random *rand.Rand) {
	t.Helper()
	must(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".tf" {
			return err
		}
		content, err := os.ReadFile(path)
		must(t, err)
		return os.WriteFile(path, []byte(disarrange(string(content), random)), 0o600)
	}))
}

const remark = "größe ✓"

// disarrange changes the layout of some code, and not its meaning.
func disarrange(code string, random *rand.Rand) string {
	if random.IntN(2) == 0 {
		// A block or an object with one item fits on one line.
		code = regexp.MustCompile(`\{\n +(\w+ += [^\n#<]+)\n *\}`).ReplaceAllString(code, "{ $1 }")
	}
	endings := []string{" # " + remark + "\n", " /* " + remark + " */\n", " /* " + remark + "\n*/\n", "\n// " + remark + "\n", "\n\n"}
	tokens, _ := hclsyntax.LexConfig([]byte(code), "", hcl.InitialPos)
	for i, token := range slices.Backward(tokens) {
		start := token.Range.Start.Byte
		endsHeredoc := i > 0 && tokens[i-1].Type == hclsyntax.TokenCHeredoc
		switch {
		case endsHeredoc || random.IntN(4) > 0:
		case token.Type == hclsyntax.TokenNewline:
			code = code[:start] + endings[random.IntN(len(endings))] + code[token.Range.End.Byte:]
		case token.Type == hclsyntax.TokenComma, token.Type == hclsyntax.TokenEqual, token.Type == hclsyntax.TokenCParen:
			code = code[:start] + "/* " + remark + " */" + code[start:]
		}
	}

	step := []string{"  ", "    ", "\t"}[random.IntN(3)]
	code = regexp.MustCompile(`(?m)^(  )+`).ReplaceAllStringFunc(code, func(indent string) string { return strings.Repeat(step, len(indent)/2) })
	if random.IntN(2) == 0 {
		code = strings.TrimRight(code, "\n")
	}
	if random.IntN(2) == 0 {
		code = strings.ReplaceAll(code, "\n", "\r\n")
	}
	if random.IntN(2) == 0 {
		code = "\ufeff" + code
	}
	return code
}
