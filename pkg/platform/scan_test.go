package platform_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

const (
	eksHost = "https://abc.gr7.eu-west-1.eks.amazonaws.com"
	aksHost = "https://a-1.hcp.westeurope.azmk8s.io:443"
	aksID   = "/subscriptions/s/resourceGroups/g/providers/Microsoft.ContainerService/managedClusters/a"
	eksExec = "aws --region eu-west-1 eks get-token --cluster-name "
	entra   = "kubelogin get-token --login azurecli --server-id 6dae42f8-4368-4678-94ff-3960e28e3630"
	gkeExec = "gke-gcloud-auth-plugin"
)

// expand fills in the parts of a test's JSON that are too long to read.
func expand(text string) string {
	ca := fixture.Base64(fixture.CA("ca"))
	config := func(server, user string) string { return fixture.Kubeconfig("inner", server, ca, user) }
	exec := func(command, args string) string {
		return "{exec: {apiVersion: client.authentication.k8s.io/v1alpha1, command: " + command + ", args: [" + args + "]}}"
	}
	static := config("https://k.example", "{token: t}")
	pairs := []string{
		"$CA2", fixture.Base64(fixture.CA("second")), "$CA", ca, "$PEM", string(fixture.CA("ca")),
		"$EKS2", "https://def.gr7.eu-west-1.eks.amazonaws.com", "$EKS", eksHost, "$AKSID", aksID, "$AKS", aksHost,
		"$STATIC64", fixture.Base64(static), "$STATIC", static,
		"$ENTRA64", fixture.Base64(config(aksHost, exec("kubelogin", "get-token, --server-id, other-app"))),
		"$AZURE", config(aksHost, "{token: t}"),
		"$IAM", config(eksHost, exec("/opt/aws-iam-authenticator", "token, -i, old")),
		"$OPTION", config(eksHost, exec("aws", "eks, get-token, --cluster-name, --debug")),
		"$YA29", config("https://203.0.113.1", "{token: ya29.short-lived}"),
		"$OCI", config("https://k.example", exec("oci", "ce")),
	}
	for i := 0; i < len(pairs); i += 2 {
		text = strings.ReplaceAll(text, pairs[i], fixture.Quote(pairs[i+1]))
	}
	return text
}

// describe scans a state, and gives a line for each cluster and each skip.
func describe(t *testing.T, state string) string {
	t.Helper()
	parsed, err := tfstate.Read(strings.NewReader(expand(state)), platform.Wants)
	if err != nil {
		t.Fatal(err)
	}
	scan := platform.Scan(parsed, "source")
	var lines []string
	for _, c := range cluster.Merge(scan.Sightings) {
		s := c[0]
		user, err := platform.Login(s, platform.Options{})
		if err != nil {
			t.Fatal(err)
		}
		login := "token=" + user.Token
		if user.Exec != nil {
			login = strings.TrimSuffix(strings.Join(append([]string{user.Exec.Command}, user.Exec.Args...), " "), " --output json")
		}
		lines = append(lines, fmt.Sprint(s.Platform, " ", cmp.Or(s.Name, s.Label), " ", s.Endpoints.Default, " ", login))
	}
	for _, s := range scan.Skipped {
		lines = append(lines, fmt.Sprint("skip ", s.Address, ": ", s.Err, " / ", strings.Join(strings.Fields(strings.Join(problem.Remedy(s.Err), " ")), " ")))
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}

func check(t *testing.T, state, want string) {
	t.Helper()
	got := describe(t, state)
	// A want that ends in "..." gives only the start.
	if start, open := strings.CutSuffix(want, "..."); got != want && (!open || !strings.HasPrefix(got, start) || strings.Contains(got[len(start):], "\n")) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestResources(t *testing.T) {
	const arn = `"arn": "arn:aws:eks:eu-west-1:012345678901:cluster/e"`
	const static = " https://k.example token=t"
	for _, c := range []struct {
		// resources alternates types and attributes.
		resources []string
		want      string
	}{
		{[]string{"awscc_eks_cluster", arn + `, "endpoint": $EKS, "certificate_authority_data": $CA`}, "eks e " + eksHost + " " + eksExec + "e"},
		{
			[]string{"aws_eks_cluster", arn + `, "endpoint": $EKS, "certificate_authority": [{"data": $CA}], "cluster_id": "id-1", "outpost_config": [{}]`},
			"eks e " + eksHost + " aws --region eu-west-1 eks get-token --cluster-id id-1",
		},
		{
			[]string{"aws_eks_cluster", `"arn": "arn:aws-us-gov:eks:us-gov-west-1:012345678901:cluster/e", "endpoint": "x.example", "certificate_authority": [{"data": $CA}]`},
			"eks e https://x.example aws --region us-gov-west-1 eks get-token --cluster-name e",
		},
		{[]string{"aws_eks_cluster", arn + `, "status": "CREATING"`}, "skip aws_eks_cluster.r0: it has no endpoint / apply again..."},
		{[]string{"aws_eks_cluster", `"name": "--debug", "endpoint": $EKS, "certificate_authority": [{"data": $CA}]`}, `skip aws_eks_cluster.r0: "--debug" is not an EKS cluster name...`},
		{[]string{"aws_eks_cluster", arn + `, "endpoint": "https://u:p@h", "certificate_authority": [{"data": $CA}]`}, "skip aws_eks_cluster.r0: its endpoint is not a host name..."},
		{
			[]string{"azurerm_kubernetes_cluster", `"id": $AKSID, "kube_config": [{"host": $AKS, "cluster_ca_certificate": $CA, "password": "p"}]`},
			"aks a " + aksHost + " token=p",
		},
		{
			[]string{
				"azapi_resource", `"type": "Microsoft.ContainerService/managedClusters@2025-02-01", "id": $AKSID,
					"output": {"value": {"properties": {"fqdn": "a-1.hcp.westeurope.azmk8s.io"}}, "type": ["object"]}`,
				"azapi_resource", `"type": "Microsoft.ContainerService/managedClusters/agentPools@2025-02-01"`,
				"azapi_resource_action", `"action": "listClusterUserCredential", "resource_id": $AKSID, "sensitive_output": {"kubeconfigs": [{"value": $ENTRA64}]}`,
			},
			"aks a " + aksHost + " " + entra,
		},
		{
			[]string{"azapi_resource", `"type": "Microsoft.ContainerService/managedClusters@1", "id": $AKSID, "output": "{\"properties\": {\"fqdn\": \"a.example\"}}"`},
			"skip azapi_resource.r0: it has no CA / add an azapi_resource_action...",
		},
		{
			[]string{"google_container_cluster", `"id": "g", "name": "g", "project": "p", "zone": "us-east1-b", "endpoint": "2001:db8::1", "master_auth": [{"cluster_ca_certificate": $CA}]`},
			"gke g https://[2001:db8::1] " + gkeExec,
		},
		{[]string{"google_container_cluster", `"name": "g", "endpoint": "203.0.113.1"`}, "skip google_container_cluster.r0: it has no CA..."},

		{[]string{"alicloud_cs_cluster_credential", `"cluster_name": "n", "kube_config": $STATIC`}, "alicloud n" + static},
		{[]string{"civo_kubernetes_cluster", `"name": "n", "kubeconfig": $STATIC`}, "civo n" + static},
		{[]string{"civo_kubernetes_cluster", `"name": "n"`}, "skip civo_kubernetes_cluster.r0: it has no kubeconfig or credentials / set write_kubeconfig..."},
		{[]string{"digitalocean_kubernetes_cluster", `"name": "n", "kube_config": [{"raw_config": $STATIC}]`}, "digitalocean n" + static},
		{[]string{"exoscale_sks_cluster", `"id": "1", "name": "n"`, "exoscale_sks_kubeconfig", `"cluster_id": "1", "kubeconfig": $STATIC`}, "exoscale n" + static},
		{[]string{"exoscale_sks_cluster", `"id": "1", "name": "n"`}, "skip exoscale_sks_cluster.r0: it has no kubeconfig or credentials / add an exoscale_sks_kubeconfig..."},
		{[]string{"k3d_cluster", `"name": "n", "kubeconfig": [{}], "credentials": [{"raw": $STATIC}]`}, "k3d n" + static},
		{[]string{"kind_cluster", `"name": "n", "kubeconfig": $STATIC`}, "kind n" + static},
		{[]string{"kind_cluster", `"name": "n", "kubeconfig": "token: [SECRET"`}, "skip kind_cluster.r0: its kubeconfig cannot be read..."},
		{[]string{"linode_lke_cluster", `"label": "n", "kubeconfig": $STATIC64`}, "linode n" + static},
		{[]string{"oci_containerengine_cluster_kube_config", `"content": $OCI`}, `skip oci_containerengine_cluster_kube_config.r0: its kubeconfig logs in by running "oci"...`},
		{[]string{"ovh_cloud_project_kube", `"name": "n", "kubeconfig": $STATIC`}, "ovh n" + static},
		{[]string{"rancher2_cluster", `"name": "n", "kube_config": $STATIC`, "rancher2_cluster_sync", `"kube_config": $STATIC`}, "rancher n" + static},
		{[]string{"rancher2_cluster_v2", `"name": "n", "kube_config": $STATIC`}, "rancher n" + static},
		{[]string{"rke_cluster", `"cluster_name": "n", "kube_config_yaml": $STATIC`}, "rke n" + static},
		{[]string{"scaleway_k8s_cluster", `"name": "n", "kubeconfig": [{"config_file": $STATIC}]`}, "scaleway n" + static},
		{[]string{"talos_cluster_kubeconfig", `"kubeconfig_raw": $STATIC`}, "talos inner" + static},
		{[]string{"vultr_kubernetes", `"label": "n", "kube_config": $STATIC64`}, "vultr n" + static},
	} {
		t.Run(c.resources[0], func(t *testing.T) {
			var resources []string
			for i := 0; i < len(c.resources); i += 2 {
				resources = append(resources, fixture.Resource("managed", c.resources[i], fmt.Sprint("r", i), "{"+c.resources[i+1]+"}"))
			}
			check(t, `{"version": 4, "resources": [`+strings.Join(resources, ",")+`]}`, c.want)
		})
	}
}

func TestTrusts(t *testing.T) {
	for p, servers := range map[cluster.Platform]map[string]bool{
		cluster.EKS: {
			eksHost: true, "https://a.yl4.cn-north-1.eks.amazonaws.com.cn": true, "https://127.0.0.1:6443": true, "https://[::1]": true,
			"https://0123456789abcdef0123456789abcdef.gr7.us-east-1.api.aws": true, "https://f.lambda-url.us-east-1.api.aws": false,
			eksHost + ".evil.example": false, "https://eks.s3.amazonaws.com": false, "https://203.0.113.1": false, "http://127.0.0.1": false, aksHost: false,
		},
		cluster.AKS: {aksHost: true, "https://a.b.privatelink.chinaeast2.cx.prod.service.azk8s.cn": true, "https://notazmk8s.io": false},
		cluster.GKE: {"https://203.0.113.1": true, "https://gke-1.us-central1.gke.goog": true, "https://gke.goog.example": false},
	} {
		for server, want := range servers {
			if platform.Trusts(p, server) != want {
				t.Errorf("Trusts(%s, %s) is not %t", p, server, want)
			}
		}
	}
}

func ExampleScan() {
	state, _ := tfstate.Read(strings.NewReader(string(fixture.State("lineage", 1, "eks:shop"))), platform.Wants)
	for _, s := range platform.Scan(state, "example").Sightings {
		user, _ := platform.Login(s, platform.Options{AWSProfile: "prod"})
		fmt.Println(s.ID())
		fmt.Println(user.Exec.Command, user.Exec.Args)
	}
	// Output:
	// arn:aws:eks:us-east-1:012345678901:cluster/shop
	// aws [--region us-east-1 eks get-token --cluster-name shop --output json --profile prod]
}
