//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// clusterOutput is code whose one output is a kubeconfig for beta, named after the workspace.
func clusterOutput(name string) string {
	_, beta := servers()
	client := beta.ca.issue("from-state")
	login := fmt.Sprintf("{client-certificate-data: %s, client-key-data: %s}", fixture.Base64(client.certPEM()), fixture.Base64(client.keyPEM()))
	// Each is a cluster of its own, by a path that the server is never asked for.
	server := beta.url() + `${terraform.workspace == "default" ? "" : "/${terraform.workspace}"}`
	config := fixture.Kubeconfig(name+"-${terraform.workspace}", "SERVER", fixture.Base64(beta.ca.certPEM()), login)
	return "output \"kubeconfig\" {\n  value = <<-EOT\n" + strings.Replace(config, "SERVER", server, 1) + "EOT\n}\n"
}

// s3Backend is a block for a new bucket in moto.
func (u user) s3Backend(bucket string) string {
	u.run("aws s3 mb s3://" + bucket)
	return `backend "s3" {
    bucket         = "` + bucket + `"
    key            = "eks/terraform.tfstate"
    region         = "us-east-1"
    use_path_style = true
    use_lockfile   = true
  }`
}

// readsBack has Terraform write a backend, and checks that sync reads all that
// it wrote and changes none of it.
func (u user) readsBack(block string, stored func() string, workspaces ...string) {
	u.Helper()
	_, beta := servers()
	u = u.in("stack")
	u.write("main.tf", "terraform {\n  "+block+"\n}\n"+clusterOutput("app"))
	u.run("terraform init && terraform apply -auto-approve")
	for _, workspace := range workspaces {
		u.run("terraform workspace new " + workspace + " && terraform apply -auto-approve")
		u.afresh().want("kubectl tfctx sync", "+ app-"+workspace, "1 added")
	}

	before := stored()
	u.want("kubectl tfctx sync --all-workspaces", fmt.Sprint(1+len(workspaces), " added"))
	u.isOn("app-default", beta, "from-state")
	u.want("cd / && kubectl tfctx sync --all", fmt.Sprint(1+len(workspaces), " unchanged"))
	u.want("kubectl tfctx sync --cli --all-workspaces", fmt.Sprint(1+len(workspaces), " unchanged"))
	for _, flag := range []string{"", "--cli"} {
		u.fails("kubectl tfctx sync --workspace typo "+flag, "--workspace with default")
	}
	clone := u.in("clone").afresh()
	clone.want("cp ../stack/main.tf . && kubectl tfctx sync --all-workspaces", fmt.Sprint(1+len(workspaces), " added"))
	if after := stored(); after != before || !strings.Contains(before, "lineage") {
		u.Fatalf("the backend had:\n%s\nand now has:\n%s", before, after)
	}
}

func TestS3Backend(t *testing.T) {
	u := newUser(t).with(awsEnv()...)
	stored := func() string {
		return u.run(`cd "$(mktemp -d)" && aws s3 sync --quiet s3://states . && aws s3api list-objects-v2 --bucket states && grep -r '' . | sort`)
	}
	u.readsBack(u.s3Backend("states"), stored, "dev")
}

func TestOtherBackends(t *testing.T) {
	for name, block := range map[string]string{
		"gcs":     "backend \"gcs\" {\n bucket = \"states\"\n prefix = \"gke\"\n}",
		"azurerm": "backend \"azurerm\" {\n storage_account_name = \"acme\"\n container_name = \"states\"\n key = \"aks.tfstate\"\n}",
		"http":    `backend "http" { address = "https://gitlab.example/state/prod" }`,
	} {
		t.Run(name, func(t *testing.T) {
			cloud := &fixture.Cloud{PageSize: 100}
			u := newUser(t).before(cloud).with("GOOGLE_OAUTH_ACCESS_TOKEN=google-token", "ARM_ACCESS_KEY="+fixture.Base64(fixture.StorageKey))
			workspaces := []string{"dev", "qa"}
			if name == "http" {
				workspaces = nil
			}
			u.readsBack(block, func() string { return fmt.Sprintf("%s", cloud.Objects()) }, workspaces...)
		})
	}
}

func TestTerragruntTree(t *testing.T) {
	u := newUser(t).with(awsEnv()...).withTerragrunt().in("repo")
	u.s3Backend("units")
	u.write("live/root.hcl", `remote_state {
  backend  = "s3"
  generate = { path = "backend.tf", if_exists = "overwrite" }
  config   = { bucket = "units", key = "${path_relative_to_include()}/state", region = "us-east-1", use_path_style = true }
}`)
	const include = "include {\n  path = find_in_parent_folders(\"root.hcl\")\n}\n"
	u.write("modules/cluster/main.tf", clusterOutput("remote"))
	u.write("live/remote/terragrunt.hcl", include+`terraform { source = "../../modules//cluster" }`)

	// This unit's state is in its cache, where an earlier source has left another.
	for _, name := range []string{"old", "new"} {
		u.write("modules/"+name+"/main.tf", strings.Replace(clusterOutput(name), "127.0.0.1", "localhost", 1))
		u.write("live/local/terragrunt.hcl", `terraform { source = "../../modules/`+name+`" }`)
		u.run("cd live && terragrunt run --all --non-interactive -- apply -auto-approve")
	}
	const stored = `aws s3 cp s3://units/remote/state - && aws s3 ls --recursive units && find . -name terraform.tfstate | sort | xargs cat`
	before := u.run(stored)
	u.want("kubectl tfctx sync --recursive", "+ new-default", "+ remote-default", "2 added")
	u.want("kubectl tfctx use ./live/remote && kubectl tfctx sync --cli live/remote live/local", "2 unchanged")
	u.fails("kubectl tfctx sync --cli live/remote --workspace typo", "--workspace with default")
	if after := u.run(stored); after != before {
		t.Errorf("the states were:\n%s\nand now are:\n%s", before, after)
	}
	u.fails("mv live/local live/moved && kubectl tfctx sync live/moved", "has not been initialised here")
}

func TestEncryptedState(t *testing.T) {
	_, beta := servers()
	u := newUser(t).in("stack")
	u.write("main.tf", clusterOutput("sealed")+`terraform {
  encryption {
    key_provider "pbkdf2" "k" { passphrase = "a passphrase that is long" }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
  }
}`)
	u.run("tofu init && tofu apply -auto-approve && grep encrypted_data terraform.tfstate && cp terraform.tfstate ~/before")
	u.fails("kubectl tfctx sync", "run: kubectl tfctx sync --cli .")
	u.want("kubectl tfctx sync --cli && cmp terraform.tfstate ~/before", "1 added")
	u.isOn("sealed-default", beta, "from-state")
}
