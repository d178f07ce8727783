//go:build e2e

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func (u user) commit() {
	u.Helper()
	u.run("git add . && git -c user.name=author -c user.email=author@example.com commit --quiet -m infrastructure")
}

// freshClone commits the author's repository, and returns a new user in a clone of it.
// That user has neither Terraform nor Terragrunt, and must leave the clone as it is.
func (u user) freshClone(env []string) user {
	u.Helper()
	u.commit()
	colleague := newUser(u.TB).with(env...).in("clone")
	colleague.run("rm ~/bin/terraform ~/bin/tofu && git clone --quiet " + u.dir + " .")
	return colleague
}

func (u user) wantNothingWritten() {
	u.Helper()
	// Git's status leaves out an empty directory, which a trial clean names.
	if written := u.run("git status --porcelain --ignored && git clean -ndx"); written != "" {
		u.Errorf("the clone has been written to:\n%s", written)
	}
}

// wantLines compares two descriptions, line by line.
func (u user) wantLines(what string, lines, want []string) {
	u.Helper()
	if !slices.Equal(lines, want) {
		u.Errorf("%s gives:\n%s\nwant:\n%s", what, strings.Join(lines, "\n"), strings.Join(want, "\n"))
	}
}

// clusterJSON is a cluster as map and doctor print it.
type clusterJSON struct{ Cluster, Region, Server, Context string }

func (c clusterJSON) String() string {
	return strings.Join(strings.Fields(fmt.Sprintln(c.Cluster, c.Region, c.Server, c.Context)), " ")
}

// wantMap checks all that map says of each stack.
func (u user) wantMap(flags string, want ...string) {
	u.Helper()
	type stackJSON struct {
		Path, Env, State     string
		Makes, Reaches       []clusterJSON
		DependsOn, Unchecked []string
	}
	report := decode[struct{ Stacks []stackJSON }](u.run("kubectl tfctx map -o json " + flags))
	var lines []string
	for _, s := range report.Stacks {
		name := strings.TrimSpace(s.Path + " " + s.Env)
		lines = append(lines, fmt.Sprintf("%s in %s makes %v, reaches %v, needs %v", name, s.State, s.Makes, s.Reaches, s.DependsOn))
		lines = append(lines, s.Unchecked...)
	}
	u.wantLines("map "+flags, lines, want)
}

// wantTargets checks that doctor -r finds no fault, and where it says that each provider goes.
func (u user) wantTargets(flags string, want ...string) {
	u.Helper()
	type providerJSON struct {
		Root, Env, File string
		Target          clusterJSON
	}
	report := decode[struct{ Providers []providerJSON }](u.run("kubectl tfctx doctor -r -o json " + flags))
	var lines []string
	for _, p := range report.Providers {
		lines = append(lines, fmt.Sprintf("%s by %s: %s", strings.TrimSpace(p.Root+" "+p.Env), p.File, p.Target))
	}
	u.wantLines("doctor -r "+flags, lines, want)
}

// goesTo checks that use, with some arguments, leaves kubectl on a server.
func (u user) goesTo(args string, server *apiServer) {
	u.Helper()
	u.run("kubectl tfctx use " + args)
	u.isOn(`"$(kubectl config current-context)"`, server, "aws-DEV")
}

func TestFreshCloneOfATerragruntTree(t *testing.T) {
	alpha, beta := servers()
	account := awsEnvOf("111111111111")
	author := newUser(t).with(account...).withTerragrunt().in("repo")
	author.unpack("terragrunt/live.txtar")
	author.run("git init --quiet && aws s3 mb s3://tree && cd live && terragrunt run --all -- apply -auto-approve")
	author.wantOnlyIn(alpha, "tree-dev")
	author.wantOnlyIn(beta, "tree-prod")

	u := author.freshClone(account)
	defer u.wantNothingWritten()

	// Offline, the code gives the names, and no server is known.
	u.wantMap("",
		"live/dev/app in s3://tree/live/dev/app/terraform.tfstate makes [], reaches [alpha us-east-1], needs [live/dev/cluster]",
		"live/dev/cluster in s3://tree/live/dev/cluster/terraform.tfstate makes [alpha us-east-1], reaches [], needs []",
		"live/prod/app in s3://tree/live/prod/app/terraform.tfstate makes [], reaches [beta eu-west-1], needs [live/prod/cluster]",
		"live/prod/cluster in s3://tree/live/prod/cluster/terraform.tfstate makes [beta eu-west-1], reaches [], needs []")
	u.wantTargets("", "live/dev/app by live/app.hcl: alpha us-east-1", "live/prod/app by live/app.hcl: beta eu-west-1")

	// Before any sync, an application unit names the cluster that has no context.
	u.in("clone/live/prod/app").fails("kubectl tfctx use .", "none of your contexts is sure to be for beta")

	u.want("kubectl tfctx sync -r", "+ alpha", "+ beta", "2 added")
	dev, prod := "alpha us-east-1 "+alpha.url()+" alpha", "beta eu-west-1 "+beta.url()+" beta"
	u.wantMap("--remote-state",
		"live/dev/app in s3://tree/live/dev/app/terraform.tfstate makes [], reaches ["+dev+"], needs [live/dev/cluster]",
		"live/dev/cluster in s3://tree/live/dev/cluster/terraform.tfstate makes ["+dev+"], reaches [], needs []",
		"live/prod/app in s3://tree/live/prod/app/terraform.tfstate makes [], reaches ["+prod+"], needs [live/prod/cluster]",
		"live/prod/cluster in s3://tree/live/prod/cluster/terraform.tfstate makes ["+prod+"], reaches [], needs []")
	u.wantTargets("--remote-state", "live/dev/app by live/app.hcl: "+dev, "live/prod/app by live/app.hcl: "+prod)

	// The cloud is left out, since moto gives its caller no access to the console.
	devApp, prodApp := u.in("clone/live/dev/app"), u.in("clone/live/prod/app")
	devApp.goesTo(".", alpha)
	devApp.status("--no-cloud", 0, "1 present", "agree on alpha")
	prodApp.status("--no-cloud", 3, "1 present", "Terraform reaches beta", "kubectl points at alpha")
	prodApp.goesTo(".", beta)
	prodApp.status("--no-cloud", 0, "1 present", "agree on beta")

	// Someone with no checkout has only the bucket.
	visitor := newUser(t).with(account...)
	visitor.want("kubectl tfctx sync -r s3://tree/live/prod/", "+ beta", "1 added")
	visitor.want("kubectl tfctx sync -r s3://tree/live/", "+ alpha", "1 added")
	visitor.want("kubectl tfctx sync --all", "2 unchanged")
	visitor.isOn("alpha", alpha, "aws-DEV")
	visitor.isOn("beta", beta, "aws-DEV")
}

func TestFreshCloneOfARootWithEnvironments(t *testing.T) {
	alpha, beta := servers()
	account := awsEnvOf("222222222222")
	author := newUser(t).with(account...).in("repo")
	author.unpack("environments.txtar")
	author.run(`git init --quiet && aws s3 mb s3://environments
		for env in dev prod; do
			terraform init -reconfigure -backend-config=envs/$env.s3.tfbackend
			terraform apply -auto-approve -var-file=envs/$env.tfvars
		done`)
	author.wantOnlyIn(alpha, "root-dev")
	author.wantOnlyIn(beta, "root-prod")

	u := author.freshClone(account)
	defer u.wantNothingWritten()

	u.wantMap("",
		". dev in s3://environments/dev/terraform.tfstate makes [alpha us-east-1], reaches [alpha us-east-1], needs []",
		". prod in s3://environments/prod/terraform.tfstate makes [beta eu-west-1], reaches [beta eu-west-1], needs []")
	u.wantTargets("", ". dev by main.tf: alpha us-east-1", ". prod by main.tf: beta eu-west-1")

	// With no environment named, the defaults' cluster is not the answer.
	u.fails("kubectl tfctx use .", "--env")
	u.fails("kubectl tfctx use . --env prd", "prod")
	u.fails("kubectl tfctx use . --env prod", "run: kubectl tfctx sync --use . --env prod")
	u.afresh().want("kubectl tfctx sync --use . --env prod", "+ beta", "1 added")

	u.want("kubectl tfctx sync -r", "+ alpha", "+ beta", "2 added")
	u.want("cd / && kubectl tfctx sync --all", "2 unchanged")
	dev, prod := "alpha us-east-1 "+alpha.url()+" alpha", "beta eu-west-1 "+beta.url()+" beta"
	u.wantMap("--remote-state",
		". dev in s3://environments/dev/terraform.tfstate makes ["+dev+"], reaches ["+dev+"], needs []",
		". prod in s3://environments/prod/terraform.tfstate makes ["+prod+"], reaches ["+prod+"], needs []")
	u.wantTargets("--remote-state", ". dev by main.tf: "+dev, ". prod by main.tf: "+prod)

	u.goesTo("--env dev", alpha)
	u.status("--no-cloud --env dev", 0, "1 present", "agree on alpha")
	u.status("--no-cloud --env prod", 3, "1 present", "Terraform reaches beta", "kubectl points at alpha")
	u.goesTo("--env prod", beta)
	u.status("--no-cloud --env prod", 0, "1 present", "agree on beta")
}
