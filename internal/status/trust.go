package status

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// prepareAttempt fails unless the connection is known, and sends credentials only
// where the user's own contexts do, or where the user has allowed.
func (c *checker) prepareAttempt(party *Party) (*attempt, error) {
	connection, err := party.provider.Connection()
	if err != nil {
		return nil, err
	}
	a := &attempt{Connection: connection, party: party}
	if p := c.probes[party.Context]; p != nil && isConnectionOf(p.of, connection) {
		a.probe = p
		return a, nil
	}

	server := connection.Cluster
	own := c.Contexts.AtServer(server.Server)
	if len(own) == 0 && !c.trusts(server.Server) {
		return nil, problem.New("none of your contexts has its server").Try("if you know it, pass --trust-server " + plain.Shell(hostOf(party.Server)))
	}
	hasProxy := func(known *contexts.Context) bool { return known.Cluster.ProxyURL == server.ProxyURL }
	if server.ProxyURL != "" && !slices.ContainsFunc(own, hasProxy) && !c.trusts(server.ProxyURL) {
		return nil, problem.New("none of your contexts has its proxy").Try("if you know it, name it with --trust-server")
	}
	// A connection that works under the context's CA also works unchecked, and shows no login to a stranger.
	if server.InsecureSkipTLSVerify && len(server.CertificateAuthorityData) == 0 && len(own) > 0 {
		checked := cmp.Or(c.Contexts.Named(party.Context), own[0])
		server.InsecureSkipTLSVerify = checked.Cluster.InsecureSkipTLSVerify
		server.CertificateAuthorityData = checked.CA()
		server.TLSServerName = checked.Cluster.TLSServerName
	}
	return a, nil
}

// isConnectionOf reports whether a connection has exactly the entries of a context.
func isConnectionOf(known *contexts.Context, connection wiring.Connection) bool {
	if known.Cluster == nil {
		return false
	}
	server := *known.Cluster
	user := *cmp.Or(known.User, api.NewAuthInfo())
	server.LocationOfOrigin = connection.Cluster.LocationOfOrigin
	user.LocationOfOrigin = connection.User.LocationOfOrigin
	isSameFile := files.RealPath(known.Cluster.LocationOfOrigin) == files.RealPath(connection.Cluster.LocationOfOrigin)
	return isSameFile && equality.Semantic.DeepEqual(&server, connection.Cluster) && equality.Semantic.DeepEqual(&user, connection.User)
}

// trusts reports whether the user has vouched for a URL. A bare host stands for HTTPS.
func (c *checker) trusts(address string) bool {
	u, err := url.Parse(address)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(c.Stack.TrustedHosts, func(host string) bool {
		isHost := strings.EqualFold(host, u.Hostname()) || strings.EqualFold(host, u.Host)
		return isHost && u.Scheme == "https" || cluster.SameServer(host, address)
	})
}

func hostOf(server string) string {
	return cmp.Or(strings.TrimPrefix(server, "https://"), "HOST")
}
