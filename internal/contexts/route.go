package contexts

import (
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// IsForwarded reports whether the cluster entry has a forwarded port in the place of [Context.Server].
func (c *Context) IsForwarded() bool { return c.route.Describes(c.Cluster) }

// Tunnel returns the local port that the context needs, which has no address if there is none.
func (c *Context) Tunnel() tunnel.Tunnel {
	t := tunnel.Tunnel{Context: c.Name, Digest: c.route.Tunnel, Server: c.Server(), Identity: c.Identity, Profile: c.Mark.Login.AWSProfile}
	switch {
	case c.IsForwarded():
		t.Address = tunnel.AddressOf(c.route.Via, "")
	case c.Cluster != nil && t.Digest != "":
		t.Address = tunnel.AddressOf("", c.Cluster.ProxyURL)
	}
	return t
}

// MayNeedTunnel tells from the outline alone whether [Context.Tunnel] is worth parsing the kubeconfig for.
func MayNeedTunnel(outline *kubeconfig.Outline, name string) bool {
	keys := outline.Summary(name, mark.Extension).Keys
	return slices.Contains(keys, "via") || slices.Contains(keys, "tunnel")
}

// shareRoutes gives each context the route of the cluster entry that it uses, even if that is borrowed from one of ours.
func (s *Set) shareRoutes() {
	routes := map[string]mark.Route{}
	for _, c := range s.all {
		if c.IsOurs() && c.Mark.Route != (mark.Route{}) && !c.HasStrayEntry() {
			routes[c.Entry.Cluster] = c.Mark.Route
			s.routed = append(s.routed, c)
		}
	}
	for _, c := range s.all {
		c.route = routes[c.Entry.Cluster]
	}
}

// HasTunnels reports whether any context has a forwarded port, or a command that opens its proxy.
func (s *Set) HasTunnels() bool { return len(s.routed) > 0 }

// ForwardedAs returns the contexts of ours that have the forwarded port and the TLS name of an entry.
func (s *Set) ForwardedAs(entry *api.Cluster) []*Context {
	return slices.DeleteFunc(slices.Clone(s.routed), func(c *Context) bool { return !c.route.Describes(entry) })
}

// ServerBehind returns the cluster's own server for an entry that goes through a forwarded port.
// The port says nothing alone, as clusters may share it. Where the TLS name and the CA leave
// a doubt too, and for any other entry, it returns the entry's server.
func (s *Set) ServerBehind(entry *api.Cluster, ca []byte) string {
	found := s.ForwardedAs(entry)
	hasOtherServer := func(c *Context) bool { return c.Server() != found[0].Server() }
	if slices.ContainsFunc(found, hasOtherServer) {
		found = slices.DeleteFunc(found, func(c *Context) bool { return same.CA(c.CA(), ca) != same.Yes })
	}
	if len(found) == 0 || slices.ContainsFunc(found, hasOtherServer) {
		return entry.Server
	}
	return found[0].Server()
}
