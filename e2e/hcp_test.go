//go:build e2e

package e2e

import (
	"fmt"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// stateWithKubeconfig returns a state that Terraform can read without any provider.
func stateWithKubeconfig(name string) []byte {
	config := fixture.Kubeconfig(name, "https://"+name+".example", fixture.Base64(fixture.CA(name)), "{token: t}")
	return fmt.Appendf(nil, `{"version": 4, "terraform_version": "1.5.0", "serial": 1, "lineage": %q, "resources": [],
		"outputs": {"kubeconfig": {"type": "string", "value": %s}}}`, name, fixture.Quote(config))
}

func TestCloudBlockAfterInit(t *testing.T) {
	for _, test := range []struct{ name, program, workspaces, added string }{
		{"name", "terraform", `name = "eks-dev"`, "1 added"},
		{"list of tags", "terraform", `tags = ["eks"]`, "2 added"},
		{"map of tags", "terraform", `tags = { team = "eks" }`, "2 added"},
		{"list of tags in OpenTofu", "tofu", `tags = ["eks"]`, "2 added"},
	} {
		t.Run(test.name, func(t *testing.T) {
			cloud := &fixture.Cloud{PageSize: 100}
			u := newUser(t).before(cloud).with("TF_TOKEN_app_terraform_io=hcp-token").in("stack")
			for _, workspace := range []string{"eks-dev", "eks-qa", "net-dev"} {
				cloud.Put("tfe://app.terraform.io/acme/"+workspace, stateWithKubeconfig(workspace))
			}
			if test.program == "tofu" {
				u.run("rm ~/bin/terraform")
			}
			u.write("main.tf", "terraform {\n cloud {\n hostname = \"app.terraform.io\"\n organization = \"acme\"\n workspaces { "+test.workspaces+" }\n }\n}\n")
			u.run("mkdir .terraform && printf eks-dev >.terraform/environment && " + test.program + " init")

			u.want("kubectl tfctx sync --all-workspaces", test.added)
			u.afresh().want("kubectl tfctx sync --cli", "+ eks-dev", "1 added")
			u.afresh().want("kubectl tfctx sync --cli --all-workspaces", test.added)
			u.afresh().want("TF_WORKSPACE=eks-dev kubectl tfctx sync --cli --all-workspaces", test.added)
		})
	}
}
