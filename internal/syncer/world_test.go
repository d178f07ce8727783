package syncer_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"pgregory.net/rapid"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// This file is the world that the model test acts on: clusters, the states that
// tell of them, and the directories that have those states.

// modelCluster is one cluster through all its builds.
type modelCluster struct {
	kind, name string
	// build is 0 while it does not exist. No two builds of any clusters share a number.
	build int
	owner *modelState
	// isGivenUp is set from when a state lets go of it until its next owner is synced.
	isGivenUp bool
}

func (c *modelCluster) described() fixture.Cluster {
	return fixture.Cluster(fmt.Sprintf("%s:%s,build=%d", c.kind, c.name, c.build))
}

// modelState is one line of states in one file.
type modelState struct {
	lineage string
	// versions has what the state held at each serial.
	versions [][]fixture.Cluster
	// onDisk is the serial that the file has, and synced the highest that a sync has read.
	onDisk, synced int
	// read has the data sources, as they were at the last apply.
	read []fixture.Cluster
	// lab is its own cluster, which has no cloud address and the same name in every state.
	lab *modelCluster
}

func (s *modelState) isRestored() bool { return s.onDisk < len(s.versions)-1 }

// modelDir is a root with two environments, of which init has selected one.
type modelDir struct {
	name     string
	states   [2]*modelState
	selected int
}

func (d *modelDir) state() *modelState { return d.states[d.selected] }

type world struct {
	top      string
	dirs     []*modelDir
	clusters []*modelCluster
	// clusterOfCA finds the cluster that had a CA, by that CA's name.
	clusterOfCA map[string]*modelCluster
	// wasSplit has the lineages that several states share.
	wasSplit map[string]bool
	counter  int
}

func newWorld(top string) *world {
	w := &world{top: top, clusterOfCA: map[string]*modelCluster{}, wasSplit: map[string]bool{}}
	w.clusters = []*modelCluster{{kind: "eks", name: "red"}, {kind: "gke", name: "blue"}}
	w.addDir(w.newState())
	w.addDir(w.newState())
	return w
}

func (w *world) next() int {
	w.counter++
	return w.counter
}

func (w *world) newState() *modelState {
	s := &modelState{lineage: fmt.Sprint("lineage-", w.next()), versions: make([][]fixture.Cluster, 1)}
	s.lab = &modelCluster{kind: "kind", name: "lab"}
	w.clusters = append(w.clusters, s.lab)
	return s
}

func (w *world) addDir(s *modelState) {
	w.dirs = append(w.dirs, &modelDir{name: fmt.Sprint("root-", w.next()), states: [2]*modelState{s, w.newState()}})
}

func (w *world) build(c *modelCluster, owner *modelState) {
	c.build = w.next()
	c.owner = owner
	w.clusterOfCA[fmt.Sprint(c.name, "-", c.build)] = c
	w.commit(owner)
}

// commit writes a state's next version. A restored state is put right first.
func (w *world) commit(s *modelState) {
	held := slices.Clone(s.read)
	for _, c := range w.clusters {
		if c.owner == s {
			held = append(held, c.described())
		}
	}
	s.versions = append(s.versions, held)
	s.onDisk = len(s.versions) - 1
}

// release has a cluster's owner let go of it.
func (w *world) release(c *modelCluster) {
	former := c.owner
	c.owner = nil
	c.isGivenUp = true
	w.commit(former)
}

// isReadable reports whether a sync of the whole repository learns what a state holds today.
func (w *world) isReadable(s *modelState) bool {
	return slices.ContainsFunc(w.dirs, func(d *modelDir) bool { return d.state() == s && !s.isRestored() })
}

// save writes the whole repository anew.
func (w *world) save() error {
	if err := os.RemoveAll(w.top); err != nil {
		return err
	}
	for _, d := range w.dirs {
		content := map[string][]byte{
			"main.tf":                      []byte("terraform {\n  backend \"local\" {}\n}\n"),
			".terraform/terraform.tfstate": fmt.Appendf(nil, `{"backend": {"type": "local", "config": {"path": "%d.tfstate"}}}`, d.selected),
		}
		for i, s := range d.states {
			content[fmt.Sprint(i, ".tfstate")] = fixture.State(s.lineage, s.onDisk, s.versions[s.onDisk]...)
		}
		dir := filepath.Join(w.top, d.name)
		if err := os.MkdirAll(filepath.Join(dir, ".terraform"), 0o700); err != nil {
			return err
		}
		for name, data := range content {
			if err := os.WriteFile(filepath.Join(dir, name), data, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *world) drawDir(t *rapid.T) *modelDir {
	return w.dirs[rapid.IntRange(0, len(w.dirs)-1).Draw(t, "directory")]
}

// drawCluster returns one of the two in a cloud, or else the state's own.
func (w *world) drawCluster(t *rapid.T, s *modelState) *modelCluster {
	return []*modelCluster{w.clusters[0], w.clusters[1], s.lab}[rapid.IntRange(0, 2).Draw(t, "cluster")]
}

// events returns what may happen in a repository between two syncs.
func (w *world) events() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"apply or rebuild": w.applyEvent,
		"destroy":          w.destroyEvent,
		"read":             w.readEvent,
		"move a cluster":   w.moveEvent,
		"move a directory": func(t *rapid.T) { w.drawDir(t).name = fmt.Sprint("root-", w.next()) },
		"init":             func(t *rapid.T) { w.drawDir(t).selected = rapid.IntRange(0, 1).Draw(t, "environment") },
		"reuse a file":     w.reuseEvent,
		"restore":          w.restoreEvent,
	}
}

func (w *world) applyEvent(t *rapid.T) {
	s := w.drawDir(t).state()
	c := w.drawCluster(t, s)
	w.build(c, cmp.Or(c.owner, s))
}

func (w *world) destroyEvent(t *rapid.T) {
	if c := w.drawCluster(t, w.drawDir(t).state()); c.owner != nil {
		c.build = 0
		w.release(c)
	}
}

// readEvent refreshes a state's data source, which then goes stale as the cluster changes.
func (w *world) readEvent(t *rapid.T) {
	s := w.drawDir(t).state()
	if c := w.drawCluster(t, s); c != s.lab && c.build > 0 {
		s.read = []fixture.Cluster{c.described() + ",as=data"}
		w.commit(s)
	}
}

// moveEvent hands a cluster to another state, or to a copy of its own.
func (w *world) moveEvent(t *rapid.T) {
	to := w.drawDir(t).state()
	c := w.drawCluster(t, to)
	if c == to.lab || c.owner == nil {
		return
	}
	if rapid.Bool().Draw(t, "split") {
		to = w.newState()
		to.lineage = c.owner.lineage
		to.versions = make([][]fixture.Cluster, len(c.owner.versions))
		// With one lineage, address and name, nothing could tell the two halves' own clusters apart.
		to.lab.name = fmt.Sprint("half", w.next())
		w.wasSplit[to.lineage] = true
		w.addDir(to)
	}
	w.release(c)
	c.owner = to
	w.commit(to)
}

// reuseEvent puts a new state in the place of one, whose clusters live on.
func (w *world) reuseEvent(t *rapid.T) {
	d := w.drawDir(t)
	d.states[d.selected] = w.newState()
	w.build(d.state().lab, d.state())
}

// restoreEvent goes back to before the last sync. Nothing can show that a later version is old.
func (w *world) restoreEvent(t *rapid.T) {
	if s := w.drawDir(t).state(); s.synced > 0 {
		s.onDisk = rapid.IntRange(0, s.synced-1).Draw(t, "serial")
	}
}
