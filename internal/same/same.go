// Package same answers the two questions that every command asks of two
// descriptions of a cluster: is it the same cluster, and is it the same
// endpoint? A cluster stays the same through a rebuild, and its endpoint does not.
//
// Descriptions are often incomplete, so an answer may be [CannotTell]. A caller
// acts on [Yes] or on [No], and never takes "not no" for yes.
package same

import (
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Answer is the result of a comparison.
type Answer int

// The zero Answer is CannotTell.
const (
	CannotTell Answer = iota
	Yes
	No
)

func (a Answer) String() string {
	switch a {
	case Yes:
		return "yes"
	case No:
		return "no"
	default:
		return "cannot tell"
	}
}

func yesIf(condition bool) Answer {
	if condition {
		return Yes
	}
	return No
}

// Facts is what a context, a state, a cloud or some code knows of a cluster.
// Any part may be missing.
type Facts struct {
	cluster.Identity

	// Servers has the URLs of the cluster's endpoints, the usual one first.
	Servers []string
	// CA is in PEM.
	CA []byte
}

// FactsOf returns what a sighting knows.
func FactsOf(s cluster.Sighting) Facts {
	return Facts{Identity: s.Identity, Servers: s.Servers(), CA: s.CA}
}

// InCloud reports whether the cluster is on a platform whose clusters have cloud addresses.
func (f Facts) InCloud() bool {
	return f.Platform == cluster.EKS || f.Platform == cluster.AKS || f.Platform == cluster.GKE
}

// Cluster says whether a and b are one cluster. It weighs the strongest
// evidence first. A name or a CA alone never makes the answer yes.
func Cluster(a, b Facts) Answer {
	if answer := ID(a.ID(), b.ID()); answer != CannotTell {
		return answer
	}
	bothInClouds := a.InCloud() && b.InCloud()
	if bothInClouds && a.Platform != b.Platform {
		return No
	}

	server := Server(a, b)
	authority := CA(a.CA, b.CA)
	switch {
	case server == Yes && authority == Yes:
		// This comes before the names, which outputs and login commands can get wrong.
		return Yes
	case bothInClouds && name(a, b) == No:
		return No
	case server == No && authority == No:
		return No
	case server != Yes:
		// One cluster may have several addresses, and several may share a CA.
		return CannotTell
	case bothInClouds && sharePublicServer(a, b):
		// A cloud gives a public address to one cluster, even if its CA is rotated.
		return Yes
	case authority == No:
		// This may be a rebuild, or another network that uses the same address.
		return CannotTell
	case bothInClouds && name(a, b) != Yes:
		// Many private clusters of a cloud have the same address.
		return CannotTell
	default:
		return Yes
	}
}

// ID compares two cloud addresses, of which either may be missing.
func ID(a, b string) Answer {
	if a == "" || b == "" {
		return CannotTell
	}
	return yesIf(a == b)
}

// LooksRebuilt reports whether a and b have one name and one address, though
// [Cluster] cannot tell that they are one cluster. That is how a rebuild looks
// without a cloud address. It is a guess, for a caller that has no surer match.
func LooksRebuilt(a, b Facts) bool {
	return Cluster(a, b) == CannotTell && Server(a, b) == Yes && name(a, b) == Yes
}

// Namesakes reports whether a and b have one name on one platform, and no known
// part of their cloud addresses differs. Code often gives no more than a name.
func Namesakes(a, b cluster.Identity) bool {
	if a.Name == "" || a.Name != b.Name || a.Platform != b.Platform {
		return false
	}
	return word(a.Region, b.Region) != No && word(a.Group, b.Group) != No && word(a.Account, b.Account) != No
}

func name(a, b Facts) Answer { return word(a.Name, b.Name) }

// word compares one part of two cloud addresses. Azure ignores letter case in them.
func word(a, b string) Answer {
	if a == "" || b == "" {
		return CannotTell
	}
	return yesIf(strings.EqualFold(a, b))
}

func sharePublicServer(a, b Facts) bool {
	return slices.ContainsFunc(a.Servers, func(server string) bool {
		return b.HasServer(server) && !isPrivate(server)
	})
}

func isPrivate(server string) bool {
	u, err := url.Parse(server)
	if err != nil {
		return false
	}
	ip, err := netip.ParseAddr(u.Hostname())
	if err != nil {
		return false
	}
	return ip.IsPrivate() || ip.IsLoopback()
}
