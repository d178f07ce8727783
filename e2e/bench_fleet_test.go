//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// released is the name under which a user has the first release, which "make bench" builds.
const released = "released"

func (u user) withReleased() user {
	must(os.Symlink(filepath.Join(filepath.Dir(os.Getenv(programVar)), released, ours), filepath.Join(u.home, "bin", released)))
	return u
}

// BenchmarkThousandContexts gives each command's time as a multiple of the first release's start-up.
func BenchmarkThousandContexts(b *testing.B) {
	u := newUser(b).withReleased()
	u.write("state", string(fixture.State("fleet", 1, fleet(1000, 1)...)))
	u.write("one/main.tf", "")
	u.write("one/terraform.tfstate", string(fixture.State("one", 1, "eks:one")))
	u.write(".config/tfctx/config.yaml", "rules: [{match: {cluster: cluster-999}, protect: true}]\n")
	u.run("kubectl tfctx sync state one")

	r := newRace(b)
	for i := range 40 {
		name := fmt.Sprint("cluster-", i)
		// A write is slower straight after another, so both programs' switches follow the same command.
		r.run("use-dir", u, "one", ours, "use", "./one")
		r.run("released-use", u, "cluster-50", released, "use", "cluster-50")
		r.run("use-dir", u, "one", ours, "use", "./one")
		r.run("use-name", u, name, ours, "use", name)
		r.run("prompt", u, name+"/default", ours, "prompt")
		r.run("list", u, name, ours, "list")
		r.run("sync-one", u, "1 unchanged", ours, "sync", "one")
		r.run("version", u, "", ours, "version")
		r.run(released, u, "", released, "version")
		if i%4 == 0 {
			r.run("sync-first", u.afresh(), "1000 added", ours, "sync", "state")
			// The first release would refuse the rule in the settings.
			r.run("released-first", u.afresh().with("XDG_CONFIG_HOME="+b.TempDir()), "1000 added", released, "sync", "state")
		}
	}
	r.report("sync-first/released", "sync-one/released", "list/released", "use-dir/released", "use-name/released",
		"prompt/released", "version/released", "use-name/released-use", "released-first/sync-first")
}
