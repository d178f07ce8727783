// Package history is what earlier syncs have seen, and a kubeconfig cannot hold:
// how far each state had come, and which clusters were pruned.
//
// A serial rises with every apply, so in a mark it would make each sync write the
// kubeconfig. A pruned context has no mark left at all.
package history

import (
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// History belongs to one kubeconfig. The zero History knows nothing, and is ready for use.
type History struct {
	serials map[state]uint64
	pruned  []Pruned
}

// state is one line of states in one place. Two places may share a lineage, as a
// state that was split does, and their serials then rise apart.
type state struct {
	Key     string `json:"key"`
	Lineage string `json:"lineage"`
}

// Pruned is a cluster whose context was removed because it was gone.
type Pruned struct {
	// Fingerprints are all that it is known to have had.
	Fingerprints []cluster.Fingerprint `json:"fingerprints"`
	// Gone is as in [mark.Mark].
	Gone mark.Claim `json:"gone"`
}

// maxPruned bounds the pruned clusters that are remembered. The oldest go first.
const maxPruned = 2000

// Clone returns a copy that can be changed apart from h.
func (h *History) Clone() *History {
	return &History{serials: maps.Clone(h.serials), pruned: slices.Clone(h.pruned)}
}

// Serial returns the highest serial that the state behind a claim is known to have had.
func (h *History) Serial(claim mark.Claim) uint64 {
	return h.serials[state{Key: claim.Key, Lineage: claim.Lineage}]
}

// SetSerial records the serial that a state has now.
func (h *History) SetSerial(s cluster.Source) {
	if h.serials == nil {
		h.serials = map[state]uint64{}
	}
	h.serials[state{Key: s.Key, Lineage: s.Lineage}] = s.Serial
}

// KeepSerialsOf forgets the serial of each state that has made none of some
// claims, and has destroyed no pruned cluster. Such a state guards nothing.
func (h *History) KeepSerialsOf(claims []mark.Claim) {
	claims = slices.Clone(claims)
	for _, p := range h.pruned {
		claims = append(claims, p.Gone)
	}
	kept := map[state]uint64{}
	for _, claim := range claims {
		key := state{Key: claim.Key, Lineage: claim.Lineage}
		serial, isKnown := h.serials[key]
		if !isKnown {
			// The claim that made a context stale has a serial of its own.
			serial = max(kept[key], claim.Serial)
		}
		if serial > 0 {
			kept[key] = serial
		}
	}
	h.serials = kept
}

// AddPruned remembers a cluster whose context has been pruned.
func (h *History) AddPruned(p Pruned) {
	h.ForgetPruned(p.Fingerprints)
	h.pruned = append(h.pruned, p)
	h.pruned = h.pruned[max(0, len(h.pruned)-maxPruned):]
}

// FindPruned returns the pruned cluster that had one of some fingerprints.
func (h *History) FindPruned(fingerprints []cluster.Fingerprint) (Pruned, bool) {
	for _, p := range h.pruned {
		if p.hasAny(fingerprints) {
			return p, true
		}
	}
	return Pruned{}, false
}

// ForgetPruned forgets the pruned clusters that had one of some fingerprints.
func (h *History) ForgetPruned(fingerprints []cluster.Fingerprint) {
	h.pruned = slices.DeleteFunc(h.pruned, func(p Pruned) bool { return p.hasAny(fingerprints) })
}

func (p Pruned) hasAny(fingerprints []cluster.Fingerprint) bool {
	return slices.ContainsFunc(fingerprints, func(fp cluster.Fingerprint) bool { return slices.Contains(p.Fingerprints, fp) })
}
