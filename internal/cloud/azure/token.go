package azure

import (
	"context"
	"os"
	"strconv"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// aksScope is that of the application which every AKS cluster trusts.
const aksScope = "6dae42f8-4368-4678-94ff-3960e28e3630/.default"

// TokenRequest says in which tenant and cloud a token is wanted.
type TokenRequest struct{ Tenant, Environment string }

// Key changes whenever the token's user might.
func (r TokenRequest) Key() string {
	return cloud.IdentityKey([]string{"aks", r.Tenant, r.Environment, strconv.FormatBool(usesAz())}, []string{"AZURE_", "IDENTITY_", "MSI_"},
		[]string{profileFile(), os.Getenv("AZURE_FEDERATED_TOKEN_FILE"), os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH")})
}

// Fetch gets an Entra ID token. One from an az whose account cannot be seen is not to be kept.
func (r TokenRequest) Fetch(ctx context.Context) (_ cloud.Token, keep bool, err error) {
	l := &login{principal: Principal{Tenant: r.Tenant}, cloud: environment(r.Environment).Configuration}
	token, err := l.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{aksScope}})
	_, current := readProfile()
	return cloud.Token{Value: token.Token, Expires: token.ExpiresOn}, !usesAz() || current.ID != "", err
}
