package doctor

import (
	"fmt"

	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func gkePassword(p *wiring.Provider) []Finding {
	password := p.Given(wiring.Password)
	_, path := attributeBehind(password)
	hasOtherLogin := mayLogInBy(p, wiring.ClientCertificate, wiring.Token, wiring.Exec)
	// The attribute went in version 4 of the google provider. Before that it is empty.
	readsRemovedAttribute := path == "master_auth.password" && !p.Wiring.Versions.Below("google", 4)
	isOnlyLogin := p.Cluster.Platform == cluster.GKE && (password.IsSet() || path != "") && !hasOtherLogin
	if !readsRemovedAttribute && !isOnlyLogin {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, wiring.Password),
		Message:   fmt.Sprintf("%s logs in with a password, which GKE no longer takes.", p.Address),
		Terraform: `Unauthorized; or This object has no argument, nested block, or exported attribute named "password"`,
		Advice:    "Log in with gke-gcloud-auth-plugin.",
	}
	if !mayLogInBy(p, wiring.Token, wiring.Exec) {
		f.offerLogin(p, staticSettings()...)
		return []Finding{f}
	}
	f.Advice = "Remove the username and the password."
	f.offer(p, "", func(code providerCode) bool {
		code.remove(wiring.Username, wiring.Password)
		return true
	})
	return []Finding{f}
}

func gkeCertificate(p *wiring.Provider) []Finding {
	r, path := attributeBehind(p.Given(wiring.ClientCertificate))
	if path != "master_auth.client_certificate" || r.Setting("enable_legacy_abac").IsTrue() || mayLogInBy(p, wiring.Token, wiring.Exec) {
		return nil
	}
	f := Finding{
		Severity:  Warning,
		at:        placeOf(p, wiring.ClientCertificate),
		Message:   fmt.Sprintf("%s logs in with the client certificate of %s, whose user has no rights unless someone has bound it.", p.Address, r.Address),
		Terraform: `User "client" cannot create resource`,
		Advice:    "Log in with gke-gcloud-auth-plugin.",
	}
	f.offerLogin(p, staticSettings()...)
	return []Finding{f}
}
