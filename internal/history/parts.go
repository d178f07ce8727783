package history

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
)

// Each file of KUBECONFIG has a history of its own, so that what guards a context
// goes with it into any list of files.

// Merge adds the history of one kubeconfig file. Of two serials of a state, the higher counts.
func (h *History) Merge(kubeconfig string, part *History) {
	if h.serials == nil {
		h.serials = map[state]progress{}
	}
	for s, p := range part.serials {
		if known, isKnown := h.serials[s]; !isKnown || p.Serial > known.Serial {
			h.serials[s] = p
		}
	}
	for _, p := range part.pruned {
		p.Kubeconfig = kubeconfig
		h.pruned = append(h.pruned, p)
	}
}

// Part returns the history of one kubeconfig file, whose contexts have some claims.
// It also has the states of that file's former history.
func (h *History) Part(kubeconfig string, claims []mark.Claim, former *History) *History {
	part := &History{serials: map[state]progress{}}
	claims = slices.Clip(claims)
	for _, p := range h.pruned {
		if p.Kubeconfig == kubeconfig {
			p.Kubeconfig = ""
			part.pruned = append(part.pruned, p)
			claims = append(claims, p.Gone)
		}
	}
	takeOver := func(s state) {
		if p, isKnown := h.serials[s]; isKnown {
			part.serials[s] = p
		}
	}
	for s, p := range former.serials {
		part.serials[s] = p
		takeOver(s)
	}
	for _, claim := range claims {
		takeOver(state{Key: claim.Key, Lineage: claim.Lineage})
	}
	return part
}

// SharedWith returns a copy without the states that another history has forgotten.
func (h *History) SharedWith(other *History) *History {
	shared := h.Clone()
	for s := range h.serials {
		if _, isKnown := other.serials[s]; !isKnown {
			delete(shared.serials, s)
		}
	}
	return shared
}
