package wiring

import (
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Printable returns a value as a message may show it. Of one that is not known,
// it returns the reference that stands in the way.
func Printable(v tfeval.Value) string {
	switch {
	case !v.IsKnown():
		return v.Gap.Reference
	case v.IsSecret():
		return "(sensitive)"
	default:
		return v.Text()
	}
}
