//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestSyncEKS(t *testing.T) {
	alpha, beta := servers()
	u := newUser(t).in(stack(t, "eks"))
	u.want("kubectl tfctx sync", "+ alpha", "+ beta", "2 added")
	for _, s := range []*apiServer{alpha, beta} {
		u.run("kubectl tfctx use " + s.name + " && kubectl create configmap made-in-" + s.name)
		u.wantOnlyIn(s, "made-in-"+s.name)
	}

	// The servers would have refused a login with the wrong name or region.
	for _, slip := range []string{"s/^      - beta$/      - alpha/", "s/^      - eu-west-1$/      - us-east-1/"} {
		u.fails("sed '"+slip+"' ~/.kube/config >~/slip && kubectl --kubeconfig ~/slip --context beta get configmaps", "You must be logged in")
	}

	// The profile beats the keys in the environment.
	u.isOn("beta", beta, "aws-DEV")
	u.run("kubectl tfctx sync --aws-profile ops")
	u.isOn("beta", beta, "aws-OPS")
}

func TestSyncFromTerraformsOwnOutput(t *testing.T) {
	_, beta := servers()
	for _, command := range []string{"terraform state pull", "terraform output -json", "terraform show -json"} {
		u := newUser(t).in(stack(t, "eks"))
		u.want(command+" | kubectl tfctx sync -", "2 added")
		u.isOn("beta", beta, "aws-DEV")
	}
}

func TestSyncAKS(t *testing.T) {
	alpha, beta := servers()
	u := newUser(t).in(stack(t, "aks"))
	u.want("kubectl tfctx sync", "2 added")
	u.isOn("alpha", alpha, "clusterUser")
	u.isOn("beta", beta, "entra-user")
	u.run("kubectl tfctx sync --admin")
	u.isOn("beta", beta, "clusterAdmin")
}

func TestSyncGKE(t *testing.T) {
	_, beta := servers()
	u := newUser(t).in(stack(t, "gke"))
	u.want("kubectl tfctx sync --use", "1 added")
	u.isOn("beta", beta, "google-user")
}

func TestOtherToolsShareTheFile(t *testing.T) {
	alpha, beta := servers()
	u := newUser(t).in(stack(t, "eks"))
	aws := u.with(awsEnv()...)
	aws.run("aws eks update-kubeconfig --region us-east-1 --name alpha --alias theirs --profile ops")
	u.want("kubectl tfctx sync --adopt", "~ theirs", "+ beta")
	u.isOn("theirs", alpha, "aws-OPS")

	// Each of these writes the whole file anew.
	u.run("kubectl config rename-context beta renamed")
	aws.run("aws eks update-kubeconfig --region eu-west-1 --name beta --alias later")
	u.want("cp ~/.kube/config ~/before && kubectl tfctx sync && cmp ~/.kube/config ~/before", "2 unchanged")
	u.isOn("renamed", beta, "aws-DEV")

	u.run("kubectl tfctx forget renamed && kubectl config set-context later --namespace kube-system && kubectl tfctx undo")
	u.isOn("renamed", beta, "aws-DEV")
	u.want("kubectl config view --minify", "namespace: kube-system")
}

func (u user) mount(source, target, kind string, flags uintptr, options string) {
	must(unix.Mount(source, target, kind, flags, options))
	u.Cleanup(func() { must(unix.Unmount(target, 0)) })
}

func TestFullDisk(t *testing.T) {
	u := newUser(t)
	dir := u.in(".kube").dir
	u.mount("tmpfs", dir, "tmpfs", 0, "size=12k")
	// One page is the kubeconfig's and one the lock's; the new file needs two.
	writeFile(u.kubeconfig(), "# precious\n")
	writeFile(filepath.Join(dir, "filler"), "x")
	u.fails("kubectl tfctx sync "+stack(t, "eks"), "no space left on device")
	if left := u.run("cat ~/.kube/config; ls -A ~/.kube"); left != "# precious\nconfig\nfiller" {
		t.Errorf("left: %s", left)
	}
	u.fails("kubectl tfctx undo", "nothing to undo")
}

// A container is often given the file alone, which no rename can replace.
func TestBindMountedFile(t *testing.T) {
	u := newUser(t)
	outside := writeFile(filepath.Join(u.home, "outside"), "# mounted\n")
	u.mount(outside, writeFile(u.kubeconfig(), ""), "", unix.MS_BIND, "")
	u.want("kubectl tfctx sync "+stack(t, "eks")+" && kubectl --kubeconfig outside config get-contexts -o name", "alpha\nbeta")
	u.run("kubectl tfctx undo")
	if text := string(got(os.ReadFile(outside))); text != "# mounted\n" {
		t.Errorf("after undo: %s", text)
	}
}
