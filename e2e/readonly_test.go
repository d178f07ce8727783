//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

const (
	readOnly     = "kubectl-tfctx exec alpha --read-only -- "
	refusedWrite = `is read-only here, so `
)

// guardedObjects are what the commands below try to change.
const guardedObjects = `{apiVersion: v1, kind: List, items: [
  {apiVersion: v1, kind: Namespace, metadata: {name: guarded}},
  {apiVersion: v1, kind: Node, metadata: {name: guarded}},
  {apiVersion: v1, kind: ServiceAccount, metadata: {name: default}},
  {apiVersion: v1, kind: ConfigMap, metadata: {name: kept}},
  {apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {nodeName: guarded, containers: [{name: web, image: web}]}},
  {apiVersion: v1, kind: Pod, metadata: {name: waiting}, spec: {containers: [{name: web, image: web}]}},
  {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: {a: b}},
    template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: web}]}}}}]}`

func userOfGuardedObjects(t *testing.T) user {
	t.Helper()
	u := newUser(t).withContexts()
	must(os.Symlink(tool("helm", "helm"), filepath.Join(u.home, "bin", "helm")))
	u.write("objects.yaml", "---\n"+guardedObjects)
	u.write("new.yaml", "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: new}}")
	u.write("options.json", `{"kind": "DeleteOptions", "apiVersion": "v1"}`)
	u.write("chart/Chart.yaml", "{apiVersion: v2, name: chart, version: 1.0.0}")
	u.write("chart/templates/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n")
	u.run(`kubectl config use-context alpha && kubectl config set-context alpha --namespace guarded
kubectl create -f objects.yaml
kubectl patch pod web --subresource status -p '{"status": {"phase": "Running"}}'
helm install old ./chart`)
	return u
}

func TestReadOnlyLetsNoWriteReachTheServer(t *testing.T) {
	alpha, _ := servers()
	u := userOfGuardedObjects(t)
	const everything = "kubectl get node/guarded -o yaml && kubectl get configmaps,secrets,pods,deployments -o yaml"
	before := u.run(everything)

	requests := alpha.audit()
	for _, command := range []string{
		"kubectl create configmap new",
		"kubectl apply -f new.yaml",
		"kubectl apply --server-side -f new.yaml",
		"kubectl label configmap kept a=b",
		"kubectl delete configmap kept",
		"kubectl delete --raw '/api/v1/namespaces/guarded/configmaps/kept?dryRun=All' -f options.json",
		"kubectl scale deployment web --replicas 3",
		"kubectl rollout restart deployment web",
		"kubectl drain guarded --force",
		"kubectl create token default",
		"kubectl exec web -- true",
		"kubectl attach web",
		"kubectl port-forward web :80",
		"kubectl get --raw /api/v1/namespaces/guarded/pods/web/proxy/",
		"helm install new ./chart",
		"helm upgrade old ./chart",
		"helm rollback old 1",
		"helm uninstall old --debug",
		"kubectl-tfctx exec alpha --read-only=false -- kubectl delete configmap kept",
	} {
		u.fails(readOnly+command, refusedWrite)
	}
	for _, e := range requests() {
		isRead := slices.Contains([]string{"get", "list", "watch"}, e.Verb)
		if !isRead || strings.Contains(e.RequestURI, "/pods/web/") {
			t.Errorf("the server got %s %s", e.Verb, e.RequestURI)
		}
	}

	for command, want := range map[string]string{
		"kubectl get configmaps":                         "kept",
		"kubectl logs waiting":                           "",
		"kubectl auth can-i delete pods":                 "yes",
		"kubectl auth whoami --as viewer":                "viewer",
		"kubectl apply --dry-run=server -f new.yaml":     "created (server dry run)",
		"kubectl delete --dry-run=server configmap kept": "(server dry run)",
		"kubectl drain guarded --force --dry-run=server": "drained (server dry run)",
		"helm list": "old",
		"helm upgrade old ./chart --dry-run=server":      "kind: ConfigMap",
		"kubectl get configmaps -w --request-timeout 1s": "kept",
	} {
		u.want(readOnly+command, want)
	}
	if u.run(everything) != before {
		t.Error("an object has changed")
	}
	u.want("kubectl-tfctx exec '*a' --read-only -- kubectl get -n default configmap server-name -o jsonpath={.data.name}", "alpha | alpha", "beta  | beta")
}

func TestAReadOnlyShellLogsInAtTheTerminal(t *testing.T) {
	// The login asks once, keeps the answer, and gives tokens that have expired already.
	const login = `#!/bin/sh
test -f "$HOME/answer" || { printf 'code? ' >&2; read -r answer || exit; echo "$answer" >"$HOME/answer"; }
echo '{"status": {"token": "'"$(cat "$HOME/answer")"'-token", "expirationTimestamp": "2001-01-01T00:00:00Z"}}'
`
	u := newUser(t).withContexts().with("SHELL=/bin/bash")
	u.write(".bashrc", "PS1='inside> '\n")
	u.run("kubectl config set-context alpha --user asks && kubectl config set-credentials asks --exec-interactive-mode Always " +
		"--exec-api-version client.authentication.k8s.io/v1 --exec-command " + plain.Shell(writeFile(filepath.Join(u.home, "login"), login)))

	term := u.open("bash --norc", "PS1='"+prompt+" '")
	term.enter("kubectl-tfctx shell alpha --read-only")
	term.await(`code\?`)
	term.enter("google")
	term.await("inside>")
	term.press("C-c")
	term.enter("kubectl auth whoami; kubectl create configmap new")
	term.await(`(?s)google-user.*` + refusedWrite)
	term.enter("rm answer; clear; kubectl get pods")
	term.await("tfctx: context alpha")
}

// BenchmarkReadOnly lists 1,000 ConfigMaps. In a shell, the proxy may add a tenth to that.
func BenchmarkReadOnly(b *testing.B) {
	alpha, _ := servers()
	u := newUser(b).withContexts()
	u.run("kubectl config use-context alpha && kubectl create namespace listed")
	for i := range 1000 {
		body := fmt.Sprintf(`{"metadata": {"name": "listed-%d"}, "data": {"text": %q}}`, i, strings.Repeat("x", 1000))
		code := status(alpha.client.Post(alpha.url()+"/api/v1/namespaces/listed/configmaps", "application/json", strings.NewReader(body)))
		if code != http.StatusCreated {
			b.Fatalf("the server answered %d", code)
		}
	}
	// This run stands for an open shell. It names its kubeconfig, and lasts until its input ends.
	shell := u.command(readOnly + `sh -c 'echo "$KUBECONFIG"; cat'`)
	input := got(shell.StdinPipe())
	output := got(shell.StdoutPipe())
	must(shell.Start())
	var path string
	got(fmt.Fscanln(output, &path))
	inShell := u.with("KUBECONFIG=" + path)

	get := []string{"kubectl", "get", "configmaps", "-n", "listed"}
	r := newRace(b)
	for range 21 {
		r.run("direct", u, "listed-999", get...)
		r.run("shell", inShell, "listed-999", get...)
		r.run("exec", u, "listed-999", slices.Concat([]string{ours, "exec", "alpha", "--"}, get)...)
		r.run("exec-read-only", u, "listed-999", slices.Concat(strings.Fields(readOnly), get)...)
	}
	r.report("shell/direct", "exec-read-only/exec")
	must(input.Close())
	must(shell.Wait())
}
