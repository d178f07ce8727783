//go:build e2e

package e2e

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestReadme types the README's console blocks in order, and holds each command to the
// output that is shown. A line of three dots stands for any lines.
func TestReadme(t *testing.T) {
	colleague := newUser(t).withContexts().in("apps")
	colleague.write("main.tf", "provider \"kubernetes\" {\n  config_path = \"~/.kube/config\"\n}\n"+
		"resource \"kubernetes_namespace_v1\" \"shop\" {\n  metadata { name = \"shop\" }\n}\n")
	colleague.run("kubectl config use-context alpha && terraform init && terraform apply -auto-approve")

	u := newUser(t).with(cloudEnv("eks")...).in("clusters")
	u.run("cp " + stack(t, "eks") + "/{main.tf,terraform.tfstate} . && mkdir ../apps && cp " + colleague.dir + "/{main.tf,terraform.tfstate} ../apps")
	blocks := regexp.MustCompile("(?s)```console\n(.*?)\n```").FindAllStringSubmatch(string(got(os.ReadFile("../README.md"))), -1)
	if len(blocks) == 0 {
		t.Fatal("the README has no console block")
	}
	for _, block := range blocks {
		for _, step := range strings.Split("\n"+block[1], "\n$ ")[1:] {
			command, shown, _ := strings.Cut(step, "\n")
			pattern := regexp.MustCompile(`(?m)^ *\\\.\\\.\\\.$`).ReplaceAllLiteralString(regexp.QuoteMeta(strings.TrimSpace(shown)), "(?s:.+)")
			if out := u.run(command + " 2>&1 || test $? = 3"); !regexp.MustCompile("^" + pattern + "$").MatchString(out) {
				t.Errorf("%s does not print what the README shows, but:\n%s", command, out)
			}
		}
	}
}
