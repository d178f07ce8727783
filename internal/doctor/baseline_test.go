package doctor

import (
	"path/filepath"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

func TestPortablePathIsTheSameInEveryClone(t *testing.T) {
	top := files.RealPath(t.TempDir())
	for file, want := range map[string]string{
		"app/main.tf":                               "app/main.tf",
		"app/../modules/m/main.tf":                  "modules/m/main.tf",
		"app/.terragrunt-cache/Ab1/Cd2/eks/main.tf": "app/.terragrunt-cache/eks/main.tf",
	} {
		got := portablePath(top, filepath.Join(top, filepath.FromSlash(file)))
		if got != want {
			t.Errorf("%s: got %q, want %q", file, got, want)
		}
	}
}
