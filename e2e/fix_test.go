//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// TestDoctorsFixesValidate gives each case to --fix or, if that leaves it, applies the printed fix as the manual says.
// Loading a cloud's provider takes seconds, so most cases are then validated together, as the modules of one root.
func TestDoctorsFixesValidate(t *testing.T) {
	u := newUser(t)
	u.write("state", string(fixture.State("a", 1, "eks:main", "eks:prod")))
	u.run("kubectl tfctx sync state && kubectl tfctx use main")
	var calls strings.Builder
	for _, root := range fixture.Roots("../testdata/doctor") {
		flags, isMended := strings.CutPrefix(strings.Join(root.Says("mend"), ""), "yes")
		hasFix := isMended || len(root.Says("fix")) == 0
		if len(root.Says("want")) == 0 || len(root.Says("validate")) > 0 || !hasFix {
			continue
		}
		name := root.Rule + "-" + root.Name
		u := u.in("cases/" + name).with(root.Says("env")...)
		root.Write(u.dir)
		if isMended {
			u.run("kubectl tfctx doctor --fix --fail-on warning" + flags)
		} else {
			u.applyPrintedFixes(root)
		}
		// Only one of the two forks is here, and they take the same block.
		u.run("find . -name '*.tf' | xargs sed -i s/gavinbunney/alekc/")

		code := tfconfig.NewTree(files.Disk{}, u.dir, "")
		if len(code.Root.Imports) > 0 || code.Root.Backend != nil || code.Versions().Below("helm", 3) {
			u.run(validate)
		} else {
			calls.WriteString(callOf(name, code.Root))
		}
	}
	u.in("cases").write("main.tf", calls.String())
	u.in("cases").run(validate)
}

const validate = "terraform init -backend=false && terraform validate"

// callOf returns a module block that passes unknown values, as validate gives a root's variables.
func callOf(name string, module *tfconfig.Module) string {
	var arguments strings.Builder
	for _, block := range module.Named {
		if block.Type == "variable" {
			arguments.WriteString(block.Labels[0] + " = jsondecode(timestamp())\n")
		}
	}
	return fmt.Sprintf("module %q {\nsource = %q\n%s}\n", name, "./"+name, &arguments)
}

func (u user) applyPrintedFixes(root fixture.Root) {
	u.Helper()
	isWanted := func(f doctor.Finding) bool { return string(f.Severity)+" "+f.Rule == root.Says("want")[0] }
	for round := 0; ; round++ {
		findings := u.doctor().Findings
		i := slices.IndexFunc(findings, isWanted)
		if i < 0 && round > 0 {
			return
		}
		if i < 0 || round > 2 {
			u.Fatalf("round %d: %+v", round, findings)
		}
		from := ""
		if root.Rule == "provider-in-module" {
			from = filepath.Join(u.dir, findings[i].File)
		}
		fixture.ApplyFix(u.dir, findings[i].Fix, from)
		if _, names, isForShell := strings.Cut(findings[i].Fix, "unset "); isForShell {
			u = u.with(strings.TrimSpace(names) + "=")
		}
	}
}

// fault is a provider's settings that real Terraform fails on, with the error that the manual gives for the rule.
type fault struct {
	name, rule, failure string
	// settings go in a kubernetes block, in which CLUSTER stands for the cluster beta. Without any there is no block.
	settings string
}

func commandBlock(command string, args ...string) string {
	return fmt.Sprintf("exec {\napi_version = \"client.authentication.k8s.io/v1beta1\"\ncommand = %q\nargs = %s\n}\n",
		command, "[\""+strings.Join(args, `", "`)+"\"]")
}

func gkeFaults() []fault {
	const host = "host = \"https://${CLUSTER.endpoint}\"\n"
	const ca = "cluster_ca_certificate = base64decode(CLUSTER.master_auth[0].cluster_ca_certificate)\n"
	const token = "token = \"google-token\"\n"
	const certificate = "client_certificate = base64decode(CLUSTER.master_auth[0].client_certificate)\nclient_key = base64decode(CLUSTER.master_auth[0].client_key)\n"
	return []fault{
		{name: "no-block", rule: "no-provider-config", failure: "configmaps"},
		{name: "no-login", rule: "unusable-login", failure: "system:anonymous", settings: host + ca},
		{name: "no-certificate", rule: "unusable-login", failure: "system:anonymous", settings: host + ca + certificate},
		{name: "password", rule: "unusable-login", failure: "Unsupported attribute", settings: host + ca + "password = CLUSTER.master_auth[0].password\n"},
		{name: "insecure", rule: "endpoint-tls", failure: "with the insecure flag", settings: host + ca + token + "insecure = true\n"},
		{name: "no-tls", rule: "endpoint-tls", failure: "rejected our request", settings: "host = CLUSTER.endpoint\n" + token},
		{
			name: "decoded-twice", rule: "endpoint-tls", failure: "base64decode",
			settings: host + token + "cluster_ca_certificate = base64decode(base64decode(CLUSTER.master_auth[0].cluster_ca_certificate))\n",
		},
	}
}

func aksFaults() []fault {
	const user = "host = CLUSTER.kube_config[0].host\ncluster_ca_certificate = base64decode(CLUSTER.kube_config[0].cluster_ca_certificate)\n"
	const certificate = "client_certificate = base64decode(CLUSTER.kube_config[0].client_certificate)\nclient_key = base64decode(CLUSTER.kube_config[0].client_key)\n"
	const encoded = "client_certificate = CLUSTER.kube_admin_config[0].client_certificate\nclient_key = CLUSTER.kube_admin_config[0].client_key\n"
	return []fault{
		{name: "entra", rule: "unusable-login", failure: "system:anonymous", settings: user + certificate},
		{name: "encoded", rule: "ca-encoding", failure: "failed to find any PEM data", settings: user + encoded},
		{name: "convert", rule: "unusable-login", failure: "getting credentials", settings: user + commandBlock("kubelogin", "convert-kubeconfig", "--login", "azurecli")},
	}
}

func eksFaults() []fault {
	const ca = "cluster_ca_certificate = base64decode(CLUSTER.certificate_authority[0].data)\n"
	login := func(verb, flag string) string {
		return commandBlock("aws", "eks", verb, flag, "beta", "--region", "eu-west-1")
	}
	return []fault{
		{name: "update", rule: "unusable-login", failure: "getting credentials", settings: "host = CLUSTER.endpoint\n" + ca + login("update-kubeconfig", "--name")},
		{name: "scheme", rule: "endpoint-tls", failure: "lookup https", settings: "host = \"https://${CLUSTER.endpoint}\"\n" + ca + login("get-token", "--cluster-name")},
	}
}

// TestFaultsFailUntilTheyAreMended applies each fault, has --fix mend it, and looks for the object in the right server.
func TestFaultsFailUntilTheyAreMended(t *testing.T) {
	_, beta := servers()
	strays()
	clouds := []struct {
		name, cluster string
		faults        []fault
	}{
		{name: "gke", cluster: "google_container_cluster.this", faults: gkeFaults()},
		{name: "aks", cluster: `azurerm_kubernetes_cluster.this["beta"]`, faults: aksFaults()},
		{name: "eks", cluster: `aws_eks_cluster.this["beta"]`, faults: eksFaults()},
	}
	for _, cloud := range clouds {
		t.Run(cloud.name, func(t *testing.T) {
			u := inCopyOf(t, cloud.name)
			t.Parallel()
			u.write("objects.tf", configMap("unused", "kubernetes"))
			u.run("terraform init && cp terraform.tfstate clean")
			for _, f := range cloud.faults {
				// A fix may have added a block to the cluster's own file.
				u.run("cp " + shared("stacks/"+cloud.name+"/main.tf") + " .")
				name := "mended-" + cloud.name + "-" + f.name
				code := configMap(name, "kubernetes")
				if f.settings != "" {
					code += "provider \"kubernetes\" {\n" + strings.ReplaceAll(f.settings, "CLUSTER", cloud.cluster) + "}\n"
				}
				u.write("objects.tf", code)
				apply := "cp clean terraform.tfstate && terraform apply -auto-approve -refresh=false -target kubernetes_config_map_v1." + name + "-kubernetes"
				u.fails(apply, f.failure)
				u.want("kubectl tfctx doctor --fix --fail-on warning 2>&1", "mended "+f.rule)
				u.run(apply)
				u.wantOnlyIn(beta, name)
			}
		})
	}
}

func TestAModuleWithoutItsSourceFailsUntilItIsMended(t *testing.T) {
	alpha, _ := servers()
	u := newUser(t).withContexts().in("stack")
	u.write("main.tf", "terraform {\n  required_providers {\n    kubectl = { source = \"alekc/kubectl\" }\n  }\n}\nmodule \"app\" {\n  source = \"./app\"\n}\n")
	u.write("app/main.tf", `resource "kubectl_manifest" "a" {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "sourced", namespace = "default" } })
}
resource "terraform_data" "b" {
  provisioner "local-exec" {
    command = "kubectl create configmap provisioned"
  }
}
`)
	u.fails("terraform init", "Failed to query available provider packages")
	// The current context is beta's.
	u.run("kubectl tfctx doctor --fix --fail-on warning --context alpha && terraform init && terraform apply -auto-approve")
	u.wantOnlyIn(alpha, "sourced")
	u.wantOnlyIn(alpha, "provisioned")
}

func TestOrphanedObjectsDialLocalhost(t *testing.T) {
	u := inCopyOf(t, "gke")
	u.run(`sed -i '/^resource/a count = var.on ? 1 : 0' main.tf`)
	u.write("objects.tf", `variable "on" {
  type    = bool
  default = false
}
provider "kubernetes" {
  host                   = try("https://${google_container_cluster.this[0].endpoint}", null)
  cluster_ca_certificate = try(base64decode(google_container_cluster.this[0].master_auth[0].cluster_ca_certificate), null)
  token                  = "google-token"
}
`+configMap("orphan", "kubernetes"))
	u.run("rm terraform.tfstate && terraform init")
	u.fails("kubectl tfctx doctor", "error [orphaned-objects]")
	before := strays().Load()
	u.fails("terraform apply -auto-approve", "configmaps")
	if strays().Load() == before {
		t.Error("no request has gone to localhost:80")
	}
}
