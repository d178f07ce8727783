package platform_test

import (
	"encoding/json"
	"testing"
)

// asOutputs turns an object's members into what "terraform output -json" prints.
func asOutputs(t *testing.T, members string) string {
	t.Helper()
	var values map[string]json.RawMessage
	if err := json.Unmarshal([]byte(expand("{"+members+"}")), &values); err != nil {
		t.Fatal(err)
	}
	outputs := map[string]map[string]json.RawMessage{}
	for name, value := range values {
		outputs[name] = map[string]json.RawMessage{"value": value}
	}
	data, err := json.Marshal(outputs)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestOutputs(t *testing.T) {
	const (
		e   = "eks e " + eksHost + " " + eksExec + "e"
		two = e + "\neks f https://def.gr7.eu-west-1.eks.amazonaws.com " + eksExec + "f"
		g   = "gke g https://203.0.113.1 " + gkeExec
	)
	for name, c := range map[string]struct{ outputs, want string }{
		"eks module 17": {`"cluster_id": "old", "cluster_endpoint": $EKS, "cluster_certificate_authority_data": $CA, "kubeconfig": $IAM,
			"kubeconfig_filename": "./kubeconfig", "cluster_security_group_id": "sg-1"`, "eks old " + eksHost + " " + eksExec + "old"},
		"eks module 18, not created": {`"cluster_id": "", "cluster_endpoint": "", "cluster_certificate_authority_data": ""`, ""},
		"eks module 20": {`"cluster_name": "e", "cluster_id": "", "cluster_endpoint": $EKS, "cluster_certificate_authority_data": $CA,
			"cluster_iam_role_name": "role", "cluster_iam_role_arn": "arn:aws:iam::012345678901:role/r", "cluster_oidc_issuer_url": "https://oidc.eks.eu-west-1.amazonaws.com/id/A"`, e},
		"cloudposse":      {`"eks_cluster_id": "e", "eks_cluster_endpoint": $EKS, "eks_cluster_certificate_authority_data": $CA`, e},
		"aws's own guide": {`"endpoint": $EKS, "kubeconfig-certificate-authority-data": $CA, "cluster_name": "e"`, e},
		"PEM, no scheme":  {`"host": "abc.gr7.eu-west-1.eks.amazonaws.com", "ca_cert": $PEM, "cluster_arn": "arn:aws:eks:eu-west-1:012345678901:cluster/e"`, e},
		"prefixes": {`"dev_cluster_name": "e", "dev_cluster_endpoint": $EKS, "dev_cluster_ca": $CA,
			"prod_cluster_name": "f", "prod_cluster_endpoint": $EKS2, "prod_cluster_ca": $CA2`, two},
		"list of objects": {`"clusters": [{"name": "e", "endpoint": $EKS, "ca": $CA}, {"name": "f", "endpoint": $EKS2, "ca": $CA2}]`, two},
		"parallel maps":   {`"cluster_names": {"a": "e", "b": "f"}, "cluster_endpoints": {"a": $EKS, "b": $EKS2}, "cluster_cas": {"a": $CA, "b": $CA2}`, two},
		"whole resource": {`"cluster": {"arn": "arn:aws:eks:eu-west-1:012345678901:cluster/e", "endpoint": $EKS, "vpc_config": [{}],
			"certificate_authority": [{"data": $CA}]}`, e},
		"gke module":      {`"name": "g", "location": "us-central1", "endpoint": "203.0.113.1", "ca_certificate": $CA`, g},
		"gke by its ID":   {`"cluster_id": "projects/p/locations/us-central1/clusters/g", "endpoint": "203.0.113.1", "ca_certificate": $CA`, g},
		"gke auth module": {`"host": "https://203.0.113.1", "cluster_ca_certificate": $PEM, "token": "ya29.x", "kubeconfig_raw": $YA29`, "gke inner https://203.0.113.1 " + gkeExec},
		"aks module": {`"aks_id": $AKSID, "aks_name": "a", "host": $AKS, "cluster_ca_certificate": $CA, "client_key": "a2V5", "client_certificate": "Y2VydA==", "password": "t",
			"kube_config_raw": $AZURE, "admin_host": "", "admin_client_key": "", "cluster_fqdn": "a-1.hcp.westeurope.azmk8s.io"`, "aks a " + aksHost + " token=t"},
		"aks with Entra":    {`"aks_id": $AKSID, "host": $AKS, "cluster_ca_certificate": $CA, "client_key": "", "client_certificate": ""`, "aks a " + aksHost + " " + entra},
		"aks verified 0.4":  {`"name": "a", "resource_id": $AKSID, "fqdn": "a-1.hcp.westeurope.azmk8s.io", "cluster_ca_certificate": $CA, "kube_config": $AZURE`, "aks a https://a-1.hcp.westeurope.azmk8s.io token=t"},
		"kubeconfig":        {`"anything": $STATIC`, "other inner https://k.example token=t"},
		"kubeconfig base64": {`"lke": {"kube_config": $STATIC64}`, "other inner https://k.example token=t"},
		"parts":             {`"edge_k8s_host": "k.example", "edge_k8s_ca_certificate": $CA, "edge_k8s_token": "t"`, "other edge https://k.example token=t"},

		"database":             {`"endpoint": "db.abc.eu-west-1.rds.amazonaws.com:5432", "name": "db", "password": "p"`, ""},
		"aurora":               {`"cluster_endpoint": "c.cluster-abc.eu-west-1.rds.amazonaws.com", "cluster_id": "c", "cluster_ca_certificate": "rds-ca-2019"`, ""},
		"database with CA":     {`"db_host": "203.0.113.9", "db_ca_certificate": $PEM, "db_password": "p", "region": "us-central1"`, ""},
		"managed database":     {`"cluster_name": "pg", "cluster_host": "pg-1.b.db.ondigitalocean.com", "cluster_password": "p", "cluster_ca_certificate": $PEM`, ""},
		"k3s is not GKE":       {`"k3s_cluster_endpoint": "203.0.113.1", "k3s_cluster_ca_certificate": $CA`, "skip output.k3s_cluster_endpoint: it has no kubeconfig or credentials..."},
		"project's name":       {`"name": "shop", "eks_cluster_id": "e", "eks_cluster_endpoint": $EKS, "eks_cluster_ca": $CA`, e},
		"project's name alone": {`"name": "shop", "cluster_endpoint": $EKS, "cluster_ca": $CA`, "skip output.cluster_endpoint: it has no cluster name..."},
		"ECS beside EKS": {
			`"cluster_name": "ecs", "cluster_arn": "arn:aws:ecs:eu-west-1:012345678901:cluster/ecs", "eks_cluster_endpoint": $EKS, "eks_cluster_ca": $CA`,
			"skip output.eks_cluster_endpoint: it has no cluster name...",
		},
		"web site":   {`"url": "https://shop.example", "certificate": $PEM, "k8s_dashboard_url": "https://d.example"`, ""},
		"name alone": {`"cluster_name": "e", "region": "eu-west-1"`, ""},

		"no CA": {
			`"dev_cluster_name": "e", "dev_cluster_endpoint": $EKS`,
			`skip output.dev_cluster_endpoint: it has no CA / add this output, then apply: output "dev_cluster_certificate_authority_data" { value = aws_eks_cluster.NAME.certificate_authority[0].data sensitive = true }`,
		},
		"no name":           {`"cluster_endpoint": $EKS, "cluster_ca": $CA`, `skip output.cluster_endpoint: it has no cluster name / add this output, then apply: output "cluster_name"...`},
		"said before":       {`"api": {"endpoint": $EKS}, "cluster_name": "e", "cluster_endpoint": $EKS, "cluster_ca": $CA`, e},
		"option for a name": {`"kubeconfig": $OPTION`, `skip output.kubeconfig: "--debug" is not an EKS cluster name...`},
	} {
		t.Run(name, func(t *testing.T) { check(t, asOutputs(t, c.outputs), c.want) })
	}
}
