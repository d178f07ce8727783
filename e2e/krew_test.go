//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// newKrewUser returns a user who has the plugin from krew alone, and has run
// "completion install".
func newKrewUser(t *testing.T) user {
	t.Helper()
	u := newUser(t)
	bin := filepath.Join(u.home, "bin")
	must(os.Remove(filepath.Join(bin, "kubectl-tfctx")))
	must(os.Symlink(tool("krew", "krew"), filepath.Join(bin, "kubectl-krew")))
	u = u.with("PATH="+filepath.Join(u.home, ".krew", "bin")+":"+bin+":/usr/bin:/bin", "KREW_NO_UPGRADE_CHECK=1")
	// krew uninstalls nothing without an index.
	u.in(".krew/index/default").run("mkdir plugins && git init -q && git remote add origin .")
	u.want(krewInstall("v0.0.1")+" 2>&1", "Installed plugin: tfctx", "kubectl tfctx completion install")
	u.run("kubectl tfctx completion install")
	return u
}

// krewInstall is the command that installs an archive which "make dist" built.
func krewInstall(version string) string {
	dir := filepath.Join(filepath.Dir(os.Getenv(programVar)), "e2e", version)
	return "kubectl krew install --manifest " + dir + "/tfctx.yaml --archive " + dir + "/*.tar.gz"
}

func TestKrew(t *testing.T) {
	_, beta := servers()
	u := newKrewUser(t)
	u.want("kubectl tfctx version", "v0.0.1")
	u.want("cd .krew/store/tfctx/v0.0.1 && ls LICENSE completion", "LICENSE", "kubectl-tfctx.zsh", "kubectl_complete-tfctx")
	u.in(stack(t, "eks")).want("kubectl tfctx sync", "2 added")
	u.isOn("beta", beta, "aws-DEV")

	// An upgrade removes the old version's directory.
	u.run("kubectl krew uninstall tfctx && " + krewInstall("v0.0.2"))
	u.want("kubectl tfctx version", "v0.0.2")
	u.want("kubectl __complete tfctx use b", "beta\teks eu-west-1")
}
