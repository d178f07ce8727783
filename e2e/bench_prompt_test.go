//go:build e2e

package e2e

import (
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

func BenchmarkPrompt(b *testing.B) {
	u := newUser(b).withReleased()
	u.write("state", string(fixture.State("fleet", 1, fleet(1000, 1)...)))
	u.write(".config/tfctx/config.yaml", "rules: [{match: {cluster: cluster-2}, protect: true}]\n")
	u.run("kubectl tfctx sync state && kubectl tfctx use cluster-2 --yes")
	r := newRace(b)
	for range 100 {
		r.run("prompt", u, "cluster-2/default (protected)", ours, "prompt")
		r.run("released", u, "", released, "version")
	}
	r.report("prompt/released")
}
