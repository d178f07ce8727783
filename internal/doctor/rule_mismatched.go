package doctor

import (
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func mismatchedCluster(w *wiring) []Finding {
	if w.given(host).IsEmpty() {
		return nil
	}
	f := Finding{Severity: Error, Advice: "Take all three from one cluster."}
	switch authority, login := w.caRef(), w.loginRef(); {
	case w.cluster.differs(authority):
		f.at, f.Terraform = w.place(ca), "x509: certificate signed by unknown authority"
		f.Message = fmt.Sprintf("The host of %s is that of %s, and its CA is that of %s.", w.Address, w.cluster, authority)
	case w.isRefused(login):
		f.Terraform = "Unauthorized; the server has asked for the client to provide credentials"
		f.Message = fmt.Sprintf("The host of %s is that of %s, and its login is for %s.", w.Address, w.cluster, login)
	default:
		return nil
	}
	f.Fix = w.rewire(w.cluster)
	return []Finding{f}
}

// caRef returns the cluster that the CA comes from or, for a literal, is that of.
func (w *wiring) caRef() ref {
	authority := []byte(w.given(ca).Text())
	if c := w.root.refOf(w.given(ca)); c.resource != nil || sameCA(authority, w.cluster.ca) {
		return c
	}
	if i := slices.IndexFunc(w.root.known, func(k ref) bool { return sameCA(authority, k.ca) }); i >= 0 {
		return w.root.known[i]
	}
	return ref{}
}

// isRefused knows that an EKS token names its cluster and no more, and so serves for a namesake.
func (w *wiring) isRefused(login ref) bool {
	if c := w.cluster; c.Platform == cluster.EKS && login.Platform == cluster.EKS && c.Name != "" && login.Name != "" {
		isID := len(login.Name) == len("01234567-0123-0123-0123-0123456789ab") && login.Name[8] == '-' // on Outposts
		return c.Name != login.Name && !isID
	}
	return w.cluster.differs(login)
}
