// Package contexts describes the contexts of a kubeconfig: whose each one is,
// which cluster it reaches, and how it logs in.
//
// A [Set] needs the whole kubeconfig parsed. Tab and "use NAME" need only
// names, and stay with the much faster outline of pkg/kubeconfig.
package contexts

import (
	"net/netip"
	"net/url"
	"path/filepath"
	"slices"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// Context is one context of a kubeconfig, with the entries that it refers to.
type Context struct {
	Name  string
	Entry *api.Context
	// Cluster and User are nil if the kubeconfig lacks them.
	Cluster *api.Cluster
	User    *api.AuthInfo

	// Mark is empty unless the context is ours. An unreadable one may have an ID.
	Mark       mark.Mark
	MarkStatus mark.Status
	// Identity is the cluster's place in its cloud. It comes from our mark, or
	// else from the names and the login that the vendor's tool wrote.
	Identity cluster.Identity

	// route is that of the cluster entry.
	route mark.Route

	// These are worked out when they are first needed.
	login func() platform.Recognised
	ca    func() []byte
}

func newContext(config *api.Config, name string) *Context {
	entry := config.Contexts[name]
	c := &Context{
		Name:    name,
		Entry:   entry,
		Cluster: config.Clusters[entry.Cluster],
		User:    config.AuthInfos[entry.AuthInfo],
	}
	c.login = sync.OnceValue(func() platform.Recognised { return platform.Identify(config, name) })
	c.ca = sync.OnceValue(func() []byte { return ReadCA(files.Disk{}, c.Cluster) })

	c.Mark, c.MarkStatus = mark.Read(entry.Extensions)
	if c.IsOurs() {
		c.Identity = c.Mark.Identity()
	} else {
		c.Identity = c.Login().Identity
	}
	return c
}

// IsOurs reports whether sync wrote the context.
func (c *Context) IsOurs() bool { return c.MarkStatus == mark.Ours }

// IsPrimary reports whether the context is ours, and is not a variant: a second
// context that a rule has asked for.
func (c *Context) IsPrimary() bool { return c.IsOurs() && c.Mark.Variant == "" }

// IsStale reports whether the context is ours, and its cluster is believed to be gone.
func (c *Context) IsStale() bool { return c.IsOurs() && c.Mark.Stale() }

// HasStrayEntry reports whether the context is ours, and refers to an entry that was
// written for another cluster. An earlier file of KUBECONFIG then has one of the same name.
func (c *Context) HasStrayEntry() bool {
	if !c.IsOurs() || c.Cluster == nil {
		return false
	}
	entry, status := mark.Read(c.Cluster.Extensions)
	return status == mark.Ours && entry.ID != c.Mark.ID
}

// IsPipedOnly reports whether the context is ours, and its every source is a pipe, which cannot be read again.
func (c *Context) IsPipedOnly() bool {
	canBeRead := func(claim mark.Claim) bool { return !source.IsPipe(claim.Key) }
	return len(c.Mark.Claims) > 0 && !slices.ContainsFunc(c.Mark.Claims, canBeRead)
}

// ID returns the cluster's cloud address. A context of ours has an ID even if
// its cluster has no such address. Any other context may have none.
func (c *Context) ID() string {
	if c.IsOurs() {
		return c.Mark.ID
	}
	return c.Identity.ID()
}

// Login returns what the context's entries show of how it logs in today.
func (c *Context) Login() platform.Recognised { return c.login() }

// Options returns the choices of login and endpoint: those that our mark
// records, or else those that the login shows.
func (c *Context) Options() platform.Options {
	if c.IsOurs() {
		return c.Mark.Options()
	}
	return c.Login().Options
}

// Server returns the API server's own URL, even behind a forwarded port, or "" if the
// cluster entry is missing. It may hold a password, so output uses [Context.PrintableServer].
func (c *Context) Server() string {
	if c.Cluster == nil {
		return ""
	}
	return c.route.ServerOf(c.Cluster)
}

// PrintableServer returns the server's URL without the parts that may be secret.
func (c *Context) PrintableServer() string { return PrintableServer(c.Server()) }

// PrintableServer returns a server's URL without its user, password and query.
// It returns "" for a URL that cannot be parsed.
func PrintableServer(server string) string {
	u, err := url.Parse(server)
	if err != nil {
		// A bare address with a port is no URL, and hides nothing.
		if _, err := netip.ParseAddrPort(server); err == nil {
			return server
		}
		return ""
	}
	if u.Host == "" {
		return server
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// Console returns the link to the cluster's page in its cloud, or "".
func (c *Context) Console() string {
	if link := platform.Console(c.Identity, c.PrintableServer()); link != "" {
		return link
	}
	return c.Login().Console
}

// CA returns the cluster's CA, whether the kubeconfig holds it or names its
// file. It is empty if there is none, or if the file cannot be read.
func (c *Context) CA() []byte { return c.ca() }

// ReadCA returns the CA of a cluster entry, which may be nil, as [Context.CA] does.
func ReadCA(reader files.Reader, entry *api.Cluster) []byte {
	if entry == nil {
		return nil
	}
	if len(entry.CertificateAuthorityData) > 0 || entry.CertificateAuthority == "" {
		return entry.CertificateAuthorityData
	}
	// As for kubectl, a relative path starts beside the file that has the entry.
	ca, err := reader.ReadText(files.Under(filepath.Dir(entry.LocationOfOrigin), entry.CertificateAuthority))
	if err != nil {
		return nil
	}
	return ca
}

// Facts returns what the context knows of its cluster, for a comparison.
func (c *Context) Facts() same.Facts {
	facts := same.Facts{Identity: c.Identity, CA: c.CA()}
	if c.Cluster != nil {
		facts.Servers = []string{c.Server()}
	}
	return facts
}
