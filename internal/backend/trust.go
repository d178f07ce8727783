package backend

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// trust keeps the user's credentials from the hosts that a checkout names.
type trust struct {
	hosts []string
	// admitsAll is set if nothing will be sent to any host.
	admitsAll bool
	// isAlwaysNeeded is set if any part of a request may be a secret of the user's.
	isAlwaysNeeded bool
	// used has those that have been relied on.
	used []string
	// doubtsLoopback asks for trust in this machine's own addresses too.
	doubtsLoopback bool
}

// ambient stands for credentials that are found on this machine.
func ambient() setting { return setting{"ambient", fromUser} }

// admit parses an endpoint, which may be unset, if it may be sent the
// credentials. One that came with its credentials learns nothing from them.
func (t *trust) admit(endpoint setting, credentials ...setting) (*url.URL, error) {
	if endpoint.text == "" {
		return &url.URL{}, nil
	}
	if !strings.Contains(endpoint.text, "://") {
		endpoint.text = "https://" + endpoint.text
	}
	u, err := url.Parse(endpoint.text)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return nil, problem.New("its backend's address is not an http or https URL").Try("check the backend block")
	}
	foreign := slices.ContainsFunc(credentials, func(c setting) bool { return c.text != "" && c.from != endpoint.from })
	foreign = foreign || t.isAlwaysNeeded
	// A host is trusted over TLS, unless it is named with another scheme.
	trusted := slices.ContainsFunc(t.hosts, func(host string) bool {
		host, ok := strings.CutPrefix(host, u.Scheme+"://")
		if !ok && u.Scheme != "https" {
			return false
		}

		return strings.EqualFold(host, u.Hostname()) || strings.EqualFold(host, u.Host)
	})
	name := strings.TrimPrefix(u.Scheme+"://"+u.Host, "https://")
	switch {
	case cloud.IsLoopback(u) && !t.doubtsLoopback, t.admitsAll:
	case trusted && foreign, endpoint.from == fromUser:
		t.used = append(t.used, name)
	case foreign:
		return nil, problem.New("its backend is at %s, which the checkout names, and your credentials would be sent there", u.Hostname()).
			Try("if you know this server, pass --trust-server " + plain.Shell(name) + ", or add it to your settings")
	}
	return u, nil
}

// admitLoginServer is [trust.admit] for a server that gives tokens. A checkout has no
// reason to name one on loopback, and one that the user names need not be remembered.
func (t *trust) admitLoginServer(server, credential setting) (string, error) {
	strict := trust{hosts: t.hosts, admitsAll: t.admitsAll, isAlwaysNeeded: t.isAlwaysNeeded, doubtsLoopback: true}
	u, err := strict.admit(server, credential)
	if err != nil {
		return "", fmt.Errorf("to log in: %w", err)
	}
	if server.from != fromUser {
		t.used = append(t.used, strict.used...)
	}
	return u.String(), nil
}
