package plan

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// access is a server, and the login that is to be paired with it.
type access struct {
	server  string
	ca      []byte
	user    *api.AuthInfo
	options platform.Options
	// unverified is as in [Change].
	unverified bool
}

// accessFor works out how a context would reach a sighted cluster. It refuses to
// pair the user's cloud login with a server that nothing vouches for.
func (p *planner) accessFor(c *context, s cluster.Sighting) (access, error) {
	options := p.loginOptions(c, s)
	server, err := platform.Server(s, options)
	if err != nil {
		return access{}, err
	}
	user, err := p.wrappedLogin(c, s, options)
	if err != nil {
		return access{}, err
	}
	a := access{server: server, ca: s.CAFor(server), user: user, options: options}

	usesCloudLogin := user.Exec != nil
	if !usesCloudLogin || s.Rank == cluster.Cloud || p.isAlreadyPaired(c, s.Platform, server) {
		return a, nil
	}
	u, err := url.Parse(server)
	if err != nil {
		return access{}, err
	}
	if platform.Trusts(s.Platform, server) {
		a.unverified = isRemoteIP(u.Hostname())
		return a, nil
	}
	if p.userTrusts(u, server) {
		return a, nil
	}
	return access{}, problem.New("%s is not a host of %s, and your cloud login would be sent to it", u.Hostname(), strings.ToUpper(string(s.Platform))).
		Try("if you know this server, pass --trust-server " + plain.Shell(u.Hostname()))
}

// isAlreadyPaired reports whether the context sends that cloud's login to that
// server today, which the user must once have allowed.
func (p *planner) isAlreadyPaired(c *context, cloud cluster.Platform, server string) bool {
	clusterEntry, user := p.entriesOf(c.name)
	if clusterEntry == nil || user == nil || !cluster.SameServer(c.mark.ServerOf(clusterEntry), server) {
		return false
	}
	login, recognised := platform.Recognise(user.Exec)
	return recognised && login.Platform == cloud
}

func (p *planner) userTrusts(u *url.URL, server string) bool {
	return slices.ContainsFunc(p.TrustServers, func(host string) bool {
		return strings.EqualFold(host, u.Hostname()) || strings.EqualFold(host, u.Host) || cluster.SameServer(host, server)
	})
}

func isRemoteIP(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && !ip.IsLoopback()
}
