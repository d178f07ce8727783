package azure

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// fetchAndRecord gets a token, and logs whose it is.
func (l *login) fetchAndRecord(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	started := time.Now()
	token, err := l.fetch(ctx, request)
	if log := verbose.From(ctx); log != nil {
		log.Record(verbose.Identity, started, append(l.describe(), verbose.Outcome(err))...)
	}
	return token, err
}

// describe says who the login is, as far as that is known without looking into its token.
func (l *login) describe() []string {
	p := l.principal
	subscription := verbose.Labelled("subscription", l.subscription)
	switch {
	case p.IsServicePrincipal():
		return []string{"Azure service principal", verbose.Labelled("tenant", p.Tenant), subscription}
	case p.UseManagedIdentity:
		return []string{"Azure managed identity", subscription}
	case !l.asksAz():
		tenant := cmp.Or(p.Tenant, os.Getenv("AZURE_TENANT_ID"))
		return []string{"Azure login of the environment or the machine", verbose.Labelled("tenant", tenant), subscription}
	}
	_, current := readProfile()
	chosen := chooseAzAccount(p.Tenant, l.subscription)
	if subscription == "" && chosen == (azAccount{}) {
		subscription = verbose.Labelled("default subscription", current.ID)
	}
	user := cmp.Or(chosen.owner.user, current.User.Name)
	tenant := cmp.Or(chosen.owner.tenant, chosen.tenant, current.TenantID)
	return []string{"Azure login of az", verbose.Labelled("user", user), verbose.Labelled("tenant", tenant), subscription}
}
