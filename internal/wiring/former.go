package wiring

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// History is a state as an earlier apply has left it, to hold today's wiring against.
type History struct {
	clusters  map[string]Cluster
	resources map[string]tfstate.Value
}

// NewHistory takes a state, which may be nil.
func NewHistory(state *tfstate.State) History {
	h := History{clusters: map[string]Cluster{}, resources: map[string]tfstate.Value{}}
	if state == nil {
		return h
	}
	for _, c := range slices.Backward(clustersIn(state)) {
		h.clusters[c.StateAddress] = c
	}
	for _, r := range state.Resources {
		h.resources[r.Address] = r.Attributes
	}
	return h
}

// OtherCluster returns the cluster that a resource was, if that is sure to be another than it is now.
func (h History) OtherCluster(now Cluster) (Cluster, bool) {
	if now.Resource == nil {
		return Cluster{}, false
	}
	former, isKnown := h.clusters[now.Resource.Address]
	hasNames := former.Name != "" && now.Name != ""
	hasOtherName := hasNames && !strings.EqualFold(former.Name, now.Name)
	hasOtherPlace := hasNames && former.InCloud() && now.InCloud() && !same.Namesakes(former.Identity, now.Identity)
	return former, isKnown && !former.Is(now) && (former.Differs(now) || hasOtherName || hasOtherPlace)
}

// LeftCluster returns the cluster that a provider reached then, if that is sure to be another than it reaches now.
func (h History) LeftCluster(p *Provider) (Cluster, bool) {
	if former, isOther := h.OtherCluster(p.Cluster); isOther {
		return former, true
	}
	// Another stack's outputs may give a server and a CA, with no name.
	server := h.copyOf(p.Given(Host))
	if server == "" {
		return Cluster{}, false
	}
	ca := []byte(h.copyOf(p.Given(CA)))
	if decoded, err := base64.StdEncoding.DecodeString(string(ca)); err == nil {
		ca = decoded
	}
	former := p.Wiring.clusterAt(p.withScheme(server), ca, "")
	return former, former.Differs(p.Cluster)
}

// copyOf returns what the state had of a value that comes straight from another stack's outputs, or "".
func (h History) copyOf(v tfeval.Value) string {
	if len(v.Origins) != 1 || !v.Origins[0].ReadsUpstream() {
		return ""
	}
	attribute, path, _ := strings.Cut(v.Origins[0].Path, ".")
	return h.resources[v.Origins[0].Address].Get(attribute).Dynamic().Get(path).Text()
}
