//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// codeBlocks returns a page's blocks of code in one language.
func codeBlocks(t *testing.T, page, language string) []string {
	t.Helper()
	blocks := fixture.CodeBlocks(string(got(os.ReadFile("../"+page))), language)
	if len(blocks) == 0 {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}

// TestReadmeInstalls types the README's sh blocks as someone who lacks the plugin.
// Its make targets would rebuild what the other tests use, so CI has to run those.
func TestReadmeInstalls(t *testing.T) {
	u := newUser(t).in(got(filepath.Abs("..")))
	bin := filepath.Join(u.home, "bin")
	must(os.Remove(filepath.Join(bin, "kubectl-tfctx")))
	paths := strings.Split(string(got(exec.Command("go", "env", "GOROOT", "GOMODCACHE", "GOCACHE").Output())), "\n")
	must(os.Symlink(filepath.Join(paths[0], "bin", "go"), filepath.Join(bin, "go")))
	u = u.with("GOBIN="+bin, "GOMODCACHE="+paths[1], "GOCACHE="+paths[2], "GOPROXY=off", "CGO_ENABLED=0")

	ci := string(got(os.ReadFile("../.ci/run")))
	for line := range strings.Lines(strings.Join(codeBlocks(t, "README.md", "sh"), "\n")) {
		command, _, _ := strings.Cut(line, "#")
		if command = strings.TrimSpace(command); !strings.HasPrefix(command, "make ") {
			u.run(command)
		} else if !strings.Contains(ci, "\n"+command+"\n") {
			t.Errorf("the README shows %q, which CI does not run", command)
		}
	}
	u.want("kubectl __complete tfctx sy", "sync\t")
}

// TestReadme types the README's console blocks in order, and holds each command to the
// output that is shown. A line of three dots stands for any lines.
func TestReadme(t *testing.T) {
	colleague := newUser(t).withContexts().in("apps")
	colleague.write("main.tf", "provider \"kubernetes\" {\n  config_path = \"~/.kube/config\"\n}\n"+
		"resource \"kubernetes_namespace_v1\" \"shop\" {\n  metadata { name = \"shop\" }\n}\n")
	colleague.run("kubectl config use-context alpha && terraform init && terraform apply -auto-approve")

	u := newUser(t).with(cloudEnv("eks")...).in("infra")
	u.run("mkdir clusters apps")
	u.run("cp " + stack(t, "eks") + "/{main.tf,terraform.tfstate} clusters")
	u.run("cp " + colleague.dir + "/{main.tf,terraform.tfstate} apps")
	u.run("terraform -chdir=apps init")
	for _, step := range fixture.Steps(codeBlocks(t, "README.md", "console")) {
		out := u.run("{ " + step.Command + "; } 2>&1 || test $? = 3")
		if !step.Shows(out) {
			t.Errorf("%s does not print what the README shows, but:\n%s", step.Command, out)
		}
	}
}
