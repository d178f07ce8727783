package mark

import (
	"net/url"

	"k8s.io/client-go/tools/clientcmd/api"
)

// Route says how a context reaches a cluster that cannot be dialled.
type Route struct {
	// Via is the forwarded port that the cluster entry has for its server. Server is then the cluster's own.
	Via    string `json:"via,omitempty"`
	Server string `json:"server,omitempty"`
	// Tunnel is the digest of the command that opens that port, or the proxy's.
	Tunnel string `json:"tunnel,omitempty"`
}

// Forwarded returns the server and the TLS name that the cluster entry has under Via. Both are
// empty if there is no Via, or if no certificate would show which cluster is behind the port.
func (r Route) Forwarded() (server, tlsName string) {
	u, err := url.Parse(r.Server)
	if r.Via == "" || err != nil || u.Scheme != "https" || u.User != nil || u.RawQuery != "" {
		return "", ""
	}
	tlsName = u.Hostname()
	u.Host = r.Via
	return u.String(), tlsName
}

// Describes reports whether a cluster entry, which may be nil, goes through Via to Server.
func (r Route) Describes(entry *api.Cluster) bool {
	if r.Via == "" || entry == nil {
		return false
	}
	server, tlsName := r.Forwarded()
	return server != "" && entry.Server == server && entry.TLSServerName == tlsName
}

// ServerOf returns the server that a cluster entry leads to in the end.
func (r Route) ServerOf(entry *api.Cluster) string {
	if r.Describes(entry) {
		return r.Server
	}
	return entry.Server
}
