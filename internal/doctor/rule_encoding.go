package doctor

import (
	"encoding/base64"
	"fmt"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func caEncoding(p *wiring.Provider) []Finding {
	ca := p.Given(wiring.CA)
	layers := base64LayersByOrigin(ca)
	if ca.IsKnown() {
		layers = base64Layers(ca.Text())
	}
	if layers <= 0 {
		return nil
	}
	return []Finding{{
		Severity:  Error,
		at:        placeOf(p, wiring.CA),
		Message:   fmt.Sprintf("The CA of %s is in base64, and the provider takes PEM.", p.Address),
		Terraform: "unable to load root certificates: unable to parse bytes as PEM block",
		Advice:    "Decode it.",
		Fix: edit(p, func(code providerCode) bool {
			if !code.has(wiring.CA) {
				return false
			}
			code.set(wiring.CA, decoded(code.find(wiring.CA).value, layers))
			return true
		}),
	}}
}

// base64Layers counts how often some text has to be decoded to give PEM. It is 0 if it never does.
func base64Layers(text string) int {
	const most = 2
	for layers := 0; layers <= most; layers++ {
		if same.IsPEM([]byte(text)) {
			return layers
		}
		// Text that is not base64 decodes to something that is not PEM either.
		inner, _ := base64.StdEncoding.DecodeString(text)
		text = string(inner)
	}
	return 0
}

// base64LayersByOrigin counts the layers on a CA that is not known yet, by what the
// code does to a cluster's attribute. It is 0 if the code does anything but encode and decode.
func base64LayersByOrigin(ca tfeval.Value) int {
	if len(ca.Origins) != 1 {
		return 0
	}
	origin := ca.Origins[0]
	shape := origin.Shape()
	adminCA := strings.Replace(shape.CA, "kube_config", "kube_admin_config", 1)
	if !ca.Is(origin.Resource, shape.CA, origin.Via) && !ca.Is(origin.Resource, adminCA, origin.Via) {
		return 0
	}
	layers := 1
	if shape.IsPEM {
		layers = 0
	}
	for function := range strings.FieldsSeq(origin.Via) {
		switch function {
		case "base64encode":
			layers++
		case "base64decode":
			layers--
		default:
			return 0
		}
	}
	return layers
}

// decoded returns an expression's source with some layers of base64 taken off.
func decoded(source string, layers int) string {
	// A heredoc must end its line before a parenthesis can follow.
	if strings.HasPrefix(source, "<<") {
		source += "\n"
	}
	for range layers {
		inner, isEncoded := strings.CutPrefix(source, "base64encode(")
		if isEncoded && strings.HasSuffix(inner, ")") {
			source = strings.TrimSuffix(inner, ")")
		} else {
			source = "base64decode(" + source + ")"
		}
	}
	return source
}
