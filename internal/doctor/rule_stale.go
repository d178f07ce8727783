package doctor

import (
	"encoding/base64"
	"fmt"
	"slices"
)

func staleEndpoint(w *wiring) []Finding {
	server, authority := w.given(host), []byte(w.given(ca).Text())
	if server.Text() == "" || w.cluster.resource != nil {
		return nil
	}
	now, what, f := w.cluster, "CA", Finding{Severity: Warning, at: w.place(ca), Terraform: "x509: certificate signed by unknown authority"}
	switch {
	case now.address != "" || now.isOurs:
		if !isPEM(authority) || sameCA(authority, now.ca) || now.differs(w.caRef()) {
			return nil
		}
	case now.context == "" && !isTunnel(w):
		// The host is no known cluster's. Its login or its CA may say whose it was.
		login := w.loginRef()
		meant := slices.DeleteFunc(slices.Clone(w.root.known), func(k ref) bool {
			return k.address == "" && !k.isOurs || !login.isNamed(k) && !sameCA(authority, k.ca)
		})
		if len(meant) == 0 || slices.ContainsFunc(meant, meant[0].differs) || sameCA(authority, meant[0].ca) && meant[0].Platform == "gke" {
			return nil
		}
		now, what, f.at, f.Terraform = meant[0], "host", w.place(host), "dial tcp: lookup ...: no such host"
	default:
		return nil
	}
	f.Message = fmt.Sprintf("The %s of %s is not the one that %s has now. The cluster may have been rebuilt.", what, w.Address, now)
	f.Advice = "Put in the new values, or read them with hcl --style data."
	f.Fix = w.edit(func(settings *code) bool {
		if what == "host" {
			settings.set(host, quote(now.servers[0]))
		}
		if len(now.ca) > 0 {
			settings.set(ca, "base64decode("+quote(base64.StdEncoding.EncodeToString(now.ca))+")")
		}
		return true
	})
	return []Finding{f}
}

// isTunnel reports whether the host is meant to be another than the cluster's own.
func isTunnel(w *wiring) bool {
	return !w.given("tls_server_name").IsEmpty() || w.given("insecure").Text() == "true"
}
