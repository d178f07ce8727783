package syncer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/syncer"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// newRequest returns a request for a scratch kubeconfig, and moves to an empty directory.
func newRequest(t *testing.T, paths ...string) syncer.Request {
	t.Helper()
	home := t.TempDir()
	for _, name := range []string{"XDG_CONFIG_HOME", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_PROFILE", "TF_WORKSPACE"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Chdir(t.TempDir())
	return syncer.Request{
		Source:  settings.Source{Paths: paths},
		Timeout: time.Minute,
		Store:   kubeconfig.Store{Paths: []string{filepath.Join(home, "config")}},
		Home:    home,
		Pool:    cloud.NewPool(),
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

// expect runs a sync, and holds its changes to lines such as "added prod".
func expect(t *testing.T, r syncer.Request, want ...string) syncer.Result {
	t.Helper()
	result, err := syncer.Sync(t.Context(), r)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range result.Changes {
		got = append(got, fmt.Sprint(c.Action, " ", c.Context))
	}
	if !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	return result
}

func loginOf(result syncer.Result, name string) string {
	return strings.Join(result.Config.AuthInfos[result.Config.Contexts[name].AuthInfo].Exec.Args, " ")
}

func TestAStacksLife(t *testing.T) {
	r := newRequest(t, "terraform.tfstate")
	write(t, "terraform.tfstate", fixture.State("a", 1, "eks:dev", "eks:prod"))

	r.DryRun = true
	expect(t, r, "added dev", "added prod")
	if files.Exists(r.Store.Target()) {
		t.Fatal("a dry run wrote the kubeconfig")
	}
	r.DryRun = false
	expect(t, r, "added dev", "added prod")

	write(t, "terraform.tfstate", fixture.State("a", 2, "eks:prod,build=2"))
	r.Source = settings.Source{}
	r.All = true
	expect(t, r, "updated prod", "stale dev")
	r.Prune = true
	expect(t, r, "removed dev", "unchanged prod")

	result, err := syncer.Forget(t.Context(), r.Store, []string{"terraform.tfstate"}, false)
	if err != nil || len(result.Config.Contexts) > 0 {
		t.Errorf("forget leaves %v, %v", result.Config.Contexts, err)
	}
}

func TestALoginStaysUntilItIsGivenAgain(t *testing.T) {
	const role = "arn:aws:iam::012345678901:role/admin"
	r := newRequest(t, ".")
	write(t, "terraform.tfstate", fixture.State("a", 1, "eks:prod"))
	write(t, "main.tf", []byte("provider \"aws\" { profile = \"maker\" }\nresource \"aws_eks_cluster\" \"prod\" {}"))

	if got := loginOf(expect(t, r, "added prod"), "prod"); !strings.Contains(got, "--profile maker") {
		t.Errorf("a new context logs in with %s", got)
	}
	r.Login.AWSRoleARN = new(role)
	expect(t, r, "updated prod")
	r.Login.AWSRoleARN = nil
	if got := loginOf(expect(t, r, "unchanged prod"), "prod"); !strings.Contains(got, role) {
		t.Errorf("without the flag it logs in with %s", got)
	}
	r.Login.AWSRoleARN = new("")
	if got := loginOf(expect(t, r, "updated prod"), "prod"); strings.Contains(got, role) {
		t.Errorf("with an empty flag it logs in with %s", got)
	}
}

func TestSourcesThatCannotBeRead(t *testing.T) {
	r := newRequest(t, "missing")
	if result := expect(t, r); !result.NothingWasRead() || files.Exists(r.Store.Target()) {
		t.Error("a sync that reads nothing must say so, and write nothing")
	}

	write(t, "good.tfstate", fixture.State("a", 1, "eks:prod"))
	r.Source.Paths = []string{"missing", "good.tfstate"}
	r.Use = true
	result := expect(t, r, "added prod")
	if result.NothingWasRead() || !result.NeedsAttention() || result.Config.CurrentContext != "prod" {
		t.Errorf("one bad source must not stop the other: %+v", result)
	}
}
