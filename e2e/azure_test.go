//go:build e2e

package e2e

import (
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

const (
	azureTenant       = "aaaaaaaa-0000-0000-0000-000000000001"
	azureSubscription = "bbbbbbbb-0000-0000-0000-000000000002"
)

// azureEnv starts as much of Entra ID and the Resource Manager as azurerm needs.
// The cluster "alpha" has local accounts alone, and "beta" has Entra ID.
var azureEnv = sync.OnceValue(func() []string {
	ca := identity{}.issue("azure")
	server := httptest.NewUnstartedServer(&azure{})
	server.TLS = &tls.Config{Certificates: ca.issue("azure").tls()}
	server.StartTLS()
	return []string{
		"SSL_CERT_FILE=" + writeFile(shared("azure.pem"), ca.certPEM()), "ARM_METADATA_HOSTNAME=" + server.Listener.Addr().String(),
		"ARM_TENANT_ID=" + azureTenant, "ARM_SUBSCRIPTION_ID=" + azureSubscription, "ARM_CLIENT_ID=" + azureTenant, "ARM_CLIENT_SECRET=secret",
		"ARM_USE_CLI=false", "ARM_USE_MSI=false", "ARM_RESOURCE_PROVIDER_REGISTRATIONS=none", "ARM_PROVIDER_ENHANCED_VALIDATION=false",
	}
})

type azure struct{ created sync.Map }

func (a *azure) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	prefix, rest, isCluster := strings.Cut(r.URL.Path, "/managedClusters/")
	name, action, _ := strings.Cut(rest, "/")
	if r.Method == http.MethodPut {
		a.created.Store(name, true)
	}
	_, exists := a.created.Load(name)
	switch {
	case r.URL.Path == "/metadata/endpoints":
		fmt.Fprintf(w, `{"name": "AzureCloud", "resourceManager": %[1]q, "microsoftGraphResourceId": %[1]q,
			"suffixes": {"storage": "storage.invalid", "keyVaultDns": "vault.invalid"},
			"authentication": {"loginEndpoint": %[1]q, "audiences": [%[1]q], "tenant": "common", "identityProvider": "AAD"}}`, "https://"+r.Host)
	case path.Base(r.URL.Path) == "token":
		claims := base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, `{"tid": %[1]q, "oid": %[1]q, "appid": %[1]q}`, azureTenant))
		fmt.Fprintf(w, `{"access_token": "e30.%s.x", "token_type": "Bearer", "expires_in": 3600}`, claims)
	case isCluster && exists && action == "":
		fmt.Fprint(w, aksCluster(prefix+"/managedClusters/"+name, name))
	case isCluster && exists && strings.HasPrefix(action, "listCluster"):
		fmt.Fprint(w, aksCredentials(name, action == "listClusterAdminCredential"))
	default:
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"error": {"code": "ResourceNotFound"}}`)
	}
}

func aksCluster(id, name string) string {
	entra := "null"
	if name == "beta" {
		entra = `{"managed": true, "enableAzureRBAC": true, "tenantID": "` + azureTenant + `"}`
	}
	return fmt.Sprintf(`{"id": %q, "name": %q, "location": "westeurope", "identity": {"type": "SystemAssigned"},
		"properties": {"provisioningState": "Succeeded", "dnsPrefix": %[2]q, "fqdn": "localhost", "enableRBAC": true, "aadProfile": %s,
			"nodeResourceGroup": "nodes", "networkProfile": {"networkPlugin": "azure", "loadBalancerSku": "standard"},
			"agentPoolProfiles": [{"name": "default", "mode": "System", "count": 1, "vmSize": "Standard_D2_v2", "type": "VirtualMachineScaleSets",
				"osType": "Linux", "orchestratorVersion": "1.34", "upgradeSettings": {}}]}}`,
		id, name, entra)
}

func aksCredentials(name string, admin bool) string {
	server, beta := servers()
	if name == "beta" {
		server = beta
	}
	role := "clusterUser"
	if admin {
		role = "clusterAdmin"
	}
	client := server.ca.issue(role)
	login := fmt.Sprintf("{client-certificate-data: %s, client-key-data: %s}", fixture.Base64(client.certPEM()), fixture.Base64(client.keyPEM()))
	if name == "beta" && !admin {
		login = `{exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: kubelogin,
  args: [get-token, --login, devicecode, --server-id, 6dae42f8-4368-4678-94ff-3960e28e3630]}}`
	}
	config := fixture.Kubeconfig(name, server.url(), fixture.Base64(server.ca.certPEM()), login)
	return fmt.Sprintf(`{"kubeconfigs": [{"name": %q, "value": %q}]}`, role, fixture.Base64(config))
}
