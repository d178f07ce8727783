package cluster

import (
	"slices"
	"time"
)

// Rank orders observations by how close they are to the cluster itself.
type Rank int

// The ranks, lowest first.
const (
	Output Rank = iota + 1
	DataSource
	Managed
	// Cloud is the cloud's own API.
	Cloud
)

// Source is a place that tells of clusters.
type Source struct {
	// Key says what the source is, not how it was reached: for a local file,
	// its real path.
	Key string
	// Lineage and Serial are those of the state, where its format has them.
	Lineage string
	Serial  uint64
}

// Origin says where a sighting was made.
type Origin struct {
	Source Source
	// Address is that of the resource, data source or output; for a cloud, the name.
	Address string
	Rank    Rank
}

// Sighting is one observation of one cluster.
type Sighting struct {
	Identity
	Origin

	// Label serves as a name when the cluster's own is not known.
	Label     string
	Endpoints Endpoints
	// CA is in PEM. Without one the system's roots apply.
	CA     []byte
	Access Access
	// Tags are the cloud's tags or labels.
	Tags map[string]string
}

// Endpoints are the URLs of a cluster's API server.
type Endpoints struct {
	// Default is the one to use unless told otherwise. It may repeat another.
	Default string
	Public  string
	Private string
	// DNS is GKE's DNS endpoint, whose certificate the cluster's CA did not sign.
	DNS string
	// Gateway is GKE's Connect Gateway, whose certificate is Google's too.
	Gateway string
}

// Access is what a sighting knows of logging in.
type Access struct {
	// User and Admin are inline credentials. Only AKS tells the two apart.
	User, Admin Credentials
	// Entra is set for an AKS cluster that signs users in with Entra ID.
	Entra bool
	// Tenant is the Entra tenant.
	Tenant string
	// OutpostID replaces the name in the token of an EKS cluster on Outposts.
	OutpostID string
	// DNSIsClosed is set for a GKE cluster whose DNS endpoint takes no traffic from users.
	DNSIsClosed bool
	// Membership is the resource name of a GKE cluster's membership of a fleet.
	Membership string
	// Handle is what a vendor's login program calls the cluster: its ID, or on Rancher its name.
	Handle string
	// AWSProfile is the one with which the cloud's API was asked.
	AWSProfile string
}

// Credentials are secrets that log in with no program's help.
type Credentials struct {
	Token              string
	Username, Password string
	// Certificate and Key are in PEM.
	Certificate, Key []byte
	// Expires is zero when it is not known.
	Expires time.Time
}

// Usable reports whether c holds at least one whole way to log in.
func (c Credentials) Usable() bool {
	return c.Token != "" || len(c.Certificate) > 0 && len(c.Key) > 0 || c.Username != "" && c.Password != ""
}

// String keeps the secrets out of anything that formats c.
func (Credentials) String() string { return "(credentials)" }

// CAFor returns the CA that vouches for one of s's endpoints.
func (s Sighting) CAFor(server string) []byte {
	if server == s.Endpoints.DNS || server == s.Endpoints.Gateway {
		return nil
	}
	return s.CA
}

// Servers returns s's distinct endpoints, the default first.
func (s Sighting) Servers() []string {
	var servers []string
	for _, server := range []string{s.Endpoints.Default, s.Endpoints.Public, s.Endpoints.Private, s.Endpoints.DNS, s.Endpoints.Gateway} {
		if server != "" && !slices.Contains(servers, server) {
			servers = append(servers, server)
		}
	}
	return servers
}

// Fingerprints returns one fingerprint for each of s's servers.
func (s Sighting) Fingerprints() []Fingerprint {
	var prints []Fingerprint
	for _, server := range s.Servers() {
		prints = append(prints, s.FingerprintOf(server))
	}
	return prints
}

// FingerprintOf returns the fingerprint of one of s's servers. A gateway's URL outlives
// a rebuild, so its fingerprint has the cluster's CA, by which an old state is told from a new one.
func (s Sighting) FingerprintOf(server string) Fingerprint {
	if server == s.Endpoints.DNS {
		return NewFingerprint(server, nil)
	}
	return NewFingerprint(server, s.CA)
}
