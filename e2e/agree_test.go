//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// TestStatusAgreesExactlyWhenTerraformDoes holds status to a real plan, which has an object to refresh.
func TestStatusAgreesExactlyWhenTerraformDoes(t *testing.T) {
	alpha, beta := servers()
	u := newUser(t).withContexts().in("stack")
	u.run("kubectl tfctx use beta && kubectl config set-credentials rejected --token x && kubectl config set-context refused --cluster beta --user rejected")

	host := fmt.Sprintf("host = %q\n", beta.url())
	ca := fmt.Sprintf("cluster_ca_certificate = %q\n", beta.ca.certPEM())
	certificate := func(server *apiServer) string {
		owner := server.ca.issue("owner")
		return fmt.Sprintf("client_certificate = %q\nclient_key = %q\n", owner.certPEM(), owner.keyPEM())
	}
	program := func(version, command, args string) string {
		quoted := got(json.Marshal(strings.Fields(args)))
		return fmt.Sprintf("exec {\napi_version = \"client.authentication.k8s.io/%s\"\ncommand = %q\nargs = %s\n}\n", version, command, quoted)
	}
	const (
		token  = "token = \"google-token\"\n"
		file   = "config_path = \"~/.kube/config\"\n"
		getEKS = "--region eu-west-1 eks get-token --cluster-name "
		getAKS = "get-token --login azurecli --server-id 6dae42f8-4368-4678-94ff-3960e28e3630"
	)
	write := func(settings string) {
		u.write("main.tf", "provider \"kubernetes\" {\n"+settings+"}\n"+configMap("agreed", "kubernetes"))
	}
	write(host + ca + token)
	u.run("terraform init && terraform apply -auto-approve")

	for _, c := range []struct {
		name, settings, env string
		isSound             bool
	}{
		{name: "a token", settings: host + ca + token, isSound: true},
		{name: "a client certificate", settings: host + ca + certificate(beta), isSound: true},
		{name: "a host without a scheme", settings: fmt.Sprintf("host = %q\n", beta.address()) + ca + token, isSound: true},
		{name: "no check of TLS", settings: host + token + "insecure = true\n", isSound: true},
		{name: "aws", settings: host + ca + program("v1beta1", "aws", getEKS+"beta"), isSound: true},
		{name: "aws with a profile", settings: host + ca + program("v1", "aws", getEKS+"beta --profile ops"), isSound: true},
		{name: "kubelogin", settings: host + ca + program("v1beta1", "kubelogin", getAKS), isSound: true},
		{name: "the GKE plugin", settings: host + ca + program("v1beta1", "gke-gcloud-auth-plugin", ""), isSound: true},
		{name: "a pinned context", settings: file + "config_context = \"beta\"\n", isSound: true},
		{name: "the current context's user", settings: host + ca + file, isSound: true},
		{name: "a token from the environment", settings: host + ca, env: "KUBE_TOKEN=google-token", isSound: true},

		{name: "a refused token", settings: host + ca + "token = \"refused\"\n"},
		{name: "a user who may not read", settings: host + ca + "token = \"guest-token\"\n"},
		{name: "no credentials", settings: host + ca},
		{name: "no CA", settings: host + token},
		{name: "another cluster's CA", settings: host + token + fmt.Sprintf("cluster_ca_certificate = %q\n", alpha.ca.certPEM())},
		{name: "a CA left in base64", settings: host + token + fmt.Sprintf("cluster_ca_certificate = base64encode(%q)\n", beta.ca.certPEM())},
		{name: "a CA and no check of TLS", settings: host + ca + token + "insecure = true\n"},
		{name: "another server name", settings: host + ca + token + "tls_server_name = \"elsewhere.example\"\n"},
		{name: "another cluster's certificate", settings: host + ca + certificate(alpha)},
		{name: "v1alpha1", settings: host + ca + program("v1alpha1", "aws", getEKS+"beta")},
		{name: "aws for another cluster", settings: host + ca + program("v1beta1", "aws", getEKS+"alpha")},
		{name: "aws with a missing profile", settings: host + ca + program("v1beta1", "aws", getEKS+"beta --profile absent")},
		{name: "a variable that beats the command", settings: host + ca + program("v1beta1", "aws", getEKS+"beta"), env: "KUBE_TOKEN=refused"},
		{name: "a context with a refused token", settings: file + "config_context = \"refused\"\n"},
		{name: "another context's user", settings: file + "config_context = \"beta\"\nconfig_context_auth_info = \"rejected\"\n"},
		{name: "a missing context", settings: file + "config_context = \"absent\"\n"},
		{name: "nothing", settings: ""},
	} {
		write(c.settings)
		plans := u.command(c.env+" terraform plan").Run() == nil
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
