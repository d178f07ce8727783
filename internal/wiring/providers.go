package wiring

import (
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Setting is something that a provider can be told about its connection,
// whatever that provider calls it.
type Setting int

// The settings.
const (
	Host Setting = iota
	CA
	TLSServerName
	Insecure
	ProxyURL

	Token
	ClientCertificate
	ClientKey
	Username
	Password
	Exec

	// KubeconfigPath is one file, and KubeconfigPaths is a list of them.
	KubeconfigPath
	KubeconfigPaths
	// KubeconfigContext chooses a context, and the next two replace its cluster and its user.
	KubeconfigContext
	KubeconfigCluster
	KubeconfigUser
	// LoadKubeconfig can switch off a provider's default kubeconfig.
	LoadKubeconfig
)

// Argument says where a provider takes a setting from.
type Argument struct {
	// Name is the argument or the block in the provider's code.
	Name string
	// Variable supplies the setting from the environment when the code does not.
	Variable string
}

// Spec is what is known of one provider, in some of its major versions.
type Spec struct {
	// Type is the last part of the provider's source.
	Type string
	// Before limits the row to the versions before a major one. Zero means the latest.
	Before int

	// Nested names the part of the block that has the settings, if they are not at its top.
	Nested string
	// NestedIsObject is set if that part is written as an object, and not as a block.
	NestedIsObject bool
	Arguments      map[Setting]Argument

	// KubeconfigVariables each name one file, and are tried in order if the code names none.
	KubeconfigVariables []string
	// KubeconfigListVariable is tried after those, and names a list of files.
	KubeconfigListVariable string
	// DefaultKubeconfig is read if nothing names a file. A provider that has a
	// default takes no list of files. One that has none falls back to [Fallback].
	DefaultKubeconfig string

	// OfflineTypes are its resources and data sources that need no cluster.
	OfflineTypes []string
	// Companion is the provider that a module is usually passed together with this one.
	Companion string
	// NoHostError is what Terraform prints when the provider has no host.
	NoHostError string
	// ContextNeedsKubeconfig is set if naming a context fails when no file is read.
	ContextNeedsKubeconfig bool
	// ExecSkipsKubeconfigIn is the source of the fork that reads no kubeconfig if its block has an exec.
	ExecSkipsKubeconfigIn string
	// AcceptsV1alpha1 is set if a login command may still speak that version.
	AcceptsV1alpha1 bool
}

// Fallback is where a provider goes that has no host.
const Fallback = "http://localhost"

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

	return []Spec{version1(kubernetes), kubernetes, version1(helm2), helm2, helm3, kubectl}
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

// Name returns what the provider's code calls a setting.
func (s Spec) Name(setting Setting) string { return s.Arguments[setting].Name }

// HasDefaultKubeconfig reports whether the provider reads a kubeconfig unless it is told not to.
func (s Spec) HasDefaultKubeconfig() bool { return s.DefaultKubeconfig != "" }

// Speaks reports whether the provider accepts a login command of an API version.
func (s Spec) Speaks(apiVersion string) bool {
	version, isOfLogins := strings.CutPrefix(apiVersion, "client.authentication.k8s.io/")
	return isOfLogins && (version == "v1" || version == "v1beta1" || version == "v1alpha1" && s.AcceptsV1alpha1)
}
