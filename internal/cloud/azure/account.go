package azure

import (
	"cmp"
	"context"
	"encoding/base64"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	azcloud "github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// Account is a storage account and the ways into it, in the order in which they are tried.
type Account struct {
	Name, Environment string

	Key, SAS string
	Entra    bool
	// Group and Subscription are where the Resource Manager is asked for the key.
	Group, Subscription string

	Principal Principal
}

// Host is that of the account's blobs.
func (a Account) Host() string { return a.Name + ".blob." + environment(a.Environment).storage }

// MetadataHost is the one that Terraform would ask about the account's cloud.
func (a Account) MetadataHost() string {
	endpoint := environment(a.Environment).Services[azcloud.ResourceManager].Endpoint
	return strings.TrimSuffix(strings.TrimPrefix(endpoint, "https://"), "/")
}

func environmentNames() []string { return []string{"public", "china", "usgovernment"} }

// EnvironmentAt returns the name of the cloud that has a metadata host, if it is one of Azure's own.
func EnvironmentAt(metadataHost string) (string, bool) {
	for _, name := range environmentNames() {
		if strings.EqualFold(metadataHost, Account{Environment: name}.MetadataHost()) {
			return name, true
		}
	}
	return "", false
}

// AccountAt returns the account whose blobs a host serves.
func AccountAt(host string) (Account, bool) {
	name, _, _ := strings.Cut(host, ".")
	for _, environment := range environmentNames() {
		if a := (Account{Name: name, Environment: environment}); a.Host() == host {
			return a, true
		}
	}
	return Account{}, false
}

// Logins is shared by containers, so that each login is made and each key fetched once.
type Logins struct {
	logins cloud.Memo[Account, *login]
	keys   cloud.Memo[Account, string]
}

func (l *Logins) authoriser(ctx context.Context, a Account) (func(*http.Request), error) {
	who, _ := l.logins.Do(Account{Environment: a.Environment, Subscription: a.Subscription, Principal: a.Principal}, func() (*login, error) {
		return &login{principal: a.Principal, subscription: a.Subscription, cloud: environment(a.Environment).Configuration}, nil
	})
	var err error
	switch {
	case a.Key != "":
		verbose.From(ctx).RecordOnce(verbose.Identity, time.Now(), "Azure access key of "+a.Name)
	case a.SAS != "":
		verbose.From(ctx).RecordOnce(verbose.Identity, time.Now(), "Azure SAS token of "+a.Name)
		return func(r *http.Request) {
			r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&"+strings.TrimPrefix(a.SAS, "?"), "&")
		}, nil
	case a.Entra:
		token, err := who.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{"https://storage.azure.com/.default"}})
		return func(r *http.Request) { r.Header.Set("Authorization", "Bearer "+token.Token) }, err
	default:
		a.Key, err = l.keys.Do(a, func() (string, error) { return a.fetchKey(ctx, who) })
		if err != nil {
			return nil, err
		}
	}
	key, err := base64.StdEncoding.DecodeString(a.Key)
	if err != nil {
		return nil, problem.New("its access key is not base64").Try("check access_key, or ARM_ACCESS_KEY")
	}
	return sharedKey(a.Name, key), nil
}

func (a Account) fetchKey(ctx context.Context, who *login) (string, error) {
	_, current := readProfile()
	a.Subscription = cmp.Or(a.Subscription, current.ID)
	if slices.Contains([]string{a.Group, a.Subscription}, "") {
		return "", problem.New("its key cannot be looked up without resource_group_name and a subscription").
			Try("set ARM_USE_AZUREAD=true, ARM_ACCESS_KEY or ARM_SAS_TOKEN; or ARM_SUBSCRIPTION_ID")
	}
	options := armOptions(who.cloud)
	client, err := arm.NewClient("tfctx", "v0.0.0", who, &options)
	if err != nil {
		return "", err
	}
	request, err := runtime.NewRequest(ctx, http.MethodPost, runtime.JoinPaths(client.Endpoint(), "subscriptions", url.PathEscape(a.Subscription),
		"resourceGroups", url.PathEscape(a.Group), "providers/Microsoft.Storage/storageAccounts", a.Name, "listKeys")+"?api-version=2023-01-01")
	if err != nil {
		return "", err
	}
	var reply struct{ Keys []struct{ Value string } }
	response, err := client.Pipeline().Do(request)
	if err == nil {
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK || runtime.UnmarshalAsJSON(response, &reply) != nil || len(reply.Keys) == 0 {
			err = runtime.NewResponseError(response)
		}
	}
	if err != nil {
		return "", problem.New("its key cannot be looked up: %w", explain(err, "Microsoft.Storage/storageAccounts/listKeys/action, or else ARM_USE_AZUREAD=true"))
	}
	return reply.Keys[0].Value, nil
}
