//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// repositoryRoot is the repository's top folder, as seen from this package.
const repositoryRoot = "../.."

func repositoryFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(repositoryRoot, path))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// exampleFiles returns the text of each file in examples/, by its path.
func exampleFiles(t *testing.T) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(repositoryRoot), "examples", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = repositoryFile(t, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// inSandbox runs a script in examples/sandbox, and returns all that it prints.
// The reader's home, kubeconfig and temporary files are in one folder, which must end up empty.
func inSandbox(t *testing.T, script string) string {
	t.Helper()
	own := t.TempDir()
	cmd := exec.CommandContext(t.Context(), filepath.Join(repositoryRoot, "examples", "sandbox"))
	cmd.Env = append(os.Environ(), "HOME="+own, "TMPDIR="+own, "XDG_STATE_HOME="+own, "KUBECONFIG="+filepath.Join(own, "config"))
	cmd.Stdin = strings.NewReader("export " + plain.Shell(raceOptions()[0]) + "\n" + script)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("the sandbox failed: %v\n%s", err, output)
	}
	left, err := os.ReadDir(own)
	if err != nil || len(left) > 0 {
		t.Errorf("the sandbox left %v among the reader's files (%v)", left, err)
	}
	return string(output)
}

// TestTutorial types the tutorial's commands into one shell, and holds each to the output that is shown.
func TestTutorial(t *testing.T) {
	const divider = "--- next command ---"
	before := exampleFiles(t)
	steps := fixture.Steps(fixture.CodeBlocks(repositoryFile(t, "docs/tutorial.md"), "console"))

	var script strings.Builder
	for _, step := range steps {
		// The exit code is carried past the divider, because the tutorial prints it.
		fmt.Fprintf(&script, "code=$?; echo '%s'; (exit $code)\n%s\n", divider, step.Command)
	}
	outputs := strings.Split(inSandbox(t, script.String()), divider)[1:]
	if len(steps) == 0 || len(outputs) != len(steps) {
		t.Fatalf("%d of %d commands ran", len(outputs), len(steps))
	}
	for i, step := range steps {
		if !step.Shows(outputs[i]) {
			t.Errorf("%s does not print what the tutorial shows, but:%s", step.Command, outputs[i])
		}
	}
	if !maps.Equal(exampleFiles(t), before) {
		t.Error("the tutorial changed examples/ in the clone")
	}
}

func TestRecordingIsCurrent(t *testing.T) {
	transcript := inSandbox(t, repositoryFile(t, "hack/demo"))
	if strings.Contains(transcript, filepath.Clean(os.TempDir())+"/") {
		t.Errorf("the demo prints a path of this machine:\n%s", transcript)
	}

	var complaints bytes.Buffer
	record := exec.CommandContext(t.Context(), "go", "run", repositoryRoot+"/hack/record")
	record.Stdin = strings.NewReader(transcript)
	record.Stderr = &complaints
	picture, err := record.Output()
	if err != nil {
		t.Fatalf("hack/record failed: %v\n%s", err, &complaints)
	}
	if string(picture) != repositoryFile(t, "docs/demo.svg") {
		t.Errorf("docs/demo.svg is stale; run make recording. The demo now prints:\n%s", transcript)
	}
	if len(picture) >= 30_000 {
		t.Errorf("the recording has %d bytes, and must stay under 30 KB", len(picture))
	}
}
