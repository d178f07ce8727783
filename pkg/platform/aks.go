package platform

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// The applications of AKS-managed Entra ID, the same in every Azure cloud.
// They are never taken from state, which could name another service's and so
// obtain a token for it.
const (
	aksServerApp = "6dae42f8-4368-4678-94ff-3960e28e3630"
	aksClientApp = "80faf920-1908-4b52-b5ef-a8e7bedfc67a"
)

var (
	aksID = pattern(`(?i)/subscriptions/([\w-]+)/resourceGroups/([\pL\pN_().-]+)` +
		`/providers/Microsoft\.ContainerService/managedClusters/([\w-]+)`)
	aksHost = pattern(`(?:[a-z0-9-]+\.)*([a-z0-9-]+)\.(azmk8s\.io|cx\.prod\.service\.azk8s\.cn|cx\.aks\.containerservice\.azure\.us)`)
)

// AzureLogins lists the values of [Options.AzureLogin], the default first.
func AzureLogins() []string {
	return []string{"azurecli", "azd", "azurepipelines", "devicecode", "interactive", "msi", "spn", "workloadidentity"}
}

func aks() cloud {
	kubeconfig := suggestion{"kube_config_raw", "kube_config_raw"}
	return cloud{
		platform: cluster.AKS,
		readers: map[string]reader{
			"azurerm_kubernetes_cluster":           readAKS,
			"azurerm_kubernetes_automatic_cluster": readAKSAutomatic,
			"azapi_resource":                       readAzAPICluster,
			"azapi_resource_action":                readAzAPIAction,
		},
		resource: "azurerm_kubernetes_cluster",
		signatures: []signature{
			{"node_resource_group", "azurerm_kubernetes_cluster"},
			{"node_resource_group_id", "azurerm_kubernetes_automatic_cluster"},
		},
		outputs:   map[part]suggestion{partServer: kubeconfig, partCA: kubeconfig, partCredentials: kubeconfig},
		parseID:   parseAKSID,
		host:      aksHostRegion,
		check:     checkAKS,
		options:   aksOptions,
		login:     aksLogin,
		console:   aksConsole,
		recognise: recogniseAKS,
	}
}

func readAKS(a tfstate.Value) (draft, bool) {
	var d draft
	d.Name = a.Get("name").Text()
	d.Region = azureLocation(a)
	d.setID(cluster.AKS, a.Get("id").Text())

	entra := a.Get("azure_active_directory_role_based_access_control.0")
	if entra.IsNull() { // where azurerm 2 kept it
		entra = a.Get("role_based_access_control.0.azure_active_directory.0")
	}
	d.Access.Entra = !entra.IsNull()
	d.Access.Tenant = entra.Get("tenant_id").Text()

	d.readAKSConfig(a, "kube_admin_config", true)
	d.readAKSConfig(a, "kube_config", false)
	return d, true
}

// readAKSAutomatic reads a cluster that always signs users in with Entra ID, and so
// has no block for that. Only its kubeconfig tells the tenant.
func readAKSAutomatic(a tfstate.Value) (draft, bool) {
	d, ok := readAKS(a)
	d.Access.Entra = true
	return d, ok
}

// readAKSConfig reads one of the two kubeconfigs, or else its parsed form.
func (d *draft) readAKSConfig(a tfstate.Value, attribute string, admin bool) {
	if raw := a.Get(attribute + "_raw").Text(); raw != "" {
		d.readKubeconfig([]byte(raw), admin)
		return
	}
	if parts := a.Get(attribute + ".0"); parts.Get("host").Text() != "" {
		d.Endpoints.Default = d.server(parts.Get("host").Text())
		d.setCA(parts.Get("cluster_ca_certificate").Text())
		d.setCredentials(cluster.Credentials{
			Token:       parts.Get("password").Text(),
			Certificate: unbase64(parts.Get("client_certificate").Text()),
			Key:         unbase64(parts.Get("client_key").Text()),
		}, admin)
	}
}

// readAzAPICluster reads the cluster itself. Its CA and credentials are in the
// actions that list them, and are borrowed from those.
func readAzAPICluster(a tfstate.Value) (draft, bool) {
	if !strings.HasPrefix(strings.ToLower(a.Get("type").Text()), "microsoft.containerservice/managedclusters@") {
		return draft{}, false
	}
	d := draft{piecemeal: true, suggest: advise(
		`add an azapi_resource_action on it with action = "listClusterUserCredential"`,
		`and response_export_values = ["kubeconfigs"], then apply`,
	)}
	d.Name = a.Get("name").Text()
	d.Region = azureLocation(a)
	d.setID(cluster.AKS, a.Get("id").Text())
	d.Endpoints.Default = d.server(firstText(a.Get("output").Dynamic(), "properties.privateFQDN", "properties.fqdn"))
	for _, attribute := range []string{"body", "output"} {
		profile := a.Get(attribute).Dynamic().Get("properties.aadProfile")
		d.Access.Entra = d.Access.Entra || profile.Get("managed").Text() == "true"
		d.Access.Tenant = cmp.Or(d.Access.Tenant, profile.Get("tenantID").Text())
	}
	return d, true
}

func readAzAPIAction(a tfstate.Value) (draft, bool) {
	action := strings.ToLower(a.Get("action").Text())
	admin := action == "listclusteradmincredential"
	id, ok := parseAKSID(a.Get("resource_id").Text())
	if !ok || !admin && action != "listclusterusercredential" {
		return draft{}, false
	}
	d := draft{piecemeal: true, suggest: advise(`set response_export_values = ["kubeconfigs"] on it, then apply`)}
	// An action reads a cluster and does not own it, even as a resource.
	d.Identity = id
	d.Rank = cluster.DataSource
	for _, attribute := range []string{"output", "sensitive_output"} {
		if raw := a.Get(attribute).Dynamic().Get("kubeconfigs.0.value").Text(); raw != "" {
			d.readKubeconfig(unbase64(raw), admin)
		}
	}
	return d, true
}

// azureLocation turns "West Europe" into "westeurope".
func azureLocation(a tfstate.Value) string {
	return strings.ToLower(strings.ReplaceAll(a.Get("location").Text(), " ", ""))
}

func parseAKSID(text string) (cluster.Identity, bool) {
	m := aksID().FindStringSubmatch(text)
	if m == nil {
		return cluster.Identity{}, false
	}
	return cluster.Identity{Platform: cluster.AKS, Account: m[1], Group: m[2], Name: m[3]}, true
}

func aksHostRegion(host string) (string, bool) {
	m := aksHost().FindStringSubmatch(host)
	if m == nil {
		return "", false
	}
	return m[1], true
}

// azureEnvironment is kubelogin's name for the cloud that a server is in.
func azureEnvironment(server string) string {
	host := hostname(server)
	switch {
	case strings.HasSuffix(host, ".azk8s.cn"):
		return "AzureChinaCloud"
	case strings.HasSuffix(host, ".azure.us"):
		return "AzureUSGovernmentCloud"
	default:
		return "AzurePublicCloud"
	}
}

func checkAKS(s cluster.Sighting) error {
	switch {
	case !s.Access.Entra && !s.Access.User.Usable() && !s.Access.Admin.Usable():
		return missingError{partCredentials}
	case s.Access.Tenant != "" && !uuid().MatchString(s.Access.Tenant):
		return errors.New("its Entra tenant is not a GUID")
	default:
		return nil
	}
}

func aksOptions(o Options) Options {
	return Options{AzureLogin: o.AzureLogin, AzureOwnTenant: o.AzureOwnTenant, Admin: o.Admin}
}

func aksLogin(s cluster.Sighting, o Options) (*api.AuthInfo, error) {
	a := s.Access
	switch {
	case o.Admin && a.Entra && !a.Admin.Usable():
		return nil, problem.New("it has no admin credentials; its local accounts may be disabled").
			Try("sign in with Entra ID instead: --admin=false")
	case o.Admin:
		// Without Entra ID the user's credentials are an admin's.
		return inline(a.Admin, a.User)
	case a.Entra && o.Builtin && cmp.Or(o.AzureLogin, AzureLogins()[0]) != AzureLogins()[0]:
		return nil, problem.New("the built-in login has no %s mode", o.AzureLogin).Try("pass --auth vendor, or --azure-login " + AzureLogins()[0])
	case a.Entra && o.Builtin:
		return builtinUser(cluster.AKS, append(appendFlag(nil, "--tenant-id", a.Tenant), "--environment", azureEnvironment(s.Endpoints.Default))...), nil
	case a.Entra:
		return kubelogin(s, o)
	case !a.User.Usable():
		return nil, problem.New("it has admin credentials only").Try("pass --admin to use them")
	default:
		return inline(a.User)
	}
}

func kubelogin(s cluster.Sighting, o Options) (*api.AuthInfo, error) {
	mode := cmp.Or(o.AzureLogin, AzureLogins()[0])
	args := []string{"get-token", "--login", mode, "--server-id", aksServerApp}
	switch mode {
	case "azurecli", "azd":
		// Without a tenant the token is for the default subscription's, which the cluster may not be in.
		if mode == "azd" || !o.AzureOwnTenant {
			args = appendFlag(args, "--tenant-id", s.Access.Tenant)
		}
	case "devicecode", "interactive":
		if s.Access.Tenant == "" {
			return nil, problem.New("its Entra tenant, which the %s login needs, is not in the state", mode).
				Try("use --azure-login azurecli")
		}
		args = append(args, "--client-id", aksClientApp)
		fallthrough
	case "spn", "azurepipelines":
		// These two take their client from the environment.
		args = appendFlag(args, "--tenant-id", s.Access.Tenant)
		args = append(args, "--environment", azureEnvironment(s.Endpoints.Default))
	}
	return execUser("Install Azure's kubelogin: az aks install-cli, or https://azure.github.io/kubelogin/", "kubelogin", args...), nil
}

func recogniseAKS(c command) (Recognised, bool) {
	// Another program of this name does OIDC; it has no --server-id.
	isKubelogin := c.program() == "kubelogin" && slices.Contains(c.Args, "get-token") && c.flag("--server-id") != ""
	if !isKubelogin && !c.isBuiltin(cluster.AKS) {
		return Recognised{}, false
	}
	return Recognised{
		Identity: cluster.Identity{Platform: cluster.AKS},
		Options:  Options{AzureLogin: cmp.Or(c.flag("--login", "-l"), c.env("AAD_LOGIN_METHOD"))},
		Access:   cluster.Access{Entra: true, Tenant: c.flag("--tenant-id", "-t")},
	}, true
}

func aksConsole(id cluster.Identity, server string) string {
	if _, ok := parseAKSID(id.ID()); !ok {
		return ""
	}
	portal := map[string]string{"AzureChinaCloud": "portal.azure.cn", "AzureUSGovernmentCloud": "portal.azure.us"}[azureEnvironment(server)]
	page := url.URL{Scheme: "https", Host: cmp.Or(portal, "portal.azure.com"), Path: "/", Fragment: "resource/subscriptions/" + id.Account +
		"/resourceGroups/" + id.Group + "/providers/Microsoft.ContainerService/managedClusters/" + id.Name + "/workloads"}
	return page.String()
}
