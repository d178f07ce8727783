package azure

import (
	"context"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// managedIdentity returns the one that Terraform is told to use.
func (p Principal) managedIdentity(options azcore.ClientOptions) (azcore.TokenCredential, error) {
	clientID, err := p.clientID()
	if err != nil {
		return nil, err
	}
	if p.IdentityEndpoint != "" {
		return identityEndpoint{address: p.IdentityEndpoint, clientID: clientID}, nil
	}
	return machineIdentity(clientID, options)
}

// machineIdentity returns a managed identity of this machine. clientID may be "".
func machineIdentity(clientID string, options azcore.ClientOptions) (azcore.TokenCredential, error) {
	// This is the SDK's switch for leaving the metadata service alone. App Service has an endpoint of its own.
	avoidsMetadata := slices.Contains([]string{"dev", "azureclicredential"}, strings.ToLower(os.Getenv("AZURE_TOKEN_CREDENTIALS")))
	isAppService := os.Getenv("IDENTITY_ENDPOINT") != "" && os.Getenv("IDENTITY_HEADER") != ""
	if avoidsMetadata && !isAppService {
		return nil, problem.New("AZURE_TOKEN_CREDENTIALS rules out a managed identity").Try("unset it, or turn use_msi off")
	}
	managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
	if clientID != "" {
		managed.ID = azidentity.ClientID(clientID)
	}
	return azidentity.NewManagedIdentityCredential(managed)
}

// probeDeadline is for the metadata service, which most machines do not have.
const probeDeadline = 3 * time.Second

// probeManagedIdentity is the last resort, where nothing has said that there is one.
func probeManagedIdentity(ctx context.Context, options azcore.ClientOptions, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	ctx, cancel := context.WithTimeout(ctx, probeDeadline)
	defer cancel()
	var token azcore.AccessToken
	credential, err := machineIdentity(os.Getenv("AZURE_CLIENT_ID"), options)
	if err == nil {
		token, err = credential.GetToken(ctx, request)
	}
	if err != nil {
		return token, problem.New("there is no Azure login: no az, no AZURE_ variables and no managed identity").Try("install the Azure CLI, and run: az login")
	}
	return token, nil
}

// identityEndpoint speaks as the metadata service does, at another address. The SDK cannot be given one.
type identityEndpoint struct{ address, clientID string }

// GetToken implements [azcore.TokenCredential].
func (e identityEndpoint) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	query := url.Values{"api-version": {"2018-02-01"}, "resource": {strings.TrimSuffix(request.Scopes[0], "/.default")}}
	if e.clientID != "" {
		query.Set("client_id", e.clientID)
	}
	reply, err := askForToken(ctx, http.MethodGet, e.address, query, http.Header{"Metadata": {"true"}})
	if err == nil && reply.ManagedIdentity == "" {
		err = cloud.NotOwnAnswer("it has no token")
	}
	if err != nil {
		return azcore.AccessToken{}, problem.New("the managed identity gives no token: %w", cloud.Brief(err)).Try("check msi_endpoint and client_id, or their ARM_ variables")
	}
	// The token serves one run and is never cached, so its true expiry does not matter.
	return azcore.AccessToken{Token: reply.ManagedIdentity, ExpiresOn: time.Now().Add(time.Hour)}, nil
}
