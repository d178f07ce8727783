package platform

import (
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

var (
	errBadCA     = errors.New("its CA is not a certificate")
	errBadServer = errors.New("its endpoint is not a host name, an IP address or a plain URL")
	errNotHTTPS  = errors.New("its endpoint is not HTTPS")

	dnsName = pattern(`[A-Za-z0-9_]([A-Za-z0-9_.-]{0,251}[A-Za-z0-9])?`)
)

// parseServer makes an HTTPS URL of an endpoint, which may lack its scheme.
// Errors do not quote it: a URL can hold a password.
func parseServer(text string) (string, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return "", nil
	}
	if ip, err := netip.ParseAddr(text); err == nil && ip.Is6() {
		text = "[" + text + "]"
	}
	if !strings.Contains(text, "://") {
		text = "https://" + text
	}
	u, err := url.Parse(text)
	switch {
	case err != nil, u.User != nil, strings.ContainsAny(text, "?#"), !isIP(u.Hostname()) && !dnsName().MatchString(u.Hostname()):
		return "", errBadServer
	case u.Scheme != "https":
		return "", errNotHTTPS
	default:
		return strings.TrimRight(u.String(), "/"), nil
	}
}

func hostname(server string) string {
	u, err := url.Parse(server)
	if err != nil {
		return ""
	}
	return strings.ToLower(u.Hostname())
}

func isIP(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.Zone() == ""
}

func isPrivateIP(host string) bool {
	ip, err := netip.ParseAddr(host)
	return err == nil && ip.IsPrivate()
}

// unbase64 decodes text if it is base64, and otherwise returns it as it is.
func unbase64(text string) []byte {
	compact := strings.TrimRight(strings.Join(strings.Fields(text), ""), "=")
	if decoded, err := base64.RawStdEncoding.DecodeString(compact); err == nil {
		return decoded
	}
	return []byte(text)
}

// parseCA takes PEM or its base64, and returns the certificates alone as PEM.
func parseCA(text string) ([]byte, error) {
	if strings.TrimSpace(text) == "" {
		return nil, nil
	}
	var ca []byte
	for block, rest := pem.Decode(unbase64(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		if _, err := x509.ParseCertificate(block.Bytes); err != nil {
			return nil, errBadCA
		}
		ca = append(ca, pem.EncodeToMemory(&pem.Block{Type: block.Type, Bytes: block.Bytes})...)
	}
	if ca == nil {
		return nil, errBadCA
	}
	return ca, nil
}

// Expiry returns when the last of the certificates in a PEM bundle expires,
// or the zero time if it holds none.
func Expiry(bundle []byte) time.Time {
	var last time.Time
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		if cert, err := x509.ParseCertificate(block.Bytes); err == nil && cert.NotAfter.After(last) {
			last = cert.NotAfter
		}
	}
	return last
}

// tokenExpiry reads the exp claim of a JSON web token.
func tokenExpiry(token string) time.Time {
	parts := strings.Split(token, ".")
	if len(parts) != 3 {
		return time.Time{}
	}
	var claims struct{ Exp int64 }
	payload, err := base64.RawURLEncoding.DecodeString(parts[1])
	if err != nil || json.Unmarshal(payload, &claims) != nil || claims.Exp == 0 {
		return time.Time{}
	}
	return time.Unix(claims.Exp, 0)
}

// setCredentials takes inline credentials. A cloud's own access token dies
// within the hour, so it only serves to tell which cloud's login to use.
func (d *draft) setCredentials(c cluster.Credentials, admin bool) {
	for prefix, p := range map[string]cluster.Platform{"k8s-aws-v1.": cluster.EKS, "ya29.": cluster.GKE} {
		if strings.HasPrefix(c.Token, prefix) {
			c.Token = ""
			d.learn(cluster.Identity{Platform: p})
		}
	}
	if len(c.Certificate) == 0 || len(c.Key) == 0 {
		c.Certificate = nil
		c.Key = nil
	}
	if c.Token != "" || c.Username == "" || c.Password == "" {
		c.Username, c.Password = "", "" // client-go refuses a token beside a password
	}
	c.Expires = Expiry(c.Certificate)
	if c.Expires.IsZero() {
		c.Expires = tokenExpiry(c.Token)
	}
	if admin {
		d.Access.Admin = c
	} else {
		d.Access.User = c
	}
}
