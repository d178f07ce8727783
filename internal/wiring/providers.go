package wiring

import (
	"slices"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// specs is the table of providers. Among the rows of one type, the oldest comes first.
var specs = sync.OnceValue(func() []Spec {
	const connectionRefused = `Post "http://localhost/api/v1/...": dial tcp [::1]:80: connect: connection refused`

	kubernetes := Spec{
		Type:                   "kubernetes",
		Arguments:              kubernetesArguments(),
		KubeconfigVariables:    []string{"KUBE_CONFIG_PATH"},
		KubeconfigListVariable: "KUBE_CONFIG_PATHS",
		Companion:              "helm",
		NoHostError:            connectionRefused,
		ContextNeedsKubeconfig: true,
	}

	helm2 := Spec{
		Type:                   "helm",
		Before:                 3,
		Nested:                 "kubernetes",
		Arguments:              kubernetesArguments(),
		KubeconfigVariables:    []string{"KUBE_CONFIG_PATH"},
		KubeconfigListVariable: "KUBE_CONFIG_PATHS",
		OfflineTypes:           []string{"helm_template", "helm_repository"},
		Companion:              "kubernetes",
		NoHostError:            "Kubernetes cluster unreachable: invalid configuration: no configuration has been provided",
	}
	helm3 := helm2
	helm3.Before = 0
	helm3.NestedIsObject = true

	kubectl := withDefaultKubeconfig(Spec{
		Type:         "kubectl",
		Arguments:    kubernetesArguments(),
		OfflineTypes: []string{"kubectl_file_documents", "kubectl_path_documents", "kubectl_filename_list", "kubectl_kustomize_documents"},
		Companion:    "kubernetes",
		NoHostError:  connectionRefused,

		ExecSkipsKubeconfigIn: "alekc/kubectl",
	})

	return []Spec{version1(kubernetes), kubernetes, version1(helm2), helm2, helm3, kubectl, flux(), argocd(), kustomization()}
})

// kubernetesArguments returns those of the kubernetes provider, which others have copied.
func kubernetesArguments() map[Setting]Argument {
	return map[Setting]Argument{
		Host:              {Name: "host", Variable: "KUBE_HOST"},
		CA:                {Name: "cluster_ca_certificate", Variable: "KUBE_CLUSTER_CA_CERT_DATA"},
		TLSServerName:     {Name: "tls_server_name", Variable: "KUBE_TLS_SERVER_NAME"},
		Insecure:          {Name: "insecure", Variable: "KUBE_INSECURE"},
		ProxyURL:          {Name: "proxy_url", Variable: "KUBE_PROXY_URL"},
		Token:             {Name: "token", Variable: "KUBE_TOKEN"},
		ClientCertificate: {Name: "client_certificate", Variable: "KUBE_CLIENT_CERT_DATA"},
		ClientKey:         {Name: "client_key", Variable: "KUBE_CLIENT_KEY_DATA"},
		Username:          {Name: "username", Variable: "KUBE_USER"},
		Password:          {Name: "password", Variable: "KUBE_PASSWORD"},
		Exec:              {Name: "exec"},
		KubeconfigPath:    {Name: "config_path"},
		KubeconfigPaths:   {Name: "config_paths"},
		KubeconfigContext: {Name: "config_context", Variable: "KUBE_CTX"},
		KubeconfigCluster: {Name: "config_context_cluster", Variable: "KUBE_CTX_CLUSTER"},
		KubeconfigUser:    {Name: "config_context_auth_info", Variable: "KUBE_CTX_AUTH_INFO"},
		LoadKubeconfig:    {Name: "load_config_file", Variable: "KUBE_LOAD_CONFIG_FILE"},
	}
}

// withDefaultKubeconfig makes a provider read the user's kubeconfig unless it is told not to.
func withDefaultKubeconfig(s Spec) Spec {
	s.KubeconfigVariables = []string{"KUBE_CONFIG", "KUBECONFIG", "KUBE_CONFIG_PATH"}
	s.KubeconfigListVariable = ""
	s.DefaultKubeconfig = "~/.kube/config"
	return s
}

// version1 returns the row of the first version of one of HashiCorp's providers.
func version1(s Spec) Spec {
	s.Before = 2
	s.AcceptsV1alpha1 = true
	return withDefaultKubeconfig(s)
}

// specOf returns the row for the version of a provider that a root gets. It
// returns false for a provider that does not talk to a cluster.
func specOf(providerType string, versions tfconfig.Versions) (Spec, bool) {
	for _, s := range specs() {
		if s.Type == providerType && (s.Before == 0 || versions.Below(s.Type, s.Before)) {
			return s, true
		}
	}
	return Spec{}, false
}

// needsCluster reports whether a type of resource, of a type of provider, talks to a cluster.
func needsCluster(providerType, resourceType string) bool {
	return slices.ContainsFunc(specs(), func(s Spec) bool {
		return s.Type == providerType && !slices.Contains(s.OfflineTypes, resourceType)
	})
}
