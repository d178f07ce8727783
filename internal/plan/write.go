package plan

import (
	"bytes"
	"cmp"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// The parts of a context that an update can change.
const (
	partServer    = "server"
	partCA        = "CA"
	partLogin     = "login"
	partNamespace = "namespace"
	partProxy     = "proxy"
	partSources   = "sources"
	partDetails   = "details"
)

// note records that a part has changed.
func (c *Change) note(part string) {
	if c.Action == Unchanged {
		c.Action = Updated
	}
	if c.Action == Updated && !slices.Contains(c.Parts, part) {
		c.Parts = append(c.Parts, part)
	}
}

// access is a server and the login to be paired with it.
type access struct {
	server  string
	ca      []byte
	user    *api.AuthInfo
	options platform.Options
	// unverified is as in [Change].
	unverified bool
}

// access works out how c would reach a sighted cluster, and whether it may.
func (p *planner) access(c *context, s cluster.Sighting) (access, error) {
	a := access{options: p.options(c, s)}
	var err error
	if a.server, err = platform.Server(s, a.options); err != nil {
		return access{}, err
	}
	if a.user, err = platform.Login(s, a.options); err != nil {
		return access{}, err
	}
	a.ca = s.CAFor(a.server)
	if a.user.Exec == nil || s.Rank == cluster.Cloud {
		return a, nil
	}

	// A pairing that is in the kubeconfig already is one that the user has admitted.
	if server, user := p.entries(c.name); server != nil && user != nil && cluster.SameServer(server.Server, a.server) {
		if old, ok := platform.Recognise(user.Exec); ok && old.Platform == s.Platform {
			return a, nil
		}
	}
	u, err := url.Parse(a.server)
	if err != nil {
		return access{}, err
	}
	if platform.Trusts(s.Platform, a.server) {
		ip, err := netip.ParseAddr(u.Hostname())
		a.unverified = err == nil && !ip.IsLoopback()
		return a, nil
	}
	if slices.ContainsFunc(p.TrustServers, func(host string) bool {
		return strings.EqualFold(host, u.Hostname()) || strings.EqualFold(host, u.Host) || cluster.SameServer(host, a.server)
	}) {
		return a, nil
	}
	return access{}, problem.New("%s is not a host of %s, and your cloud login would be sent to it", u.Hostname(), strings.ToUpper(string(s.Platform))).
		Try("if you know this server, pass --trust-server " + plain.Shell(u.Hostname()))
}

// write makes c's entries say what s says. With learn, c's mark takes s's
// identity and fingerprints too; without, s must keep to those that it has.
func (p *planner) write(c *context, s cluster.Sighting, learn bool) (Change, error) {
	a, err := p.access(c, s)
	if err != nil {
		return Change{}, err
	}
	formerID := c.mark.ID
	if learn {
		c.learn(s)
	} else if !slices.Contains(c.mark.Fingerprints, cluster.NewFingerprint(a.server, a.ca)) {
		return Change{}, problem.New("context %q has not seen this endpoint in the source that owns it", c.name).Try("sync that source instead")
	}
	c.mark.SetOptions(a.options)

	oldServer, oldUser := p.entries(c.name)
	oldServer, oldUser = cmp.Or(oldServer.DeepCopy(), &api.Cluster{}), cmp.Or(oldUser.DeepCopy(), &api.AuthInfo{})
	entry := p.config.Contexts[c.name]
	refs := [2]string{entry.Cluster, entry.AuthInfo}

	// How to get there, and whom to impersonate, are the user's to say.
	server := p.clusters().claim(c, formerID, &entry.Cluster)
	*server = api.Cluster{
		Server: a.server, CertificateAuthorityData: a.ca, Extensions: server.Extensions,
		ProxyURL: oldServer.ProxyURL, TLSServerName: oldServer.TLSServerName, DisableCompression: oldServer.DisableCompression,
	}
	if cluster.SameServer(oldServer.Server, a.server) {
		server.Server = oldServer.Server
	}
	user := p.users().claim(c, formerID, &entry.AuthInfo)
	a.user.Impersonate, a.user.ImpersonateUID = oldUser.Impersonate, oldUser.ImpersonateUID
	a.user.ImpersonateGroups, a.user.ImpersonateUserExtra = oldUser.ImpersonateGroups, oldUser.ImpersonateUserExtra
	a.user.Extensions = user.Extensions
	*user = *a.user

	change := p.change(Unchanged, c)
	change.Expires, change.Unverified = expiry(s, user), a.unverified
	if server.Server != oldServer.Server {
		change.note(partServer)
	}
	if !bytes.Equal(a.ca, oldServer.CertificateAuthorityData) || oldServer.InsecureSkipTLSVerify || oldServer.CertificateAuthority != "" {
		change.note(partCA)
	}
	if oldUser.LocationOfOrigin, oldUser.Extensions = "", user.Extensions; !equality.Semantic.DeepEqual(oldUser, user) {
		change.note(partLogin)
	}
	if change.Action == Unchanged && refs != [2]string{entry.Cluster, entry.AuthInfo} {
		change.note(partDetails)
	}
	p.furnish(c, &change)
	return change, nil
}

// maxSuperseded bounds the earlier fingerprints that a mark remembers.
const maxSuperseded = 6

// learn takes a sighting's identity and fingerprints into c's mark.
func (c *context) learn(s cluster.Sighting) {
	// Any sighting's cloud address beats none, and a part of one adds nothing to it.
	identity := s.Identity
	if i := slices.IndexFunc(c.sightings, func(other cluster.Sighting) bool { return other.ID() != "" }); s.ID() == "" && i >= 0 {
		identity = c.sightings[i].Identity
	}
	if identity.ID() != "" || c.mark.Identity().ID() == "" {
		identity.Name, identity.Region = cmp.Or(identity.Name, c.mark.Name), cmp.Or(identity.Region, c.mark.Region)
		c.mark.SetIdentity(identity)
	}
	if c.mark.Label = ""; c.mark.Name == "" {
		c.mark.Label = s.Label
	}

	former := c.mark.Fingerprints
	if c.mark.Fingerprints = s.Fingerprints(); s.Rank == cluster.Cloud || !overlap(former, c.mark.Fingerprints) {
		c.supersede(former)
	}
}

// supersede remembers fingerprints that the cluster no longer has.
func (c *context) supersede(prints []cluster.Fingerprint) {
	prints = slices.DeleteFunc(slices.Clone(prints), func(fp cluster.Fingerprint) bool { return slices.Contains(c.mark.Superseded, fp) })
	old := slices.DeleteFunc(slices.Concat(prints, c.mark.Superseded), func(fp cluster.Fingerprint) bool {
		return slices.Contains(c.mark.Fingerprints, fp)
	})
	c.mark.Superseded = append([]cluster.Fingerprint(nil), old[:min(len(old), maxSuperseded)]...) // nil for none, as when it is read
}

// expiry returns when the inline credentials that user has from s run out.
func expiry(s cluster.Sighting, user *api.AuthInfo) time.Time {
	for _, c := range []cluster.Credentials{s.Access.User, s.Access.Admin} {
		if user.Exec == nil && c.Token == user.Token && bytes.Equal(c.Certificate, user.ClientCertificateData) {
			return c.Expires
		}
	}
	return time.Time{}
}
