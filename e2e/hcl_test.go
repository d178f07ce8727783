//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// configMap is the HCL for a ConfigMap that a provider makes.
func configMap(name, provider string) string {
	return fmt.Sprintf(`resource "kubernetes_config_map_v1" %q {
  provider = %s
  metadata {
    name = %q
  }
}
`, name+"-"+strings.ReplaceAll(provider, ".", "-"), provider, name)
}

// throughEachProvider is the HCL for ConfigMaps NAME, NAME-helm and NAME-kubectl.
func throughEachProvider(name string) string {
	return configMap(name, "kubernetes") + fmt.Sprintf(`
resource "helm_release" %[1]q {
  name  = "%[1]s-helm"
  chart = %[2]q
}

resource "kubectl_manifest" %[1]q {
  yaml_body = yamlencode({ apiVersion = "v1", kind = "ConfigMap", metadata = { name = "%[1]s-kubectl", namespace = "default" } })
}
`, name, got(filepath.Abs("testdata/chart")))
}

func (u user) write(name, content string) { writeFile(filepath.Join(u.dir, name), content) }

// inCopyOf returns a user in their own copy of a stack, which they have synced.
// Their current context is on alpha.
func inCopyOf(t *testing.T, cloud string) user {
	t.Helper()
	u := newUser(t).with(cloudEnv(cloud)...).in("stack")
	u.run("cp " + stack(t, cloud) + "/{main.tf,terraform.tfstate} . && kubectl tfctx sync")
	alpha, _ := servers()
	client := alpha.ca.issue("bystander")
	u.write("../ca.pem", alpha.ca.certPEM())
	u.write("../client.pem", client.certPEM()+client.keyPEM())
	u.in("").run(`kubectl config set-cluster a --server ` + alpha.url() + ` --certificate-authority ca.pem
		kubectl config set-credentials a --client-certificate client.pem --client-key client.pem
		kubectl config set-context bystander --cluster a --user a && kubectl tfctx use bystander`)
	return u
}

// apply makes the ConfigMaps of throughEachProvider, leaves the clusters alone,
// and checks where they are.
func (u user) apply(name string, server *apiServer) {
	u.Helper()
	u.write("objects.tf", throughEachProvider(name))
	u.run(fmt.Sprintf("terraform apply -auto-approve -refresh=false -target kubernetes_config_map_v1.%[1]s-kubernetes "+
		"-target helm_release.%[1]s -target kubectl_manifest.%[1]s", name))
	for _, made := range []string{name, name + "-helm", name + "-kubectl"} {
		u.wantOnlyIn(server, made)
	}
}

const allProviders = " --provider kubernetes,helm,kubectl"

func TestEveryStyle(t *testing.T) {
	_, beta := servers()
	for _, cloud := range []string{"eks", "aks", "gke"} {
		t.Run(cloud, func(t *testing.T) {
			u := inCopyOf(t, cloud)
			t.Parallel()
			u.run("kubectl tfctx hcl beta" + allProviders + " >providers.tf && terraform init")
			tofu := u.in("tofu")
			tofu.run("cp ../stack/*.tf . && tofu init")
			for _, style := range []string{"static", "data", "resource", "variables", "context", "data --token"} {
				t.Run(style, func(t *testing.T) {
					u, tofu := u, tofu
					u.TB, tofu.TB = t, t
					u.run("rm -f owner.tf *.tfvars; kubectl tfctx hcl beta --style " + style + allProviders + " >providers.tf")
					if style == "variables" {
						u.run("kubectl tfctx hcl beta --tfvars >cluster.auto.tfvars && kubectl tfctx hcl beta --outputs >owner.tf")
					}
					u.with("TF_VAR_cluster_token=entra-token").apply(cloud+"-"+strings.ReplaceAll(style, " --", "-"), beta)
					u.run("terraform fmt -check -diff && terraform validate")
					tofu.run("rm -f *.tf && cp ../stack/*.tf . && tofu fmt -check -diff && tofu validate")
				})
			}
		})
	}
}

func TestAKSWithStaticCredentials(t *testing.T) {
	_, beta := servers()
	u := inCopyOf(t, "aks")
	u.run("kubectl tfctx sync --admin --include beta && kubectl tfctx hcl beta" + allProviders + " >providers.tf && terraform init")
	u.want("cat providers.tf", `data "azurerm_kubernetes_cluster"`)
	u.apply("aks-admin-data", beta)
	u.run("kubectl tfctx hcl beta --style resource" + allProviders + " >providers.tf && terraform fmt -check")
	u.apply("aks-admin-resource", beta)
}

func TestHelm2(t *testing.T) {
	_, beta := servers()
	u := inCopyOf(t, "gke")
	u.write("versions.tf", "terraform {\n  required_providers {\n    helm    = { version = \"~> 2.0\" }\n    kubectl = { source = \"alekc/kubectl\" }\n  }\n}\n")
	u.want("kubectl tfctx hcl beta"+allProviders+" >providers.tf && terraform fmt -check && terraform init", "helm v2.17.0")
	u.apply("helm2", beta)
}

func TestAliasesKeepClustersApart(t *testing.T) {
	alpha, beta := servers()
	u := inCopyOf(t, "eks").in("two")
	u.write("objects.tf", configMap("twice", "kubernetes.alpha")+configMap("twice", "kubernetes.beta"))
	u.run("kubectl tfctx hcl alpha beta >providers.tf && terraform init && terraform apply -auto-approve")
	if !alpha.has("twice") || !beta.has("twice") {
		t.Error("the ConfigMap is not in both clusters")
	}
}

func TestImportThroughVariablesFromTheOwnersOutputs(t *testing.T) {
	owner := inCopyOf(t, "eks")
	owner.run("kubectl tfctx hcl beta --outputs >outputs.tf && terraform init && terraform apply -auto-approve -refresh-only")
	owner.run("kubectl --context beta create configmap imported")

	u := owner.in("apps")
	u.write("objects.tf", configMap("imported", "kubernetes"))
	u.run("kubectl tfctx hcl beta --style variables >providers.tf && terraform -chdir=../stack output | grep ^cluster_ >cluster.auto.tfvars")
	u.run("terraform init && terraform import kubernetes_config_map_v1.imported-kubernetes default/imported && terraform plan -detailed-exitcode")
	u.want("cat terraform.tfstate", u.run("kubectl --context beta get configmap imported -o jsonpath='{.metadata.uid}'"))
}

func TestBlocksAreTheContextsUser(t *testing.T) {
	u := inCopyOf(t, "eks")
	u.run("aws eks update-kubeconfig --region eu-west-1 --name beta --alias vendor --profile ops")
	u.run("kubectl tfctx sync --aws-profile ops && kubectl tfctx use bystander")
	u.in("user").run("kubectl tfctx hcl beta >providers.tf && terraform init")
	for n, args := range []string{"beta", "vendor"} {
		u := u.in("user")
		u.run("kubectl tfctx hcl " + args + " >providers.tf")
		u.write("objects.tf", configMap(fmt.Sprint("by-ops-", n), "kubernetes"))
		if args == "vendor" {
			// aws puts the profile in the environment, where keys beat it.
			u = u.with("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")
		}
		_, beta := servers()
		beta.users.Clear()
		u.run("rm -f terraform.tfstate && terraform apply -auto-approve")
		u.wantOnlyIn(beta, fmt.Sprint("by-ops-", n))
		beta.wantOnlyUser(t, "aws-OPS")
	}
}

func TestDataSourceRefusesANamesake(t *testing.T) {
	u := inCopyOf(t, "eks")
	u.run("kubectl tfctx hcl beta --style data | sed s/123456789012/999999999999/ >providers.tf && terraform init")
	u.fails("terraform plan -refresh=false", "another cluster of this name")
}
