package provisioner_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/provisioner"
)

func TestUnpinnedCalls(t *testing.T) {
	const apply = "kubectl apply"
	for command, want := range map[string]string{
		"kubectl apply -f a":                                     apply,
		"/usr/local/bin/kubectl -n app apply -f a":               apply,
		"kubectl.exe apply -f a":                                 apply,
		"helm template a ./a | kubectl apply -f -":               apply,
		"kubectl create ns a --dry-run=client | kubectl apply":   apply,
		"sudo -E timeout 60s kubectl apply -f a":                 apply,
		"aws-vault exec prod -- kubectl apply -f a":              apply,
		"bash -ec 'kubectl apply -f a'":                          apply,
		"set -e\r\nkubectl apply \\\r\n -f a\r\n":                apply,
		"kubectl apply -f $CONFIG":                               apply,
		"kubectl apply -f a; kubectl config use-context b":       apply,
		"kubectl config current-context; kubectl apply -f a":     apply,
		"az aks get-credentials -f other; kubectl apply -f a":    apply,
		"kubectl exec a -- tool --context b":                     "kubectl exec",
		"echo $(kubectl get ns); helm upgrade a ./a":             "kubectl get, helm upgrade",
		"kubectl --context=a apply -f a":                         "",
		"kubectl apply \\\r\n --context a\r\n":                   "",
		"helm upgrade a ./a --kube-context a":                    "",
		"KUBECONFIG=a kubectl apply -f a":                        "",
		"env KUBECONFIG=a bash -c 'kubectl apply -f a'":          "",
		"export KUBECONFIG=a\nkubectl apply -f a":                "",
		"set KUBECONFIG=a && kubectl apply -f a":                 "",
		"kubectl apply -f a --wait $EXTRA_ARGS":                  "",
		"TO=--context=a; kubectl apply -f a $TO":                 "",
		"TO=(--context a); kubectl apply -f a ${TO[@]}":          "",
		"kubectl() { /bin/kubectl --context a $@; }; kubectl cp": "",
		"kubectl config use-context a && kubectl apply -f a":     "",
		"aws eks update-kubeconfig --name a; kubectl apply -f a": "",
		"ibmcloud ks cluster config -c a; kubectl apply -f a":    "",
		"echo a > $HOME/.kube/config; kubectl apply -f a":        "",
		"./login.sh && kubectl apply -f a":                       "",
		"sudo k3s kubectl apply -f a":                            "",
		"timeout 9 ssh node kubectl apply -f a":                  "",
		"command -v kubectl":                                     "",
		"echo kubectl apply # helm install":                      "",
		"kubectl kustomize a; helm repo update":                  "",
		"kubectl apply -f 'a":                                    "",
	} {
		var calls []string
		for _, call := range provisioner.Read(command, nil).Unpinned {
			calls = append(calls, call.Program+" "+call.Subcommand)
		}
		if got := strings.Join(calls, ", "); got != want {
			t.Errorf("%q: got %q, want %q", command, got, want)
		}
	}
}

func TestWrittenKubeconfigs(t *testing.T) {
	tests := []struct {
		command, variable string
		written           []string
		writesDefault     bool
	}{
		{command: "aws eks update-kubeconfig --name a", writesDefault: true},
		{command: "aws eks update-kubeconfig --name a --dry-run"},
		{command: "aws eks update-kubeconfig --kubeconfig=a.yaml", written: []string{"a.yaml"}},
		{command: "az aks get-credentials -f ~/.kube/config", written: []string{"~/.kube/config"}, writesDefault: true},
		{command: "gcloud container clusters get-credentials a", variable: "a.yaml", written: []string{"a.yaml"}},
		{command: "echo text > a.yaml", written: []string{"a.yaml"}},
		{command: "kubectl apply --kubeconfig a.yaml"},
	}
	for _, test := range tests {
		variables := map[string]string{}
		if test.variable != "" {
			variables["KUBECONFIG"] = test.variable
		}
		got := provisioner.Read(test.command, variables)
		if !slices.Equal(got.Written, test.written) || got.WritesDefault != test.writesDefault {
			t.Errorf("%q: got %+v", test.command, got)
		}
	}
}
