package same

import (
	"bytes"
	"slices"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Endpoint says whether a and b have one server with one CA.
func Endpoint(a, b Facts) Answer {
	server := Server(a, b)
	authority := CA(a.CA, b.CA)
	switch {
	case server == No || authority == No:
		return No
	case server == Yes && authority == Yes:
		return Yes
	default:
		return CannotTell
	}
}

// Server says whether a and b share a server, however each spells it.
func Server(a, b Facts) Answer {
	if len(a.Servers) == 0 || len(b.Servers) == 0 {
		return CannotTell
	}
	return yesIf(slices.ContainsFunc(a.Servers, b.HasServer))
}

// HasServer reports whether a URL is a spelling of one of f's servers.
func (f Facts) HasServer(server string) bool {
	return slices.ContainsFunc(f.Servers, func(own string) bool {
		return cluster.SameServer(own, server)
	})
}

// CA says whether two bundles hold the same certificates. Text that is not PEM
// tells nothing.
func CA(a, b []byte) Answer {
	if !IsPEM(a) || !IsPEM(b) {
		return CannotTell
	}
	return yesIf(bytes.Equal(a, b) || CAKey(a) == CAKey(b))
}

// IsPEM reports whether text holds a PEM block.
func IsPEM(text []byte) bool { return bytes.Contains(text, []byte("-----BEGIN")) }

// Key is a map key that all spellings of one server, or of one CA, share.
type Key cluster.Fingerprint

// ServerKey returns the key of a server's URL.
func ServerKey(server string) Key { return Key(cluster.NewFingerprint(server, nil)) }

// CAKey returns the key of a CA in PEM.
func CAKey(ca []byte) Key { return Key(cluster.NewFingerprint("", ca)) }
