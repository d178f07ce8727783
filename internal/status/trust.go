package status

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// prepareAttempt fails unless the connection is known, and sends credentials only
// where the user's own contexts do, or where the user has allowed.
func (c *checker) prepareAttempt(party *Party) (*attempt, error) {
	connection, err := party.provider.Connection()
	if err != nil {
		return nil, err
	}
	a := &attempt{Connection: connection, party: party}
	p := c.probes[party.Context]
	if p != nil && errors.Is(p.err, tunnel.ErrBusy) {
		return nil, p.err
	}
	if p != nil && isConnectionOf(p.of, connection) {
		a.probe = p
		return a, nil
	}

	server := connection.Cluster
	own := c.Contexts.ForwardedAs(server)
	if len(own) == 0 {
		own = c.Contexts.AtServer(server.Server)
	}
	isTrusted := c.trusts(server.Server)
	trustIt := "if you know it, pass --trust-server " + plain.Shell(hostOf(party.Server))
	hasProxy := func(known *contexts.Context) bool { return known.Cluster.ProxyURL == server.ProxyURL }
	for _, known := range own {
		isSafe := isTrusted || c.isVouchedFor(known) || addsNoSecret(known, connection)
		if isSafe && (a.guide == nil || known.Name == party.Context) {
			a.guide = known
		}
	}
	switch {
	case len(own) == 0 && !isTrusted:
		return nil, problem.New("none of your contexts has its server").Try(trustIt)
	case len(own) == 0 && server.InsecureSkipTLSVerify && len(server.CertificateAuthorityData) == 0:
		return nil, problem.New("it does not check its server's certificate, and none of your contexts has a CA for that").Try("give it the cluster's CA")
	case server.ProxyURL != "" && !slices.ContainsFunc(own, hasProxy) && !c.trusts(server.ProxyURL):
		return nil, problem.New("none of your contexts has its proxy").Try("if you know it, name it with --trust-server")
	case len(own) > 0 && a.guide == nil:
		return nil, problem.New("it has other credentials than your context, for a server that only a state has named").Try(trustIt)
	default:
		return a, checkFilesEnd(connection)
	}
}

// isVouchedFor reports whether more than a state says that a context's server is a
// cluster. A checkout's state can get any server into a context by way of sync.
func (c *checker) isVouchedFor(known *contexts.Context) bool {
	if !known.IsOurs() {
		return true
	}
	p := c.probes[known.Name]
	if p != nil && p.Cloud.State == Matches && cluster.SameServer(p.Cloud.Server, known.Server()) {
		return true
	}
	// GKE is left out, since any IP address passes for one of its servers. Loopback passes for each cloud's.
	return platform.Trusts(cluster.EKS, known.Server()) || platform.Trusts(cluster.AKS, known.Server())
}

// addsNoSecret reports whether a connection would tell its server only what a context
// tells it already. A client certificate counts for nothing, since its key is never sent.
func addsNoSecret(known *contexts.Context, connection wiring.Connection) bool {
	user := connection.User
	own := cmp.Or(known.User, api.NewAuthInfo())
	isTold := func(given, told string) bool { return given == "" || given == told }
	return isTold(user.Token, own.Token) &&
		isTold(user.Username, own.Username) &&
		isTold(user.Password, own.Password) &&
		isTold(connection.Cluster.TLSServerName, known.Cluster.TLSServerName) &&
		user.TokenFile == "" && user.AuthProvider == nil &&
		(user.Exec == nil || wiring.IsSameCommand(user.Exec, own.Exec))
}

// checkFilesEnd refuses a pipe, a device or a huge file, which a checkout's kubeconfig
// may name and client-go would read without end. A missing file is for client-go to report.
func checkFilesEnd(connection wiring.Connection) error {
	check := func(kubeconfig, path string) error {
		if path == "" {
			return nil
		}
		_, err := files.Disk{}.ReadBytes(files.Under(filepath.Dir(kubeconfig), path))
		if err == nil || errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return fmt.Errorf("a file that its kubeconfig names cannot be read: %w", problem.OS(err))
	}
	server := connection.Cluster
	user := connection.User
	return cmp.Or(
		check(server.LocationOfOrigin, server.CertificateAuthority),
		check(user.LocationOfOrigin, user.ClientCertificate),
		check(user.LocationOfOrigin, user.ClientKey),
		check(user.LocationOfOrigin, user.TokenFile),
	)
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
