package cluster

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/pem"
	"net/url"
	"strings"
)

// Fingerprint stands for one server with one CA.
type Fingerprint string

// NewFingerprint digests a server's URL and its CA in PEM. Spelling does not
// count: the host's case, the default port, a final slash, line breaks in the PEM.
func NewFingerprint(server string, ca []byte) Fingerprint {
	digest := sha256.New()
	digest.Write([]byte(canonical(server) + "\x00"))
	for block, rest := pem.Decode(ca); block != nil; block, rest = pem.Decode(rest) {
		digest.Write(block.Bytes)
	}
	return Fingerprint("sha256:" + hex.EncodeToString(digest.Sum(nil)[:16]))
}

// SameServer reports whether two URLs are spellings of one server.
func SameServer(a, b string) bool { return canonical(a) == canonical(b) }

func canonical(server string) string {
	u, err := url.Parse(server)
	if err != nil || u.Host == "" {
		return server
	}
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), ":443") + strings.TrimRight(u.Path, "/")
}
