package platform

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// maxOutputDepth is how far down into an output clusters are looked for.
const maxOutputDepth = 16

// outputWalk sorts the strings in a state's outputs into groups, one for each
// thing that they describe.
type outputWalk struct {
	groups map[groupKey]*group
	drafts []*draft
}

// groupKey tells groups apart: by the object that they are in, by the label
// in their names, and by whether they are an admin's.
type groupKey struct {
	scope, label string
	admin        bool
}

// place is where in the outputs a value is.
type place struct {
	// address is as Terraform would write it: output.teams["dev"].name.
	address string
	// parent is nil for the outputs as a whole.
	parent *place
	key    string
	name   outputName
	depth  int
}

func (p *place) child(key string) *place {
	step := "." + key
	if _, err := strconv.Atoi(key); err == nil {
		step = "[" + key + "]"
	} else if !identifier().MatchString(key) {
		step = "[" + strconv.Quote(key) + "]"
	}
	return &place{address: p.address + step, parent: p, key: key, name: parseOutputName(key), depth: p.depth + 1}
}

// words returns the words of every name on the way to p.
func (p *place) words() []string {
	if p == nil {
		return nil
	}
	return slices.Concat(p.parent.words(), p.name.words)
}

// label returns the nearest words that could name a cluster found at p.
func (p *place) label() string {
	for ; p != nil; p = p.parent {
		if _, err := strconv.Atoi(p.key); err != nil && len(p.name.label) > 0 {
			return strings.Join(p.name.label, "-")
		}
	}
	return ""
}

var identifier = pattern(`[A-Za-z_][\w-]*`)

func readOutputs(outputs tfstate.Value) []*draft {
	w := &outputWalk{groups: map[groupKey]*group{}}
	root := &place{address: "output"}
	for key, v := range outputs.All() {
		w.visit(root.child(key), v)
	}

	groups := slices.SortedFunc(maps.Values(w.groups), func(a, b *group) int {
		return cmp.Compare(a.first.address, b.first.address)
	})
	groups = gather(groups)
	for _, g := range groups {
		if d, ok := g.draft(w.groups[groupKey{scope: g.key.scope}], w.groups[groupKey{scope: root.address}]); ok {
			w.drafts = append(w.drafts, d)
		}
	}
	return w.drafts
}

func (w *outputWalk) visit(at *place, v tfstate.Value) {
	switch {
	case v.IsString():
		if !w.visitKubeconfig(at, v.Text()) {
			w.visitString(at, strings.TrimSpace(v.Text()))
		}
	case at.depth < maxOutputDepth && !w.visitResource(at, v):
		for key, item := range v.All() {
			w.visit(at.child(key), item)
		}
	}
}

func (w *outputWalk) add(at *place, d draft) {
	d.Origin = cluster.Origin{Address: at.address, Rank: cluster.Output}
	d.Label = cmp.Or(d.Label, at.label())
	w.drafts = append(w.drafts, &d)
}

// visitResource takes an object that is a whole cluster resource.
func (w *outputWalk) visitResource(at *place, v tfstate.Value) bool {
	fits := func(s signature) bool { return !v.Get(s.attribute).IsNull() }
	for _, c := range clouds() {
		i := slices.IndexFunc(c.signatures, fits)
		if i < 0 {
			continue
		}
		d, ok := c.readers[c.signatures[i].resource](v)
		if ok && d.ID() != "" && !isMissing(d.check()) {
			w.add(at, d)
			return true
		}
	}
	return false
}

// visitKubeconfig takes a string that is a kubeconfig, whatever it is called.
func (w *outputWalk) visitKubeconfig(at *place, text string) bool {
	if hasAny(at.words(), "config", "kubeconfig") {
		text = string(unbase64(text))
	}
	if !strings.Contains(text, "clusters") || !strings.Contains(text, "contexts") {
		return false
	}
	contexts := parseKubeconfig([]byte(text))
	seen := map[string]bool{}
	for _, e := range contexts {
		if seen[e.clusterName] {
			continue
		}
		seen[e.clusterName] = true
		d := draft{piecemeal: true, suggest: advise("add credentials to this kubeconfig, or sync the stack that holds the cluster")}
		d.readEmbedded(e, at.name.has("admin"))
		if len(seen) == 1 {
			w.add(at, d)
		} else {
			w.add(at.child(e.clusterName), d)
		}
		if strings.Contains(e.cluster.Server, "/k8s/clusters/") {
			break // Rancher's other contexts are this cluster's own nodes
		}
	}
	return len(contexts) > 0
}

func (w *outputWalk) visitString(at *place, text string) {
	// Usually the string's own name gives its role. In cluster_endpoints.dev
	// and certificate_authority[0].data, a name further out does.
	named, member := at, ""
	up := at.parent
	switch {
	case at.key == "data" && up.key == "0":
		named = up.parent
	case up.name.role != roleNone && (at.name.role == roleNone || len(at.name.label) > 0 && strings.HasSuffix(up.key, "s")):
		named = up
		member = at.key
	}
	if named.name.role == roleNone {
		return
	}

	key := groupKey{scope: named.parent.address, label: strings.Join(named.name.label, "_"), admin: hasAny(at.words(), "admin")}
	if member != "" {
		key.scope += "/" + member
	}
	g := w.groups[key]
	if g == nil {
		g = &group{key: key, first: at, prefix: named.name.label, values: map[role]output{}}
		w.groups[key] = g
	}
	g.offer(output{at: at, name: named.name, text: text})
}
