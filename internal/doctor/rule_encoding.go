package doctor

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

func caEncoding(w *wiring) []Finding {
	excess := excessEncodings(w.given(ca))
	if excess == 0 {
		return nil
	}
	return []Finding{{
		Severity: Error, at: w.place(ca), Terraform: "unable to load root certificates: unable to parse bytes as PEM block",
		Message: fmt.Sprintf("The CA of %s is in base64, and the provider takes PEM.", w.Address),
		Advice:  "Decode it.",
		Fix: w.edit(func(settings *code) bool {
			if settings.find(ca) == nil {
				return false
			}
			source := settings.find(ca).value
			if strings.HasPrefix(source, "<<") {
				source += "\n"
			}
			for range excess {
				if inner, ok := strings.CutPrefix(source, "base64encode("); ok && strings.HasSuffix(inner, ")") {
					source = strings.TrimSuffix(inner, ")")
				} else {
					source = "base64decode(" + source + ")"
				}
			}
			settings.set(ca, source)
			return true
		}),
	}}
}

// excessEncodings counts how often a CA has to be decoded: by trying, or by what was done to a known attribute.
func excessEncodings(v tfeval.Value) int {
	for n, text := 0, v.Text(); text != "" && n < 3; n++ {
		if isPEM([]byte(text)) {
			return n
		}
		decoded, _ := base64.StdEncoding.DecodeString(text) // what is no base64 ends the search
		text = string(decoded)
	}
	if v.IsKnown() || len(v.Origins) != 1 {
		return 0
	}
	o := v.Origins[0]
	n := strings.Count(o.Via, "base64encode") - strings.Count(o.Via, "base64decode")
	if !o.Shape().IsPEM {
		n++
	}
	if !v.Is(o.Resource, o.Shape().CA, o.Via) && !v.Is(o.Resource, strings.Replace(o.Shape().CA, "kube_config", "kube_admin_config", 1), o.Via) || strings.Count(o.Via, "base64") != len(strings.Fields(o.Via)) {
		return 0
	}
	return max(n, 0)
}
