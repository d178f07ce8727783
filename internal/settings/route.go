package settings

import (
	"cmp"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// None takes a via or a tunnel back.
const None = "none"

// Route is the way to a cluster that cannot be dialled. What is empty is left as it is.
type Route struct {
	Via    string   `yaml:"via"`
	Tunnel []string `yaml:"tunnel"`
}

// HasCommand reports whether the route names a tunnel's command.
func (r Route) HasCommand() bool { return len(r.Tunnel) > 0 && !slices.Equal(r.Tunnel, []string{None}) }

// RouteFor returns what the rules say of the way to a cluster. Those of a variant beat the others.
func (u User) RouteFor(s cluster.Sighting, variant string) Route {
	var route Route
	for _, wanted := range []string{"", variant} {
		for _, rule := range u.Rules {
			if rule.Variant != wanted || !rule.Match.meets(s) {
				continue
			}
			route.Via = cmp.Or(rule.Via, route.Via)
			if len(rule.Tunnel) > 0 {
				route.Tunnel = rule.Tunnel
			}
		}
	}
	return route
}

func checkVia(value string) error {
	if value == None {
		return nil
	}
	return tunnel.CheckAddress(value)
}
