package syncer_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd/api"
	"pgregory.net/rapid"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/syncer"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "60")
	_ = flag.Set("rapid.steps", "60")
	_ = flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

// TestRandomHistories holds two things through any life of a repository. A context
// never reaches another cluster than its own, and none is lost while its cluster lives.
func TestRandomHistories(t *testing.T) {
	template := newRequest(t)
	rapid.Check(t, func(rt *rapid.T) {
		m := newModel(template, t.TempDir())
		events := m.events()
		events["rename"] = m.rename
		events["sync one"] = func(t *rapid.T) { m.sync(t, settings.Source{Paths: []string{m.path(m.drawDir(t))}}, false) }
		events["sync"] = func(t *rapid.T) { m.sync(t, settings.Source{Paths: []string{m.top}, Recursive: true}, false) }
		events["prune"] = func(t *rapid.T) { m.sync(t, settings.Source{Paths: []string{m.top}, Recursive: true}, true) }
		events["use"] = m.use
		rt.Repeat(events)
	})
}

// model is a world, and a user who syncs it.
type model struct {
	*world

	request syncer.Request
	// clusterOfContext has the cluster that each context was added for.
	clusterOfContext map[string]*modelCluster
}

func newModel(template syncer.Request, home string) *model {
	m := &model{world: newWorld(filepath.Join(home, "repo")), request: template, clusterOfContext: map[string]*modelCluster{}}
	m.request.Store = kubeconfig.Store{Paths: []string{filepath.Join(home, "config")}, BackupDir: filepath.Join(home, "backups")}
	return m
}

func (m *model) path(d *modelDir) string { return filepath.Join(m.top, d.name) }

func check(t *rapid.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (m *model) sync(t *rapid.T, wanted settings.Source, prune bool) {
	check(t, m.save())
	request := m.request
	request.Source = wanted
	request.Prune = prune
	result, err := syncer.Sync(t.Context(), request)
	check(t, err)

	for _, change := range result.Changes {
		t.Log(change.Action, change.Context, change.Claim.Key, change.Err, change.Hint)
		if change.Action == plan.Removed {
			m.checkMayGo(t, change.Context)
			delete(m.clusterOfContext, change.Context)
		}
	}
	m.checkContexts(t, contexts.New(result.Config))
	for _, d := range m.dirs {
		if wanted.Recursive || wanted.Paths[0] == m.path(d) {
			m.noteSynced(d.state(), result)
		}
	}
}

// checkMayGo allows a living cluster's context to go only if a state of its owner's
// lineage lacks it, and the state that has it cannot be read. Nothing then shows that it lives.
func (m *model) checkMayGo(t *rapid.T, name string) {
	c := m.clusterOfContext[name]
	if c.build == 0 {
		return
	}
	isMissed := c.isGivenUp || m.wasSplit[c.owner.lineage]
	if !isMissed || m.isReadable(c.owner) {
		t.Fatalf("%s is removed, and %s lives", name, c.described())
	}
}

func (m *model) checkContexts(t *rapid.T, set *contexts.Set) {
	for name := range m.clusterOfContext {
		if set.Named(name) == nil {
			t.Fatalf("%s has vanished", name)
		}
	}
	for _, c := range set.All() {
		reached := m.clusterOfCA[fixture.Subject(c.CA())]
		own := cmp.Or(m.clusterOfContext[c.Name], reached)
		if reached != own {
			t.Fatalf("%s was added for %s, and reaches %s", c.Name, own.described(), fixture.Subject(c.CA()))
		}
		m.clusterOfContext[c.Name] = own
	}
}

func (m *model) noteSynced(s *modelState, result syncer.Result) {
	s.synced = max(s.synced, s.onDisk)
	for _, c := range m.clusters {
		if c.owner == s && !s.isRestored() && !result.NeedsAttention() {
			c.isGivenUp = false
		}
	}
}

func (m *model) rename(t *rapid.T) {
	names := slices.Sorted(maps.Keys(m.clusterOfContext))
	if len(names) == 0 {
		return
	}
	old := rapid.SampledFrom(names).Draw(t, "context")
	name := fmt.Sprint("mine-", m.next())
	_, err := m.request.Store.Update(t.Context(), "rename", func(config *api.Config) error {
		config.Contexts[name] = config.Contexts[old]
		delete(config.Contexts, old)
		return nil
	})
	check(t, err)
	m.clusterOfContext[name] = m.clusterOfContext[old]
	delete(m.clusterOfContext, old)
}

// use holds that a directory stands only for clusters which its state has now.
func (m *model) use(t *rapid.T) {
	check(t, m.save())
	set, err := contexts.Load(m.request.Store)
	check(t, err)
	d := m.drawDir(t)
	s := d.state()
	// A refusal is always allowed.
	found, _ := wiring.ContextsOf(t.Context(), stack.OpenOffline(nil, m.path(d)), set)
	for _, name := range found.Names {
		c := m.clusterOfContext[name]
		isHeld := slices.ContainsFunc(s.versions[s.onDisk], func(held fixture.Cluster) bool {
			return strings.HasPrefix(string(held), c.kind+":"+c.name+",")
		})
		if !isHeld || c.kind == "kind" && c != s.lab {
			t.Fatalf("%s stands for %s, whose cluster its state does not have", d.name, name)
		}
	}
}
