package backend

import (
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

func (l *Logins) newAzureRM(c Config) (store, error) {
	container, key := c.text("container_name"), c.text("key")
	account := azure.Account{
		Name: c.text("storage_account_name"), Environment: c.text("environment", "ARM_ENVIRONMENT"),
		Key: c.text("access_key", "ARM_ACCESS_KEY"), SAS: c.text("sas_token", "ARM_SAS_TOKEN"), Entra: c.isOn("use_azuread_auth", "ARM_USE_AZUREAD"),
		Group: c.text("resource_group_name"), Subscription: c.text("subscription_id", "ARM_SUBSCRIPTION_ID"),
		Principal: azure.Principal{
			Tenant: c.text("tenant_id", "ARM_TENANT_ID"), ClientID: c.text("client_id", "ARM_CLIENT_ID"),
			Secret: c.text("client_secret", "ARM_CLIENT_SECRET"), Assertion: c.text("oidc_token", "ARM_OIDC_TOKEN"),
		},
	}
	if account.Principal.Assertion == "" {
		account.Principal.Assertion = strings.TrimSpace(c.content(c.get("ARM_OIDC_TOKEN_FILE_PATH")).text)
	}
	if err := c.need("storage_account_name", account.Name, "container_name", container, "key", key); err != nil {
		return nil, err
	}
	// The name becomes part of a host's.
	if strings.Trim(account.Name, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return nil, problem.New("%.80q is not the name of a storage account", account.Name).Try("check the backend's storage_account_name")
	}
	if c.text("endpoint", "metadata_host") != "" || c.isOn("lookup_blob_endpoint") {
		return nil, problem.New("an azurerm backend with an endpoint of its own %w", ErrUnsupported)
	}
	blobs := azure.Container{Logins: &l.azure, Account: account, Name: container}
	return bucket{Bucket: blobs, object: key, prefix: key + "env:", base: "https://" + account.Host() + "/" + container}, nil
}
