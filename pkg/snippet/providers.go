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
		}
		if w.aliased {
			body = slices.Concat([]item{argument("alias", quote(w.name))}, body)
		}
		d.add(block("provider", []string{string(p)}, body...).commented(heading...))
		heading = nil
	}
}

// requireKubectl declares the one provider that is not HashiCorp's, for which
// init would otherwise look in vain.
func (d *document) requireKubectl(r Required) {
	const source = "alekc/kubectl"
	switch r {
	case NoBlock:
		entry := block("kubectl", nil, argument("source", quote(source))).asObject()
		d.add(block("terraform", nil, block("required_providers", nil, entry)))
	case LacksKubectl:
		d.add(item{}.commented("Add this to the module's required_providers block:", `  kubectl = { source = "`+source+`" }`))
	case HasKubectl:
	}
}
