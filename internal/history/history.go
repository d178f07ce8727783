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
	serials map[state]progress
	pruned  []Pruned
}

// state is one line of states in one place. Two places may share a lineage, as a
// state that was split does, and their serials then rise apart.
type state struct {
	Key     string `json:"key"`
	Lineage string `json:"lineage"`
}

// progress is how far a state has come.
type progress struct {
	Serial uint64 `json:"serial"`
	// Overruled is set while the state is at a lower serial that the user has forced.
	Overruled Overruled `json:"overruled,omitzero"`
}

// Overruled is what was known of a state before an older copy was accepted. It
// holds again if that sync is undone, which shows only in the contexts.
type Overruled struct {
	Serial uint64 `json:"serial"`
	// Contexts is a digest of the state's contexts as they were.
	Contexts string `json:"contexts"`
}

// Pruned is a cluster whose context was removed because it was gone.
type Pruned struct {
	// Fingerprints are all that it is known to have had.
	Fingerprints []cluster.Fingerprint `json:"fingerprints"`
	// Gone is as in [mark.Mark].
	Gone mark.Claim `json:"gone"`
	// Kubeconfig is the file that had the context. It is set only in a merged history.
	Kubeconfig string `json:"-"`
}

// maxPruned bounds the pruned clusters that are remembered. The oldest go first.
const maxPruned = 2000

// Clone returns a copy that can be changed apart from h.
func (h *History) Clone() *History {
	return &History{serials: maps.Clone(h.serials), pruned: slices.Clone(h.pruned)}
}

// Serial returns the highest serial that the state behind a claim is known to have had.
func (h *History) Serial(claim mark.Claim) uint64 {
	return h.serials[state{Key: claim.Key, Lineage: claim.Lineage}].Serial
}

// SetSerial records the serial that a state has now.
func (h *History) SetSerial(s cluster.Source) {
	if h.serials == nil {
		h.serials = map[state]progress{}
	}
	key := state{Key: s.Key, Lineage: s.Lineage}
	if h.serials[key].Serial != s.Serial {
		h.serials[key] = progress{Serial: s.Serial}
	}
}

// SetOverruled records what the serial that a state has now was accepted against.
func (h *History) SetOverruled(s cluster.Source, o Overruled) {
	h.SetSerial(s)
	h.serials[state{Key: s.Key, Lineage: s.Lineage}] = progress{Serial: s.Serial, Overruled: o}
}

// FollowUndo gives each overruled serial back to its state if that state's
// contexts, whose digest contextsOf returns by the state's key, are as they were.
func (h *History) FollowUndo(contextsOf func(key string) string) {
	for s, p := range h.serials {
		if p.Overruled.Serial > 0 && p.Overruled.Contexts == contextsOf(s.Key) {
			h.serials[s] = progress{Serial: p.Overruled.Serial}
		}
	}
}

// KeepSerialsOf forgets the serial of each state that has made none of some
// claims, and has destroyed no pruned cluster. Such a state guards nothing.
func (h *History) KeepSerialsOf(claims []mark.Claim) {
	claims = slices.Clip(claims)
	for _, p := range h.pruned {
		claims = append(claims, p.Gone)
	}
	kept := map[state]progress{}
	for _, claim := range claims {
		key := state{Key: claim.Key, Lineage: claim.Lineage}
		p, isKnown := h.serials[key]
		if !isKnown {
			// The claim that made a context stale has a serial of its own.
			p.Serial = max(kept[key].Serial, claim.Serial)
		}
		if p.Serial > 0 {
			kept[key] = p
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
