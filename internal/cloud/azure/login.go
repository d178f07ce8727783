package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// sovereign is one of Azure's clouds, with the suffix of its storage hosts.
type sovereign struct {
	azcloud.Configuration

	storage string
}

// environment returns a cloud by any of the names that az, kubelogin and Terraform give it.
func environment(name string) sovereign {
	name = strings.ToLower(name)
	switch {
	case strings.Contains(name, "china"):
		return sovereign{azcloud.AzureChina, "core.chinacloudapi.cn"}
	case strings.Contains(name, "usgov"):
		return sovereign{azcloud.AzureGovernment, "core.usgovcloudapi.net"}
	default:
		return sovereign{azcloud.AzurePublic, "core.windows.net"}
	}
}

// login is one identity in one tenant. It fetches each scope's token once,
// since az takes a second to start.
type login struct {
	// principal may be empty, or only name a tenant. The login is then this machine's own.
	principal Principal
	// subscription, if it is set, says which of az's users is meant.
	subscription string
	cloud        azcloud.Configuration
	tokens       cloud.Memo[string, azcore.AccessToken]
}

// GetToken implements [azcore.TokenCredential].
func (l *login) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return l.tokens.Do(strings.Join(request.Scopes, " "), func() (azcore.AccessToken, error) { return l.fetchAndRecord(ctx, request) })
}

// asksAz reports whether az gives the tokens of a login that names no principal of its own.
func (l *login) asksAz() bool { return usesAz() && !l.principal.AvoidAz }

// fetch picks one kind of credential. The SDK's own chain would wait for the
// metadata service before it tried az.
func (l *login) fetch(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	options := clientOptions(l.cloud)
	remedy := "check the AZURE_ or ARM_ variables in the environment"
	var credential azcore.TokenCredential
	var err error
	p := l.principal
	switch {
	case p.IsServicePrincipal():
		credential, err = p.credential(ctx, options)
	case p.UseManagedIdentity:
		credential, err = p.managedIdentity(options)
	case l.asksAz():
		chosen := chooseAzAccount(p.Tenant, l.subscription)
		remedy = chosen.remedy()
		credential, err = azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{TenantID: chosen.tenant, Subscription: chosen.subscription})
	case os.Getenv("AZURE_CLIENT_SECRET") != "":
		credential, err = azidentity.NewClientSecretCredential(cmp.Or(p.Tenant, os.Getenv("AZURE_TENANT_ID")), os.Getenv("AZURE_CLIENT_ID"), os.Getenv("AZURE_CLIENT_SECRET"),
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options})
	case os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH") != "":
		credential, err = azidentity.NewEnvironmentCredential(&azidentity.EnvironmentCredentialOptions{ClientOptions: options})
	case os.Getenv("AZURE_FEDERATED_TOKEN_FILE") != "":
		credential, err = azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{ClientOptions: options, TenantID: p.Tenant})
	case p.AvoidAz:
		return azcore.AccessToken{}, problem.New("there is no Azure login: use_cli is off, and no other login is complete").
			Try("set ARM_TENANT_ID and ARM_CLIENT_ID with a secret, a certificate or ARM_USE_OIDC; or set ARM_USE_MSI")
	default:
		return probeManagedIdentity(ctx, options, request)
	}
	var token azcore.AccessToken
	if err == nil {
		token, err = credential.GetToken(ctx, request)
	}
	if problem.Remedy(err) != nil {
		return token, fmt.Errorf("the Azure login does not work: %w", cloud.Brief(err))
	}
	if err != nil {
		return token, problem.New("the Azure login does not work, and may have expired: %w", cloud.Brief(reason(err))).Try(remedy)
	}
	return token, nil
}

// reason is Entra ID's own, which the SDK's message has only far down.
func reason(err error) error {
	if failure, ok := errors.AsType[*azidentity.AuthenticationFailedError](err); ok && failure.RawResponse != nil {
		var reply struct {
			Description string `json:"error_description"`
		}
		if body, _ := runtime.Payload(failure.RawResponse); json.Unmarshal(body, &reply) == nil && reply.Description != "" {
			return errors.New(reply.Description)
		}
	}
	// The login library puts the cause of a failed request on a line of its own.
	if _, cause, ok := strings.Cut(err.Error(), "server response error:\n"); ok {
		return errors.New(cause)
	}
	return err
}
