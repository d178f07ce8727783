package upkeep_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/upkeep"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

const shown = `{
"contexts": [{"name": "dead", "context": {"cluster": "lost"}}, {"name": "mended", "context": {"cluster": "back"}}],
"users": [{"name": "idle", "user": {}}, {"name": "wanted", "user": {}}, {"name": "keyed", "user": {}}]
}
`

const changedMeanwhile = `{
"clusters": [{"name": "back", "cluster": {"server": "https://back.example"}}],
"contexts": [{"name": "dead", "context": {"cluster": "lost"}}, {"name": "mended", "context": {"cluster": "back"}},
  {"name": "unseen", "context": {"cluster": "lost", "user": "wanted"}}],
"users": [{"name": "idle", "user": {}}, {"name": "wanted", "user": {}}, {"name": "keyed", "user": {"token": "t"}}]
}
`

func TestOnlyWhatWasShownIsRemoved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config")
	store := kubeconfig.Store{Paths: []string{path}}
	check(t, os.WriteFile(path, []byte(shown), 0o600))
	plan, err := upkeep.FindDead(t.Context(), upkeep.Search{Store: store, Pool: cloud.NewPool(), NoCloud: true})
	check(t, err)

	check(t, os.WriteFile(path, []byte(changedMeanwhile), 0o600))
	cleaned, err := plan.Apply(t.Context())
	check(t, err)
	config, err := store.Load()
	check(t, err)

	left := slices.Concat(slices.Sorted(maps.Keys(config.Contexts)), slices.Sorted(maps.Keys(config.AuthInfos)))
	if got := strings.Join(left, " "); got != "mended unseen keyed wanted" {
		t.Errorf("what is left is %s", got)
	}
	if len(cleaned.Removed) != 2 || len(cleaned.Changed) != 3 {
		t.Errorf("removed %v, and left as changed %v", cleaned.Removed, cleaned.Changed)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
