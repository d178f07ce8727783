package snippet

import (
	"fmt"
	"slices"
	"strings"
)

// providers adds a block for each provider, in its own syntax.
func (d *document) providers(w *wiring, providers []Provider) {
	heading := []string{fmt.Sprintf("The cluster of the context %s.", w.Context)}
	if w.Context == "" {
		heading = nil
	} else if w.aliased {
		// A module that is given one of them would inherit the others' default.
		var pairs []string
		for _, p := range providers {
			pairs = append(pairs, fmt.Sprintf("%[1]s = %[1]s.%[2]s", p, w.name))
		}
		heading = append(heading, "In each module call for it:", "  providers = { "+strings.Join(pairs, ", ")+" }")
	}

	for _, p := range providers {
		body := w.settings
		switch p {
		case Kubernetes:
		case Helm:
			nested := block("kubernetes", nil, body...)
			if !w.options.Helm2 {
				nested = nested.asObject()
			}
			body = []item{nested}
		case Kubectl:
			// Unlike the others it reads ~/.kube/config unless told not to.
			body = slices.Concat([]item{argument("load_config_file", expr(fmt.Sprint(w.style == Context)))}, body)
		case Flux:
			body = w.fluxBody()
		}
		if w.aliased {
			body = slices.Concat([]item{argument("alias", quote(w.name))}, body)
		}
		d.add(block("provider", []string{string(p)}, body...).commented(heading...))
		heading = nil
	}
}

// require declares the providers that are not HashiCorp's, for which init would otherwise look in vain.
func (d *document) require(providers []Provider, o Options) {
	var entries []item
	var lines []string
	add := func(p Provider, source string) {
		entries = append(entries, block(string(p), nil, argument("source", quote(source))).asObject())
		lines = append(lines, fmt.Sprintf("  %s = { source = %q }", p, source))
	}
	if slices.Contains(providers, Kubectl) && o.Required != HasKubectl {
		add(Kubectl, "alekc/kubectl")
	}
	if slices.Contains(providers, Flux) && !o.HasFlux {
		add(Flux, "fluxcd/flux")
	}
	switch {
	case len(entries) == 0:
	case o.Required == NoBlock:
		d.add(block("terraform", nil, block("required_providers", nil, entries...)))
	default:
		d.add(item{}.commented(lines...).commented("Add this to the module's required_providers block:"))
	}
}
