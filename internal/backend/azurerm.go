package backend

import (
	"cmp"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

func (l *Logins) newAzureRM(c Config, t *trust) (store, error) {
	container, key := c.text("container_name"), c.text("key")
	account := azure.Account{
		Name: c.text("storage_account_name"),
		Key:  c.text("access_key", "ARM_ACCESS_KEY"), SAS: c.text("sas_token", "ARM_SAS_TOKEN"), Entra: c.isOn("use_azuread_auth", "ARM_USE_AZUREAD"),
		Group: c.text("resource_group_name"), Subscription: c.text("subscription_id", "ARM_SUBSCRIPTION_ID"),
	}
	if err := c.need("storage_account_name", account.Name, "container_name", container, "key", key); err != nil {
		return nil, err
	}
	// The name becomes part of a host's.
	if strings.Trim(account.Name, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		return nil, problem.New("%.80q is not the name of a storage account", account.Name).Try("check the backend's storage_account_name")
	}
	var err error
	account.Environment, err = azureEnvironment(c)
	if err != nil {
		return nil, err
	}
	needsLogin := account.Key == "" && account.SAS == ""
	if needsLogin {
		account.Principal, err = azurePrincipal(c, t)
		if err != nil {
			return nil, err
		}
	}
	blobs := azure.Container{Logins: &l.azure, Account: account, Name: container}
	return bucket{Bucket: blobs, object: key, prefix: key + "env:", base: "https://" + account.Host() + "/" + container}, nil
}

// azureEnvironment returns the name of the account's cloud. It refuses settings under which
// the blobs may be at another host than the usual one, where a namesake could answer.
func azureEnvironment(c Config) (string, error) {
	name := c.text("environment", "ARM_ENVIRONMENT")
	isKnown := true
	if host := c.text("metadata_host", "ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST"); host != "" {
		name, isKnown = azure.EnvironmentAt(host)
	}
	if !isKnown || c.text("endpoint") != "" || c.isOn("lookup_blob_endpoint", "ARM_USE_DNS_ZONE_ENDPOINT") {
		return "", problem.New("an azurerm backend with an endpoint of its own %w", ErrUnsupported)
	}
	return name, nil
}

// azurePrincipal returns the login that Terraform would use.
func azurePrincipal(c Config, t *trust) (azure.Principal, error) {
	textOrFile := func(key, fileKey string) azure.Setting {
		return azure.Setting{Text: c.text(key, "ARM_"+strings.ToUpper(key)), File: c.path(c.text(fileKey, "ARM_"+strings.ToUpper(fileKey)))}
	}
	p := azure.Principal{
		Tenant:              c.text("tenant_id", "ARM_TENANT_ID"),
		ClientID:            textOrFile("client_id", "client_id_file_path"),
		Certificate:         textOrFile("client_certificate", "client_certificate_path"),
		CertificatePassword: c.text("client_certificate_password", "ARM_CLIENT_CERTIFICATE_PASSWORD"),
		Secret:              textOrFile("client_secret", "client_secret_file_path"),
		Assertion:           textOrFile("oidc_token", "oidc_token_file_path"),
		UseManagedIdentity:  c.isOn("use_msi", "ARM_USE_MSI"),
		AvoidAz:             c.text("use_cli", "ARM_USE_CLI") != "" && !c.isOn("use_cli", "ARM_USE_CLI"),
	}
	if c.isOn("use_aks_workload_identity", "ARM_USE_AKS_WORKLOAD_IDENTITY") {
		p.Tenant = cmp.Or(p.Tenant, c.text("AZURE_TENANT_ID"))
		p.ClientID.Text = cmp.Or(p.ClientID.Text, c.text("AZURE_CLIENT_ID"))
		p.Assertion.File = cmp.Or(p.Assertion.File, c.text("AZURE_FEDERATED_TOKEN_FILE"))
	}

	address := c.get("oidc_request_url", "ARM_OIDC_REQUEST_URL", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI")
	token := c.get("oidc_request_token", "ARM_OIDC_REQUEST_TOKEN", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN")
	if c.isOn("use_oidc", "ARM_USE_OIDC") {
		p.Pipeline = azure.Pipeline{URL: address.text, Token: token.text, ServiceConnection: c.text("ado_pipeline_service_connection_id",
			"ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID", "AZURESUBSCRIPTION_SERVICE_CONNECTION_ID")}
	}

	var err error
	switch {
	case p.AsksPipeline():
		p.Pipeline.URL, err = t.admitLoginServer(address, token)
	case p.UseManagedIdentity && !p.IsServicePrincipal():
		// It is sent no secret, but it answers to whatever this machine may ask.
		p.IdentityEndpoint, err = t.admitLoginServer(c.get("msi_endpoint", "ARM_MSI_ENDPOINT"), ambient())
	}
	return p, err
}
