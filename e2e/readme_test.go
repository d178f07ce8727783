//go:build e2e

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// readmeBlocks returns the README's blocks of code in one language.
func readmeBlocks(t *testing.T, language string) (blocks []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)\n```").FindAllStringSubmatch(string(got(os.ReadFile("../README.md"))), -1) {
		blocks = append(blocks, match[1])
	}
	if len(blocks) == 0 {
		t.Fatalf("the README has no %s block", language)
	}
	return blocks
}

// TestReadmeInstalls types the README's first block as someone who lacks the plugin.
// Its make targets would rebuild what the other tests use, so CI has to run those.
func TestReadmeInstalls(t *testing.T) {
	u := newUser(t).in(got(filepath.Abs("..")))
	bin := filepath.Join(u.home, "bin")
	must(os.Remove(filepath.Join(bin, "kubectl-tfctx")))
	paths := strings.Split(string(got(exec.Command("go", "env", "GOROOT", "GOMODCACHE", "GOCACHE").Output())), "\n")
	must(os.Symlink(filepath.Join(paths[0], "bin", "go"), filepath.Join(bin, "go")))
	u = u.with("GOBIN="+bin, "GOMODCACHE="+paths[1], "GOCACHE="+paths[2], "GOPROXY=off", "CGO_ENABLED=0")

	ci := string(got(os.ReadFile("../.ci/run")))
	for line := range strings.Lines(readmeBlocks(t, "sh")[0]) {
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

	u := newUser(t).with(cloudEnv("eks")...).in("clusters")
	u.run("cp " + stack(t, "eks") + "/{main.tf,terraform.tfstate} . && mkdir ../apps && cp " + colleague.dir + "/{main.tf,terraform.tfstate} ../apps")
	u.run("terraform -chdir=../apps init")
	for _, block := range readmeBlocks(t, "console") {
		for _, step := range strings.Split("\n"+block, "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			pattern := regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.$`).ReplaceAllLiteralString(regexp.QuoteMeta(strings.TrimSpace(shown)), "(?s:.+)")
			if out := u.run(command + " 2>&1 || test $? = 3"); !regexp.MustCompile("^" + pattern + "$").MatchString(out) {
				t.Errorf("%s does not print what the README shows, but:\n%s", command, out)
			}
		}
	}
}
