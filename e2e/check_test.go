//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// verdict is as much of "check -o json" as the tests read.
type verdict struct {
	Verdict   string
	Providers []struct {
		Address              string
		Add, Change, Destroy int
	}
	Problems  []struct{ Cause string }
	Unchecked []struct{ Message string }
}

// check runs a line that ends in the command, and holds it to some causes and to the exit code that goes with them.
func (u user) check(line string, causes ...string) verdict {
	u.Helper()
	cmd := u.command(line + " -o json")
	out, _ := cmd.CombinedOutput()
	var v verdict
	if err := json.Unmarshal(out[max(strings.Index(string(out), "{"), 0):], &v); err != nil {
		u.Fatalf("%s: %v\n%s", line, err, out)
	}
	var found []string
	for _, p := range v.Problems {
		found = append(found, p.Cause)
	}
	slices.Sort(found)
	wantCode := 3 * min(len(causes), 1)
	if !slices.Equal(slices.Compact(found), causes) || cmd.ProcessState.ExitCode() != wantCode || strings.Contains(string(out), "google-token") {
		u.Errorf("%s: want the causes %q and no secret, got exit %d:\n%s", line, causes, cmd.ProcessState.ExitCode(), out)
	}
	return v
}

const (
	checkPlan  = "kubectl tfctx check plan"
	pinnedCode = "config_path = \"~/.kube/config\"\nconfig_context = var.cluster\n"
)

// serversByName is code that has the two servers in a local, which JSON cannot show.
func serversByName() string {
	alpha, beta := servers()
	return fmt.Sprintf(`variable "cluster" { default = "alpha" }
variable "token" {
  default   = "google-token"
  sensitive = true
}
locals {
  servers = { alpha = { host = %q, ca = %q }, beta = { host = %q, ca = %q } }
  server  = local.servers[lower(var.cluster)]
}
`, alpha.url(), alpha.ca.certPEM(), beta.url(), beta.ca.certPEM())
}

const inlineCode = "host = local.server.host\ncluster_ca_certificate = local.server.ca\ntoken = var.token\n"

func kubernetesBlock(settings string) string { return "provider \"kubernetes\" {\n" + settings + "}\n" }

// landingCase is a wiring. NAME in its code stands for the name of the ConfigMap that it makes.
type landingCase struct {
	name, code string
	// planFlags go to the plan. between runs after it, and applyEnv is set for the check and the apply.
	planFlags, between, applyEnv string
}

func landingCases() []landingCase {
	one := configMap("NAME", "kubernetes")
	inModule := func(provider string) string {
		return kubernetesBlock(inlineCode) + kubernetesBlock("alias = \"other\"\n"+fileSetting+"config_context = \"beta\"\n") +
			"module \"app\" {\nsource = \"./app\"\nname = \"NAME\"\nproviders = { kubernetes = " + provider + " }\n}\n"
	}
	release := fmt.Sprintf("resource \"helm_release\" \"app\" {\nname = \"NAME\"\nchart = %q\n}\n", got(filepath.Abs("testdata/chart")))
	return []landingCase{
		{name: "a default", code: kubernetesBlock(inlineCode) + one},
		{name: "a variable", code: kubernetesBlock(inlineCode) + one, planFlags: "-var cluster=BETA"},
		{name: "a pinned context", code: kubernetesBlock(pinnedCode) + one, applyEnv: "KUBE_CTX=beta"},
		{name: "a switch after the plan", code: kubernetesBlock(fileSetting) + one, between: "kubectl config use-context beta"},
		{name: "KUBE_CTX at the apply", code: kubernetesBlock(fileSetting) + one, applyEnv: "KUBE_CTX=beta"},
		{name: "only variables", code: one, applyEnv: "KUBE_CONFIG_PATH=~/beta.yaml"},
		{name: "a module's default", code: inModule("kubernetes")},
		{name: "a module's alias", code: inModule("kubernetes.other")},
		{name: "helm", code: "provider \"helm\" {\nkubernetes = {\n" + pinnedCode + "}\n}\n" + release, planFlags: "-var cluster=beta"},
	}
}

// TestCheckPassesExactlyWhatLands holds the verdict on a plan, and on its JSON, against where its real apply goes.
func TestCheckPassesExactlyWhatLands(t *testing.T) {
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).withContexts().in("stack")
			u.write("common.tf", serversByName())
			u.write("app/main.tf", "terraform {\nrequired_providers {\nkubernetes = { source = \"hashicorp/kubernetes\" }\n}\n}\n"+
				"variable \"name\" {}\nresource \"kubernetes_config_map_v1\" \"this\" {\nmetadata { name = var.name }\n}\n")
			for i, c := range landingCases() {
				name := fmt.Sprint("lands-", program, i)
				u.write("main.tf", strings.ReplaceAll(c.code, "NAME", name))
				u.run(fmt.Sprintf("rm -f *.tfstate && kubectl config use-context alpha && %[1]s init && %[1]s plan -out plan %[2]s && %[1]s show -json plan >plan.json\n%[3]s",
					program, c.planFlags, c.between))
				u.holdCheckToApply(c.name, name, c.applyEnv, program+" apply plan", "plan", "plan.json")
			}
		})
	}
}

// holdCheckToApply asks for each input whether it goes to each server, and then applies.
func (u user) holdCheckToApply(what, configMap, env, apply string, inputs ...string) {
	u.Helper()
	alpha, beta := servers()
	type question struct {
		input  string
		server *apiServer
	}
	passes := map[question]bool{}
	for _, input := range inputs {
		for _, s := range []*apiServer{alpha, beta} {
			passes[question{input, s}] = u.command(fmt.Sprintf("%s kubectl tfctx check %s --expect %s", env, input, s.name)).Run() == nil
		}
	}
	u.run(env + " " + apply)
	if alpha.has(configMap) == beta.has(configMap) {
		u.Fatalf("%s: the apply must land on one server", what)
	}
	for q, passed := range passes {
		if passed != q.server.has(configMap) {
			u.Errorf("%s: check %s --expect %s passes: %t, and the apply says otherwise", what, q.input, q.server.name, passed)
		}
	}
}

// TestCheckSeesSwappedVariables has alpha's state, and no expectation.
func TestCheckSeesSwappedVariables(t *testing.T) {
	for _, program := range []string{"terraform", "tofu"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			u := newUser(t).withContexts().in("stack")
			first, second := "swap-a-"+program, "swap-b-"+program
			u.write("main.tf", serversByName()+kubernetesBlock(inlineCode)+configMap(first, "kubernetes")+configMap(second, "kubernetes"))
			u.run(program + " init && " + program + " apply -auto-approve")
			checkBoth := func(flags string, causes ...string) verdict {
				u.run(program + " plan -out plan " + flags)
				u.check(program+" show -json plan | kubectl tfctx check -", causes...)
				return u.check(checkPlan, causes...)
			}

			checkBoth("-var cluster=beta", "moved")
			u.check(checkPlan + " --allow moved")

			// With namesakes on the other cluster, Terraform finds nothing to do.
			u.run("kubectl --context beta create configmap " + first + " && kubectl --context beta create configmap " + second)
			if v := checkBoth("-var cluster=beta", "moved"); v.Providers[0].Add+v.Providers[0].Change != 0 {
				t.Errorf("the namesakes should leave nothing to change: %+v", v)
			}
			u.run(program + " plan -out plan -var cluster=beta -refresh=false")
			u.want(checkPlan, "-refresh=false", "verdict: go")

			// Ordinary drift, and the removal of everything, go through.
			u.run("kubectl --context alpha delete configmap " + first)
			if v := checkBoth(""); v.Providers[0].Add != 1 || len(v.Unchecked) > 0 {
				t.Errorf("one object should be added, with nothing unchecked: %+v", v)
			}
			u.write("main.tf", serversByName()+kubernetesBlock(inlineCode))
			if v := checkBoth(""); v.Providers[0].Destroy != 1 {
				t.Errorf("one object should be destroyed: %+v", v)
			}

			// The plan alone is enough, and its JSON alone is not.
			u.run(program + " show -json plan >~/plan.json && cp plan ~")
			bare := newUser(t).with("KUBECONFIG=/dev/null")
			alpha, _ := servers()
			bare.check("kubectl tfctx check " + u.home + "/plan --expect " + alpha.url())
			bare.check("kubectl tfctx check "+u.home+"/plan.json", "unknown")
			bare.check("kubectl tfctx check " + u.home + "/plan.json --dir " + u.dir + " --expect " + alpha.url())
		})
	}
}

// TestCheckSeesAnotherUpstream needs no refresh, since the state remembers what it has read.
func TestCheckSeesAnotherUpstream(t *testing.T) {
	u := newUser(t).withContexts()
	u.write("clusters/main.tf", serversByName()+"output \"host\" { value = local.server.host }\noutput \"ca\" { value = local.server.ca }\n")
	u.run("cd clusters && for name in alpha beta; do terraform apply -auto-approve -var cluster=$name -state ../$name.tfstate; done")
	u = u.in("stack")
	u.write("main.tf", `variable "cluster" { default = "alpha" }
data "terraform_remote_state" "cluster" {
  backend = "local"
  config  = { path = "../${var.cluster}.tfstate" }
}
`+kubernetesBlock(tokenSetting+"host = data.terraform_remote_state.cluster.outputs.host\ncluster_ca_certificate = data.terraform_remote_state.cluster.outputs.ca\n")+
		configMap("upstream-check", "kubernetes"))
	u.run("terraform init && terraform apply -auto-approve && terraform plan -out plan")
	u.check(checkPlan + " --expect alpha")
	u.check("kubectl tfctx check --expect alpha")
	u.run("terraform plan -out plan -refresh=false -var cluster=beta")
	u.check(checkPlan, "moved")
	u.check("kubectl tfctx check --var cluster=beta", "moved")
}

func TestCheckGuardsClusters(t *testing.T) {
	u := newUser(t).with(cloudEnv("eks")...).in("stack")
	u.run("cp " + stack(t, "eks") + "/{main.tf,terraform.tfstate} . && terraform init")
	u.run(`terraform plan -out plan -refresh=false -replace 'aws_eks_cluster.this["beta"]'`)
	u.check(checkPlan, "replaces-cluster")
	u.check("terraform show -json plan | kubectl tfctx check -", "replaces-cluster")

	// A cluster that the plan makes is judged by its name, even if only Terraform can work that out.
	u.run(`rm terraform.tfstate && sed -i 's/= each.key/= uuidv5("dns", each.key) == "" ? "" : each.key/' main.tf`)
	u.write("apps.tf", kubernetesBlock(`host = aws_eks_cluster.this["beta"].endpoint`+"\n"+tokenSetting)+configMap("new-cluster", "kubernetes"))
	u.run("terraform init && terraform plan -out plan")
	u.check(checkPlan + " --expect beta")
	u.check(checkPlan+" --expect alpha", "unexpected")
	u.check("kubectl tfctx check --expect beta", "unknown")
}

func TestCheckRefusesAnEncryptedPlan(t *testing.T) {
	u := newUser(t).in("stack")
	u.write("main.tf", `terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = "a passphrase that is long enough"
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    plan { method = method.aes_gcm.m }
  }
}
resource "terraform_data" "x" {}
`)
	u.run("tofu init && tofu plan -out plan")
	u.fails(checkPlan, "it is encrypted")
	u.want("tofu show -json plan | kubectl tfctx check -", "nothing here is for Kubernetes")
}

// TestCheckKnowsWhichInstanceDestroys has a provider with for_each, whose key no plan records.
func TestCheckKnowsWhichInstanceDestroys(t *testing.T) {
	u := newUser(t).withContexts().in("stack")
	u.write("main.tf", kubernetesBlock("alias = \"each\"\nfor_each = toset([\"alpha\", \"beta\"])\nconfig_context = each.key\n"+fileSetting)+`
variable "clusters" {
  type    = list(string)
  default = ["alpha", "beta"]
}
resource "kubernetes_config_map_v1" "this" {
  for_each = toset(var.clusters)
  provider = kubernetes.each[each.key]
  metadata { name = "each-instance" }
}
`)
	u.run(`tofu init && tofu apply -auto-approve && tofu plan -out plan -var 'clusters=["alpha"]'`)
	destroyed := map[string]int{}
	for _, p := range u.check(checkPlan).Providers {
		destroyed[p.Address] = p.Destroy
	}
	if destroyed[`kubernetes.each["alpha"]`] != 0 || destroyed[`kubernetes.each["beta"]`] != 1 {
		t.Errorf("only beta's object should be destroyed: %v", destroyed)
	}
}

// TestCheckFitsCodeToItsJSON has the kinds of code that JSON shows in ways of its own.
func TestCheckFitsCodeToItsJSON(t *testing.T) {
	u := newUser(t).withContexts().in("stack")
	u.write("provider.tf.json", `{"provider": {"kubernetes": {"config_path": "~/.kube/config", "config_context": "${var.clusters.main[0]}"}}}`)
	u.write("sizes/main.tf", "variable \"bytes\" {}\nvariable \"names\" {}\n")
	u.write("main.tf", configMap("fits", "kubernetes")+`
variable "clusters" { default = { main = ["alpha", "beta"] } }
module "sizes" {
  source = "./sizes"
  bytes  = 4 * 1024
  names  = true ? ["a"] : []
}
check "reachable" {
  data "kubernetes_namespace_v1" "default" {
    metadata { name = "default" }
  }
  assert {
    condition     = data.kubernetes_namespace_v1.default.id != ""
    error_message = "The cluster has no default namespace."
  }
}
`)
	u.run("terraform init && terraform plan -out plan && terraform show -json plan >plan.json")
	u.check("kubectl tfctx check plan.json --expect alpha")
	u.run(`sed -i 's/main\[0\]/main[1]/' provider.tf.json`)
	u.check("kubectl tfctx check plan.json --expect beta", "unknown")
}
