//go:build e2e

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// user is someone with a scratch home and the real programs on their PATH.
type user struct {
	testing.TB

	home, dir string
	env       []string
}

// fakeAz stands for the Azure CLI, whose sign-in needs Entra ID itself.
// kubelogin asks it for a token, and gets one only for AKS's own application.
const fakeAz = `#!/bin/sh
case "$*" in
"account get-access-token "*6dae42f8-4368-4678-94ff-3960e28e3630*)
	echo '{"accessToken": "entra-token", "expiresOn": "2999-01-01 00:00:00.000000", "expires_on": 32472144000}' ;;
*) echo "unexpected: az $*" >&2; exit 1 ;;
esac
`

func newUser(tb testing.TB) user {
	tb.Helper()
	home := tb.TempDir()
	bin := filepath.Join(home, "bin")
	writeFile(filepath.Join(bin, "az"), fakeAz)
	for _, path := range []string{
		os.Getenv(programVar), tool("kubernetes", "kubectl"), tool("kubernetes", "kubelogin"), tool("aws", "aws"),
		tool("terraform", "terraform"), tool("terraform", "tofu"), tool("gke", "gke-gcloud-auth-plugin"),
	} {
		if _, err := os.Stat(path); err != nil {
			tb.Fatalf("a program is missing: %v", err)
		}
		must(os.Symlink(path, filepath.Join(bin, filepath.Base(path))))
	}
	writeFile(filepath.Join(home, ".aws", "credentials"), "[ops]\naws_access_key_id = OPS\naws_secret_access_key = "+awsSecret("OPS")+"\n")
	u := user{TB: tb, home: home, dir: home, env: []string{
		"HOME=" + home, "PATH=" + bin + ":/usr/bin:/bin", "TMPDIR=" + tb.TempDir(), "LANG=C.UTF-8", "HISTFILE=",
		"AWS_ACCESS_KEY_ID=DEV", "AWS_SECRET_ACCESS_KEY=" + awsSecret("DEV"), "AWS_EC2_METADATA_DISABLED=true",
		"CLOUDSDK_AUTH_ACCESS_TOKEN=google-token",
		"CHECKPOINT_DISABLE=1", "TF_IN_AUTOMATION=1", "TF_INPUT=0", "TF_CLI_ARGS=-no-color",
		"TF_CLI_CONFIG_FILE=" + filepath.Join(home, "terraformrc"),
	}}
	// A benchmark meets Terraform as users have it, with nothing to make it faster.
	if _, isBenchmark := tb.(*testing.B); isBenchmark {
		u.write("terraformrc", terraformrc(""))
		return u
	}
	u.write("terraformrc", terraformrc(cloudOverrides()))
	// The clouds' providers otherwise spend almost half of their start collecting garbage.
	return u.with("GOGC=1000")
}

// terraformrc installs providers from the mirror.
func terraformrc(overrides string) string {
	return fmt.Sprintf("provider_installation {\n%sfilesystem_mirror {\npath = %q\n}\n}\n", overrides, mirror())
}

// cloudOverrides keeps Terraform from hashing hundreds of megabytes of the clouds' providers for every command.
var cloudOverrides = sync.OnceValue(func() string {
	var overrides strings.Builder
	for _, name := range []string{"aws", "azurerm", "google"} {
		for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			source := registry + "/hashicorp/" + name
			fmt.Fprintf(&overrides, "%q = %q\n", source, got(filepath.Glob(filepath.Join(mirror(), source, "*", "*")))[0])
		}
	}
	return "dev_overrides {\n" + overrides.String() + "}\n"
})

// mirror offers each provider under Terraform's address and OpenTofu's.
var mirror = sync.OnceValue(func() string {
	for _, release := range got(filepath.Glob(filepath.Join(os.Getenv(toolsVar), "*", "plugins", "*", "*", "*", "*", "*_*"))) {
		parts := strings.Split(release, "/")
		name, rest := parts[len(parts)-3], filepath.Join(parts[len(parts)-3:]...)
		owner := "hashicorp"
		if name == "kubectl" {
			owner = "alekc" // conda-forge files it under hashicorp
		}
		for _, registry := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			for _, file := range got(filepath.Glob(release + "/*")) {
				link := filepath.Join(shared("mirror"), registry, owner, rest, filepath.Base(file))
				must(errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(file, link)))
			}
		}
	}
	return shared("mirror")
})

func (u user) with(env ...string) user {
	u.env = slices.Concat(u.env, env)
	return u
}

// in returns the user in another directory, which is made if need be.
func (u user) in(dir string) user {
	if u.dir = dir; !filepath.IsAbs(dir) {
		u.dir = filepath.Join(u.home, dir)
	}
	must(os.MkdirAll(u.dir, 0o700))
	return u
}

func (u user) kubeconfig() string { return filepath.Join(u.home, ".kube", "config") }

func (u user) command(script string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(u.Context(), 4*time.Minute)
	u.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "/bin/bash", "-eo", "pipefail", "-c", script)
	cmd.Env, cmd.Dir, cmd.WaitDelay = u.env, u.dir, time.Second
	return cmd
}

// run runs a line of shell that must succeed, and returns its standard output.
func (u user) run(script string) string {
	u.Helper()
	var stderr bytes.Buffer
	cmd := u.command(script)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		u.Fatalf("%s: %v\n%s%s", script, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// want runs a line of shell whose output must contain each of the texts.
func (u user) want(script string, texts ...string) {
	u.Helper()
	out := u.run(script)
	for _, text := range texts {
		if !strings.Contains(out, text) {
			u.Fatalf("%s: want %q in:\n%s", script, text, out)
		}
	}
}

// fails runs a line of shell that must fail, and say why.
func (u user) fails(script, why string) {
	u.Helper()
	if out, err := u.command(script).CombinedOutput(); err == nil || !strings.Contains(string(out), why) {
		u.Fatalf("%s: want a failure with %q, got %v:\n%s", script, why, err, out)
	}
}

// isOn checks which server a context reaches, and as whom.
func (u user) isOn(context string, server *apiServer, name string) {
	u.Helper()
	want := name + " on " + server.name
	if who := u.run("kubectl --context "+context+" auth whoami -o jsonpath='{.status.userInfo.username}'") + " on " +
		u.run("kubectl --context "+context+" get configmap server-name -o jsonpath='{.data.name}'"); who != want {
		u.Fatalf("context %s is %s, want %s", context, who, want)
	}
}
