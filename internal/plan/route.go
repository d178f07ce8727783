package plan

import (
	"cmp"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
)

const partTunnel = "tunnel"

// withoutVia returns a context's cluster entry as it would be with no forwarded port. One that
// has been changed by hand gets no server, so that writing it again counts as a change.
func (c *context) withoutVia(entry api.Cluster) api.Cluster {
	if c.mark.Via == "" {
		return entry
	}
	isIntact := c.mark.Describes(&entry)
	entry.Server = ""
	entry.TLSServerName = ""
	if isIntact {
		entry.Server = c.mark.Server
	}
	return entry
}

// applyRoute sends a context through its forwarded port, and notes which command opens that or its proxy.
func (p *planner) applyRoute(c *context, change *Change) {
	name := p.config.Contexts[c.name].Cluster
	if p.clusters.markedID(name) != c.mark.ID {
		return
	}
	entry := p.config.Clusters[name]
	chosen := p.Settings.RouteFor(c.ruleSubject(), c.mark.Variant)
	former := c.mark.Route
	route := mark.Route{Via: cmp.Or(chosen.Via, former.Via), Server: cmp.Or(former.Server, entry.Server), Tunnel: former.Tunnel}
	if route.Via == settings.None {
		route.Via = ""
	}

	server, tlsName := route.Forwarded()
	if server != "" {
		entry.Server = server
		entry.TLSServerName = tlsName
		// A proxy would look for the port on its own machine.
		entry.ProxyURL = ""
	} else {
		if route.Via != "" {
			change.Hint = problem.New("%s is not sent through %s, as its server is no plain HTTPS URL", c.name, route.Via).Try("use a proxy")
		}
		if former.Via != "" {
			entry.Server = route.Server
			entry.TLSServerName = ""
		}
		route.Via = ""
		route.Server = ""
	}

	hasPort := tunnel.AddressOf(route.Via, entry.ProxyURL) != ""
	switch {
	case chosen.HasCommand() && hasPort:
		route.Tunnel = tunnel.Digest(chosen.Tunnel)
	case len(chosen.Tunnel) > 0 || !hasPort:
		route.Tunnel = ""
	}
	if chosen.HasCommand() && !hasPort && chosen.Via == "" {
		change.Hint = problem.New("the tunnel of %s has no port to open", c.name).Try("give its rule a via, or a proxy on loopback")
	}

	if route.Via != former.Via || route.Tunnel != former.Tunnel {
		change.addPart(partTunnel)
	}
	c.mark.Route = route
}

// hasVia reports whether a context is to go through a forwarded port, which takes the place of a proxy.
func (p *planner) hasVia(c *context) bool {
	via := cmp.Or(p.Settings.RouteFor(c.ruleSubject(), c.mark.Variant).Via, c.mark.Via)
	return via != "" && via != settings.None
}
