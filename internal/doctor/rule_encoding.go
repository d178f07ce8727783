package doctor

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// pemSettings are those that a provider takes as PEM.
func pemSettings() []wiring.Setting {
	return []wiring.Setting{wiring.CA, wiring.ClientCertificate, wiring.ClientKey}
}

func nameOfPEM(setting wiring.Setting) string {
	names := map[wiring.Setting]string{wiring.CA: "CA", wiring.ClientCertificate: "client certificate", wiring.ClientKey: "client key"}
	return names[setting]
}

func caEncoding(p *wiring.Provider) []Finding {
	var encoded []wiring.Setting
	var names []string
	for _, setting := range pemSettings() {
		if surplusLayers(p, setting) > 0 {
			encoded = append(encoded, setting)
			names = append(names, nameOfPEM(setting))
		}
	}
	if len(encoded) == 0 {
		return nil
	}

	f := Finding{
		Severity:  Error,
		at:        placeOf(p, encoded[0]),
		Message:   fmt.Sprintf("The %s of %s is in base64, and the provider takes PEM.", names[0], p.Address),
		Terraform: "tls: failed to find any PEM data in certificate input",
		Advice:    "Decode it.",
	}
	if len(encoded) > 1 {
		f.Message = fmt.Sprintf("The %s of %s are in base64, and the provider takes PEM.", problem.All(names), p.Address)
		f.Advice = "Decode them."
	}
	if encoded[0] == wiring.CA {
		f.Terraform = "unable to load root certificates: unable to parse bytes as PEM block"
	}
	f.offer(p, whyEncodingMayVary(p, encoded), func(code providerCode) bool {
		for _, setting := range encoded {
			if !code.has(setting) {
				return false
			}
			code.set(setting, decoded(code.find(setting).value, surplusLayers(p, setting)))
		}
		return true
	})
	return []Finding{f}
}

// whyEncodingMayVary returns an obstacle if another environment may give one of some settings in the right form.
func whyEncodingMayVary(p *wiring.Provider, settings []wiring.Setting) string {
	isGivenByVariable := func(setting wiring.Setting) bool { return p.Given(setting).IsFromVariable }
	if slices.ContainsFunc(settings, isGivenByVariable) && p.Wiring.Stack.HasEnvironments() {
		return "choose whether the variable is PEM or base64, in every environment"
	}
	return ""
}

// surplusLayers counts how often a setting has yet to be decoded. It is negative if it is decoded too often.
func surplusLayers(p *wiring.Provider, setting wiring.Setting) int {
	v := p.Given(setting)
	switch {
	case v.Gap.DecodesPEM():
		return -1
	case v.IsKnown():
		return base64Layers(v.Text())
	default:
		return base64LayersByOrigin(v)
	}
}

// base64Layers counts how often some text has to be decoded to give PEM. It is 0 if it never does.
func base64Layers(text string) int {
	const most = 2
	for layers := 0; layers <= most; layers++ {
		if strings.Contains(text, "-----BEGIN ") {
			return layers
		}
		// Text that is not base64 decodes to something that is not PEM either.
		inner, _ := base64.StdEncoding.DecodeString(text)
		text = string(inner)
	}
	return 0
}

// base64LayersByOrigin counts the layers on a value that is not known yet, by what the
// code does to a cluster's attribute. It is 0 if the code does anything but encode and decode.
func base64LayersByOrigin(v tfeval.Value) int {
	if len(v.Origins) != 1 || v.HasFallback {
		return 0
	}
	origin := v.Origins[0]
	shape := origin.Shape()
	path := strings.Replace(origin.Path, "kube_admin_config", "kube_config", 1)
	isPath := func(attribute string) bool {
		return attribute != "" && strings.ReplaceAll(attribute, "[0]", "") == path
	}
	// GKE and DigitalOcean have a certificate too, though it is not their usual login.
	certificates := []string{"master_auth.client_certificate", "master_auth.client_key", "kube_config.client_certificate", "kube_config.client_key"}
	if shape.Platform == "" || !slices.ContainsFunc(append(certificates, shape.CA, shape.Certificate, shape.Key), isPath) {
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
		if inner, isEncoded := argumentOf("base64encode", source); isEncoded {
			source = inner
		} else {
			source = "base64decode(" + source + ")"
		}
	}
	return source
}
