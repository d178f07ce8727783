//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// Settings of a provider, and the arguments of its login commands.
const (
	tokenSetting = "token = \"google-token\"\n"
	fileSetting  = "config_path = \"~/.kube/config\"\n"
	getEKS       = "--region eu-west-1 eks get-token --cluster-name "
	getAKS       = "get-token --login azurecli --server-id 6dae42f8-4368-4678-94ff-3960e28e3630"
)

func execBlock(version, command, args string) string {
	quoted := got(json.Marshal(strings.Fields(args)))
	return fmt.Sprintf("exec {\napi_version = \"client.authentication.k8s.io/%s\"\ncommand = %q\nargs = %s\n}\n", version, command, quoted)
}

func hostAndCA(server *apiServer) (host, ca string) {
	return fmt.Sprintf("host = %q\n", server.url()), fmt.Sprintf("cluster_ca_certificate = %q\n", server.ca.certPEM())
}

// connectionCase is a provider's settings, the variables that it runs with, and whether it then works.
type connectionCase struct {
	name, settings, env string
	isSound             bool
}

// holdStatusToPlans applies the code that a function makes of sound settings, so that
// a plan has an object to refresh. Then it holds status to a real plan in each case.
func holdStatusToPlans(t *testing.T, code func(settings string) string, cases []connectionCase) {
	t.Helper()
	_, beta := servers()
	u := newUser(t).withContexts().in("stack")
	u.run(`kubectl tfctx use beta
		kubectl config set-credentials rejected --token x && kubectl config set-context refused --cluster beta --user rejected
		kubectl config set-credentials guest --token guest-token && kubectl config set-context guest --cluster beta --user guest`)
	host, ca := hostAndCA(beta)
	u.write("main.tf", code(host+ca+tokenSetting))
	u.run("terraform init && terraform apply -auto-approve")

	for _, c := range cases {
		u.write("main.tf", code(c.settings))
		// A helm 3 provider that cannot log in reports no error, and plans its release anew.
		plans := u.command(c.env+" terraform plan -detailed-exitcode").Run() == nil
		out := u.run(c.env + " kubectl tfctx status -o json || true")
		var report struct {
			Verdict   string
			Unchecked []struct{ Message string }
		}
		must(json.Unmarshal([]byte(out), &report))
		agrees := report.Verdict == "agree"
		if plans != c.isSound || agrees != plans || agrees && len(report.Unchecked) > 0 {
			t.Errorf("%s: the plan succeeds: %t; status says:\n%s", c.name, plans, out)
		}
	}
}

func TestStatusAgreesExactlyWhenTerraformDoes(t *testing.T) {
	alpha, beta := servers()
	host, ca := hostAndCA(beta)
	certificate := func(server *apiServer) string {
		owner := server.ca.issue("owner")
		return fmt.Sprintf("client_certificate = %q\nclient_key = %q\n", owner.certPEM(), owner.keyPEM())
	}
	code := func(settings string) string {
		return "provider \"kubernetes\" {\n" + settings + "}\n" + configMap("agreed", "kubernetes")
	}
	holdStatusToPlans(t, code, []connectionCase{
		{name: "a token", settings: host + ca + tokenSetting, isSound: true},
		{name: "a client certificate", settings: host + ca + certificate(beta), isSound: true},
		{name: "a host without a scheme", settings: fmt.Sprintf("host = %q\n", beta.address()) + ca + tokenSetting, isSound: true},
		{name: "no check of TLS", settings: host + tokenSetting + "insecure = true\n", isSound: true},
		{name: "aws", settings: host + ca + execBlock("v1beta1", "aws", getEKS+"beta"), isSound: true},
		{name: "aws with a profile", settings: host + ca + execBlock("v1", "aws", getEKS+"beta --profile ops"), isSound: true},
		{name: "kubelogin", settings: host + ca + execBlock("v1beta1", "kubelogin", getAKS), isSound: true},
		{name: "the GKE plugin", settings: host + ca + execBlock("v1beta1", "gke-gcloud-auth-plugin", ""), isSound: true},
		{name: "a pinned context", settings: fileSetting + "config_context = \"beta\"\n", isSound: true},
		{name: "the current context's user", settings: host + ca + fileSetting, isSound: true},
		{name: "a token from the environment", settings: host + ca, env: "KUBE_TOKEN=google-token", isSound: true},

		{name: "a refused token", settings: host + ca + "token = \"refused\"\n"},
		{name: "a user who may not read", settings: host + ca + "token = \"guest-token\"\n"},
		{name: "no credentials", settings: host + ca},
		{name: "no CA", settings: host + tokenSetting},
		{name: "another cluster's CA", settings: host + tokenSetting + fmt.Sprintf("cluster_ca_certificate = %q\n", alpha.ca.certPEM())},
		{name: "a CA left in base64", settings: host + tokenSetting + fmt.Sprintf("cluster_ca_certificate = base64encode(%q)\n", beta.ca.certPEM())},
		{name: "a CA and no check of TLS", settings: host + ca + tokenSetting + "insecure = true\n"},
		{name: "another server name", settings: host + ca + tokenSetting + "tls_server_name = \"elsewhere.example\"\n"},
		{name: "another cluster's certificate", settings: host + ca + certificate(alpha)},
		{name: "v1alpha1", settings: host + ca + execBlock("v1alpha1", "aws", getEKS+"beta")},
		{name: "aws for another cluster", settings: host + ca + execBlock("v1beta1", "aws", getEKS+"alpha")},
		{name: "aws with a missing profile", settings: host + ca + execBlock("v1beta1", "aws", getEKS+"beta --profile absent")},
		{name: "a variable that beats the command", settings: host + ca + execBlock("v1beta1", "aws", getEKS+"beta"), env: "KUBE_TOKEN=refused"},
		{name: "a context with a refused token", settings: fileSetting + "config_context = \"refused\"\n"},
		{name: "another context's user", settings: fileSetting + "config_context = \"beta\"\nconfig_context_auth_info = \"rejected\"\n"},
		{name: "a missing context", settings: fileSetting + "config_context = \"absent\"\n"},
		{name: "a context whose user may not read", settings: fileSetting + "config_context = \"guest\"\n"},
		{name: "a whole block and a missing context", settings: host + ca + tokenSetting, env: "KUBE_CTX=absent"},
		{name: "a whole block and a missing user", settings: host + ca + tokenSetting + fileSetting + "config_context_auth_info = \"absent\"\n"},
		{name: "a whole block and a missing file", settings: host + ca + tokenSetting + "config_path = \"absent\"\n"},
		{name: "nothing", settings: ""},
	})
}

func TestStatusAgreesExactlyWhenHelmDoes(t *testing.T) {
	_, beta := servers()
	host, ca := hostAndCA(beta)
	plugin := execBlock("v1beta1", "gke-gcloud-auth-plugin", "")
	for _, major := range []string{"2", "3"} {
		code := func(settings string) string {
			block := "kubernetes {\n" + settings + "}"
			if major == "3" {
				block = strings.ReplaceAll(block, " {\n", " = {\n")
			}
			return fmt.Sprintf(helmCode, major, block, got(filepath.Abs("testdata/chart")))
		}
		t.Run(major, func(t *testing.T) {
			holdStatusToPlans(t, code, []connectionCase{
				{name: "a command", settings: host + ca + plugin, isSound: true},
				{name: "a context that is not looked for", settings: host + ca + tokenSetting, env: "KUBE_CTX=absent", isSound: true},

				{name: "a variable that beats the command", settings: host + ca + plugin, env: "KUBE_TOKEN=refused"},
				{name: "a context whose user may not read", settings: fileSetting + "config_context = \"guest\"\n"},
				{name: "a whole block and a missing context", settings: host + ca + tokenSetting + fileSetting, env: "KUBE_CTX=absent"},
			})
		})
	}
}

const helmCode = `terraform {
  required_providers {
    helm = { version = "~> %[1]s.0" }
  }
}
provider "helm" {
  %[2]s
}
resource "helm_release" "agreed" {
  name  = "agreed-helm%[1]s"
  chart = %[3]q
}
`

func TestStatusAgreesExactlyWhenKubectlsProviderDoes(t *testing.T) {
	_, beta := servers()
	host, ca := hostAndCA(beta)
	plugin := execBlock("v1beta1", "gke-gcloud-auth-plugin", "")
	code := func(settings string) string { return fmt.Sprintf(kubectlCode, settings) }
	holdStatusToPlans(t, code, []connectionCase{
		{name: "nothing", settings: "", isSound: true},
		{name: "a command, which keeps the kubeconfig from being read", settings: host + ca + plugin, env: "KUBE_CTX=refused", isSound: true},

		{name: "a command and no host", settings: plugin},
		{name: "a variable that beats the command", settings: host + ca + plugin, env: "KUBE_TOKEN=refused"},
		{name: "no kubeconfig and no credentials", settings: host + ca + "load_config_file = false\n"},
		{name: "a whole block and a missing file", settings: host + ca + tokenSetting, env: "KUBE_CONFIG=absent"},
	})
}

const kubectlCode = `terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}
provider "kubectl" {
  %s
}
resource "kubectl_manifest" "agreed" {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "agreed-kubectl", namespace = "default" } })
}
`

func TestStatusChecksTheBlocksThatHCLPrints(t *testing.T) {
	for cloud, style := range map[string]string{"eks": "data --token", "aks": "static", "gke": "resource --token"} {
		u := inCopyOf(t, cloud)
		u.write("objects.tf", throughEachProvider("printed-"+cloud))
		u.run("kubectl tfctx use beta && kubectl tfctx hcl beta --style " + style + allProviders + " >providers.tf")
		u.run("terraform init && terraform apply -auto-approve -refresh=false")
		out := u.run("kubectl tfctx status --no-cloud --strict -o json")
		if strings.Count(out, `"login": "works"`) != 3 {
			t.Errorf("%s, %s: status says:\n%s", cloud, style, out)
		}
	}
}
