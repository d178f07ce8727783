package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// subscription is one that az has seen.
type subscription struct {
	ID, Name, TenantID, EnvironmentName string
	IsDefault                           bool
}

func profileFile() string {
	home, _ := os.UserHomeDir()
	return filepath.Join(cmp.Or(os.Getenv("AZURE_CONFIG_DIR"), filepath.Join(home, ".azure")), "azureProfile.json")
}

// readProfile returns az's subscriptions, and its default one. Without az there are none.
func readProfile() (all []subscription, current subscription) {
	var profile struct{ Subscriptions []subscription }
	if text, err := files.ReadText(profileFile()); err != nil || json.Unmarshal(text, &profile) != nil {
		return nil, subscription{}
	}
	if i := slices.IndexFunc(profile.Subscriptions, func(s subscription) bool { return s.IsDefault }); i >= 0 {
		current = profile.Subscriptions[i]
	}
	return profile.Subscriptions, current
}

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

// usesAz reports whether the login is az's: the environment names no other, and az is there.
func usesAz() bool {
	_, err := exec.LookPath("az")
	return err == nil && os.Getenv("AZURE_CLIENT_SECRET")+os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH")+os.Getenv("AZURE_FEDERATED_TOKEN_FILE") == ""
}

// Principal is a service principal as Terraform is told of one. Without a
// secret or an assertion, it only names a tenant.
type Principal struct{ Tenant, ClientID, Secret, Assertion string }

// login is one identity in one tenant. It fetches each scope's token once,
// since az takes a second to start.
type login struct {
	// tenant is "" for the identity's own.
	tenant    string
	principal Principal
	cloud     azcloud.Configuration
	tokens    cloud.Memo[string, azcore.AccessToken]
}

// GetToken implements [azcore.TokenCredential].
func (l *login) GetToken(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return l.tokens.Do(strings.Join(request.Scopes, " "), func() (azcore.AccessToken, error) { return l.fetch(ctx, request) })
}

// probeDeadline is for the metadata service, which most machines do not have.
const probeDeadline = 3 * time.Second

// fetch picks one kind of credential. The SDK's own chain would wait for the
// metadata service before it tried az.
func (l *login) fetch(ctx context.Context, request policy.TokenRequestOptions) (azcore.AccessToken, error) {
	options := clientOptions(l.cloud)
	remedy := "check the AZURE_ or ARM_ variables in the environment"
	var credential azcore.TokenCredential
	var err error
	p := l.principal
	switch {
	case p.Secret != "":
		credential, err = azidentity.NewClientSecretCredential(p.Tenant, p.ClientID, p.Secret, &azidentity.ClientSecretCredentialOptions{ClientOptions: options})
	case p.Assertion != "":
		credential, err = azidentity.NewClientAssertionCredential(p.Tenant, p.ClientID, func(context.Context) (string, error) { return p.Assertion, nil },
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: options})
	case usesAz():
		// az refuses a tenant when it is signed in by managed identity, so its own is not named.
		tenant := l.tenant
		if _, current := readProfile(); strings.EqualFold(tenant, current.TenantID) {
			tenant = ""
		}
		remedy = "run: az login"
		if tenant != "" {
			remedy += " --tenant " + tenant
		}
		credential, err = azidentity.NewAzureCLICredential(&azidentity.AzureCLICredentialOptions{TenantID: tenant})
	case os.Getenv("AZURE_CLIENT_SECRET") != "":
		credential, err = azidentity.NewClientSecretCredential(cmp.Or(l.tenant, os.Getenv("AZURE_TENANT_ID")), os.Getenv("AZURE_CLIENT_ID"), os.Getenv("AZURE_CLIENT_SECRET"),
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options})
	case os.Getenv("AZURE_CLIENT_CERTIFICATE_PATH") != "":
		credential, err = azidentity.NewEnvironmentCredential(&azidentity.EnvironmentCredentialOptions{ClientOptions: options})
	case os.Getenv("AZURE_FEDERATED_TOKEN_FILE") != "":
		credential, err = azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{ClientOptions: options, TenantID: l.tenant})
	default:
		return managedIdentityToken(ctx, options, request)
	}
	var token azcore.AccessToken
	if err == nil {
		token, err = credential.GetToken(ctx, request)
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

func managedIdentityToken(ctx context.Context, options azcore.ClientOptions, request policy.TokenRequestOptions) (token azcore.AccessToken, err error) {
	none := problem.New("there is no Azure login: no az, no AZURE_ variables and no managed identity").Try("install the Azure CLI, and run: az login")
	// The SDK's switch for leaving the metadata service alone.
	if slices.Contains([]string{"dev", "azureclicredential"}, strings.ToLower(os.Getenv("AZURE_TOKEN_CREDENTIALS"))) {
		return token, none
	}
	managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
	if id := os.Getenv("AZURE_CLIENT_ID"); id != "" {
		managed.ID = azidentity.ClientID(id)
	}
	ctx, cancel := context.WithTimeout(ctx, probeDeadline)
	defer cancel()
	credential, err := azidentity.NewManagedIdentityCredential(managed)
	if err == nil {
		token, err = credential.GetToken(ctx, request)
	}
	if err != nil {
		return token, none
	}
	return token, nil
}
