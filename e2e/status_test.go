//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// status runs it, checks its exit code and its words, and that the servers were only read.
func (u user) status(flags string, code int, texts ...string) string {
	u.Helper()
	alpha, beta := servers()
	inAlpha, inBeta := alpha.audit(), beta.audit()
	out := u.run("kubectl tfctx status " + flags + " 2>&1 && echo exit 0 || echo exit $?")
	for _, text := range append(texts, fmt.Sprint("\nexit ", code)) {
		if !strings.Contains(out, text) {
			u.Fatalf("status %s: want %q in:\n%s", flags, text, out)
		}
	}
	for _, e := range append(inAlpha(), inBeta()...) {
		if e.Verb != "get" && e.Verb != "list" && !strings.HasSuffix(e.RequestURI, "/selfsubjectreviews") {
			u.Errorf("status %s has written: %+v", flags, e)
		}
	}
	u.Log("\n" + out)
	return out
}

const followingProviders = `terraform {
  required_providers {
    kubectl = { source = "alekc/kubectl" }
  }
}
provider "kubernetes" {
  config_path    = "~/.kube/config"
  config_context = var.context
}
provider "helm" {
  kubernetes = { config_path = "~/.kube/config", config_context = var.context }
}
provider "kubectl" { config_context = var.context }
variable "context" { default = null }
`

func TestStatusFindsTheObjects(t *testing.T) {
	u := newUser(t).withContexts().in("stack")
	u.write("main.tf", followingProviders+throughEachProvider("where")+`
resource "kubernetes_secret_v1" "s" {
  metadata { name = "where" }
  data = { password = "SECRET" }
}
resource "kubernetes_cluster_role_v1" "many" {
  count = 10
  metadata { name = "where-${count.index}" }
  rule {
    non_resource_urls = ["/healthz"]
    verbs             = ["get"]
  }
}
resource "kubernetes_manifest" "m" {
  manifest = { apiVersion = "v1", kind = "ServiceAccount", metadata = { name = "where", namespace = "default" } }
}`)
	u.run("kubectl tfctx use alpha && terraform init && terraform apply -auto-approve")
	u.status("", 0, "15 present", "owner, in system:masters", "verdict: Terraform and kubectl agree on alpha")

	// Applied to alpha, while kubectl is on beta: with the provider pinned, and following.
	u.run("kubectl tfctx use beta")
	u.status("--var context=alpha", 3, "verdict: Terraform reaches alpha, where these 15 objects live; kubectl points at beta\n  run: kubectl tfctx use alpha")
	u.status("", 3, "verdict: these 15 objects are missing from beta", "--all-contexts")
	u.status("--all-contexts", 3, "verdict: these 15 objects live in alpha; Terraform now reaches beta, and kubectl points at beta",
		"terraform state rm 'kubernetes_cluster_role_v1.many[0]'", "terraform import helm_release.where default/where-helm")

	u.in("").status("stack --all-contexts --workspace default", 3, "TF_WORKSPACE=default terraform -chdir=stack state rm helm_release.where")

	// A namesake in beta, which the printed commands take over.
	u.run("kubectl create configmap where")
	out := u.status("", 3, "verdict: this object has only a namesake in beta")
	_, commands, _ := strings.Cut(out, "to take the namesake over:\n")
	u.run("cp terraform.tfstate before\n" + strings.TrimSuffix(commands, "exit 3"))
	u.status("", 3, "1 present, 14 missing")

	u.run("cp before terraform.tfstate && kubectl tfctx use alpha && kubectl delete secret where")
	if out := u.status("--all-contexts", 3, "14 present, 1 missing", "verdict: this object is missing from alpha: deleted by hand") +
		u.status("-o json", 3, `"cause": "objects-missing"`); strings.Contains(out, "SECRET") {
		t.Error("a secret was printed")
	}

	// What the user may not see is neither present nor missing, and a plan fails on it.
	u.run("kubectl config set-credentials guest --token guest-token && kubectl config set-context alpha --user guest")
	u.status("", 3, "15 not checked", "not checked: objects of the kind secret in alpha: 403 Forbidden", "cannot log in to alpha: 403 Forbidden")
	u.run("kubectl tfctx use beta")
	u.status("--all-contexts", 3, "not checked: the search in alpha: 403", "may be in a cluster that could not be searched")
}

func TestStatusClaimsOnlyWhatItChecked(t *testing.T) {
	alpha, beta := servers()
	u := newUser(t).withContexts().in("stack")
	provider := func(settings string) {
		u.write("main.tf", "variable \"unset\" {}\nprovider \"kubernetes\" {\n"+settings+"\n}\n"+configMap("claimed", "kubernetes"))
	}
	u.run(`kubectl config set-credentials rejected --token x && kubectl config set-context beta-ci --cluster beta --user rejected
		kubectl config set-cluster tunnel --server https://localhost:6444 && kubectl config set clusters.tunnel.certificate-authority-data ` + fixture.Base64(beta.ca.certPEM()) + `
		kubectl config set-context tunnel --cluster tunnel --user beta`)
	const file = "config_path = \"~/.kube/config\"\nconfig_context = "
	provider(file + `"beta-ci"`)
	u.status("", 3, "verdict: beta-ci cannot be reached: 401")
	provider(file + `"absent"`)
	u.status("", 3, "verdict: the provider kubernetes cannot start")
	provider(file + `"tunnel"`)
	u.status("", 0, "verdict: Terraform and kubectl agree on beta")
	provider(fmt.Sprintf("host = %q\ncluster_ca_certificate = %q", beta.url(), alpha.ca.certPEM()))
	u.status("", 3, "has another server or CA than the context beta", "Terraform is behind")
	provider("host = var.unset")
	u.status("-o json", 0, `"verdict": "unknown"`)
}

func TestStatusPointsOutADaemonSet(t *testing.T) {
	u := newUser(t).withContexts().in("stack")
	u.write("main.tf", followingProviders+`
resource "kubernetes_daemon_set_v1" "agent" {
  wait_for_rollout = false
  metadata { name = "agent" }
  spec {
    selector { match_labels = { app = "agent" } }
    template {
      metadata { labels = { app = "agent" } }
      spec {
        node_selector = { "kubernetes.io/instance-type" = "big" }
        affinity {
          node_affinity {
            required_during_scheduling_ignored_during_execution {
              node_selector_term {
                match_expressions {
                  key      = "spot"
                  operator = "DoesNotExist"
                }
              }
            }
          }
        }
        container {
          name  = "agent"
          image = "agent"
        }
      }
    }
  }
}`)
	u.run(`terraform init && terraform apply -auto-approve
		echo '{"apiVersion": "v1", "kind": "Node", "metadata": {"name": "n", "labels": {"node.kubernetes.io/instance-type": "big"}}}' | kubectl create -f -`)
	u.status("", 3, "runs nowhere: no node has kubernetes.io/instance-type=big, spot DoesNotExist", "the label for that is node.kubernetes.io/instance-type")
	u.run("kubectl label node n kubernetes.io/instance-type=big")
	u.status("", 0, "1 present")
}

// onEKS returns a user who has synced beta as an EKS cluster of a fake cloud, and its description there.
func onEKS(t *testing.T, cloud *fixture.Cloud) (user, fixture.Cluster) {
	t.Helper()
	_, beta := servers()
	described := fixture.Cluster("eks:beta,region=eu-west-1,server=" + beta.url() + ",ca=" + fixture.Base64(beta.ca.certPEM()))
	u := newUser(t).before(cloud, described).with("AWS_SECRET_ACCESS_KEY=" + awsSecret("012345678901"))
	u.run("kubectl tfctx sync --cloud aws --aws-region eu-west-1 --use")
	return u, described
}

func TestStatusAgainstTheCloud(t *testing.T) {
	alpha, _ := servers()
	cloud := &fixture.Cloud{PageSize: 2}
	u, described := onEKS(t, cloud)
	u = u.in("apps")
	u.write("objects.tf", configMap("proven", "kubernetes"))
	u.run("kubectl tfctx hcl >providers.tf && terraform init && terraform apply -auto-approve")
	u.status("", 0, "console.aws.amazon.com/eks/home", "AWS account 012345678901", "verdict: Terraform, kubectl and the cloud agree on beta")
	u.status("--no-cloud", 0, "not checked: the cloud", "verdict: Terraform and kubectl agree on beta")
	cloud.Fail("deny", "clusters/beta")
	u.status("", 0, "not checked: the cloud: cluster beta: AccessDenied", "verdict: Terraform and kubectl agree on beta")

	// Rebuilt at the same address: the context has a CA that is no longer the server's.
	cloud.Set(described + fixture.Cluster(",ca="+fixture.Base64(alpha.ca.certPEM())))
	u.run("kubectl tfctx sync --all")
	cloud.Set(described)
	u.status("", 3, "fails at the step: tls", "verdict: the cloud gives another CA than the context beta has, so the cluster may have been rebuilt")
	u.status("--no-cloud", 3, "so the cluster may have been rebuilt", "beta cannot be reached: the context's CA does not fit", "run: kubectl tfctx sync --all --refresh")
	u.run("kubectl tfctx sync --all --refresh")
	u.status("", 0)

	cloud.Set()
	u.status("", 3, "verdict: the cloud has no cluster arn:aws:eks:eu-west-1:012345678901:cluster/beta")
}

func TestStatusOfTheConsole(t *testing.T) {
	cloud := &fixture.Cloud{PageSize: 2}
	u, described := onEKS(t, cloud)
	const as = "--console-principal arn:aws:sts::012345678901:assumed-role/"
	u.status(as+"viewer/me", 0, "role/team/viewer has access through an access entry with AmazonEKSViewPolicy")
	u.status(as+"bare/me", 3, "an access entry with no policy and no group")
	u.status(as+"dev/me", 3, "verdict: the EKS console shows arn:aws:iam::012345678901:role/dev nothing in beta: it has no access entry\n", `resource "aws_eks_access_entry"`)
	u.in("grant").run("(kubectl tfctx status " + as + "dev/me || true) | sed '1,/grant it viewing/d' >main.tf && terraform init && terraform validate && grep -c resource main.tf")

	// A row counts only in a mode that consults aws-auth.
	u.run(`kubectl -n kube-system create configmap aws-auth --from-literal 'mapRoles=[{rolearn: "arn:aws:iam::012345678901:role/dev", groups: [viewers]}]'`)
	u.status(as+"dev/me", 3)
	cloud.Set(described + ",mode=CONFIG_MAP")
	u.status(as+"dev/me", 0, "through aws-auth with viewers")
	u.status(as+"viewer/me", 3, "it has no row in aws-auth", "API_AND_CONFIG_MAP")
}

func TestStatusNamesTheStep(t *testing.T) {
	_, beta := servers()
	silent := got(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { must(silent.Close()) }()
	u := newUser(t)
	u.write("ca.pem", beta.ca.certPEM())
	u.write("bin/expired", "#!/bin/sh\necho SECRET >&2; exit 1\n")
	u.write("bin/oidc-login", "#!/bin/sh\ntouch ~/prompted\n")
	const program = "--exec-api-version client.authentication.k8s.io/v1beta1 --exec-command "
	for _, c := range []struct{ name, server, login, want string }{
		{"login-program", beta.url(), program + "absent", "its login program, absent, is not on PATH"},
		{"login", beta.url(), program + "expired", "its login fails, and may have expired"},
		{"dns", "https://gone.invalid", "--token x", "gone.invalid cannot be resolved"},
		{"tcp", "https://127.0.0.1:1", "--token x", "takes no connection: connection refused"},
		{"tcp-private", "https://10.0.0.2", "--token x", "its endpoint is private: it takes a VPN, a bastion or a proxy"},
		{"proxy", beta.url() + " --proxy-url http://me:SECRET@127.0.0.1:1", "--token x", "the proxy 127.0.0.1:1 does not lead to"},
		{"tls", "https://" + silent.Addr().String(), "--token x", "no answer in time"},
		{"401", beta.url(), "--token rejected", "401 Unauthorized"},
		{"403", beta.url(), "--exec-env A=b " + program + "expired --token google-token", ""},
	} {
		u.run(fmt.Sprintf(`kubectl config set-cluster %[1]s --certificate-authority ca.pem --server %[2]s && kubectl config set-credentials %[1]s %[3]s
			kubectl config set-context %[1]s --cluster %[1]s --user %[1]s && kubectl tfctx use %[1]s`, c.name, c.server, c.login))
		if c.name == "403" { // a user who is known, and acts as one who may do nothing
			u.run("kubectl config set users.403.act-as system:anonymous")
		}
		if out := u.status("--timeout 1s", 3, "fails at the step: "+strings.TrimSuffix(c.name, "-private")+"\n", c.want); strings.Contains(out, "SECRET") {
			t.Error("a secret was printed")
		}
	}

	u.run("kubectl config set-credentials asks " + program + "oidc-login && kubectl config set-context asks --cluster 401 --user asks")
	u.run("kubectl config set-credentials good --token google-token && kubectl config set-context good --cluster 401 --user good")
	out := strings.Join(strings.Fields(u.status("--all --timeout 1s", 3)), " ")
	for _, line := range []string{"good yes v1.34.3 google-user", "asks not checked", "401 no: 401", "dns no: dns", "login no: login", "tls no: tls"} {
		if !strings.Contains(out, line) {
			t.Errorf("want %q in: %s", line, out)
		}
	}
	u.run("test ! -e prompted")
}
