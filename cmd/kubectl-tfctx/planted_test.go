package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// everyCommand has each command in each output format, and ways for them to fail. token is left
// out, since printing one is its job.
func everyCommand(contexts []string) (lines [][]string) {
	add := func(formats []string, args ...string) {
		for _, format := range append(formats, "") {
			lines = append(lines, slices.Concat(args, strings.Fields(format)))
		}
	}
	json := []string{"-o json"}
	for _, path := range []string{".", "remote", "broken", "broken/terraform.tfstate", "remote/.terraform/terraform.tfstate", "terraform.tfvars"} {
		add(json, "sync", "--dry-run", path)
		add([]string{"-o json", "-o sarif --notes", "--notes"}, "doctor", "--remote-state", path)
		add(json, "status", "--all-contexts", path)
	}
	add(json, "sync", "--recursive", "--refresh", "--admin")
	add(json, "sync", "--all")
	add(json, "status", "--all")
	add([]string{"-o json", "-o wide", "-o name"}, "list")
	add([]string{"--kubeconfig terraform.tfvars", "--kubeconfig broken/config"}, "list")
	add([]string{"--token", "--tfvars", "--outputs", "--style static", "--style data", "--style resource", "--style variables", "--style context"},
		"hcl", "--all", "--provider", "kubernetes,helm,kubectl")
	add(nil, "__complete", "use", "")
	for _, name := range contexts {
		add(nil, "use", "--", name)
		add(json, "current")
		add(json, "ns")
		add(json, "console", "--print")
		add(nil, "shell", name+"-typo")
	}
	add(nil, "exec", "*", "--", "true")
	add(json, "forget", "--dry-run", ".")
	add(nil, "forget", ".")
	add(json, "undo")
	return lines
}

// runEverywhere plants files, syncs them, and gives check all that each command prints, with --verbose and without.
func runEverywhere(t *testing.T, files map[string]string, clusters []fixture.Cluster, check func(args []string, stdout, stderr string)) (dir string) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(content), 0o600) != nil {
			t.Fatalf("%s cannot be written", name)
		}
	}
	cloud := &fixture.Cloud{PageSize: 10}
	cloud.Set(clusters...)
	env, stop := cloud.Start(t.TempDir())
	t.Cleanup(stop)
	program, _ := exec.LookPath("kubectl-tfctx")
	run := func(args ...string) string {
		var stdout, stderr strings.Builder
		cmd := exec.Command(program, args...)
		// No vendor's program is on this PATH, and the fake is the proxy for every server.
		cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = dir, &stdout, &stderr, slices.Concat(raceOptions(), []string{"HOME=" + dir, "PATH=" + filepath.Dir(program)}, env)
		if code := exitCode(cmd.Run()); code > 3 || strings.Contains(stderr.String(), "goroutine ") {
			t.Errorf("%q: exit code %d: %s", args, code, &stderr)
		}
		check(args, stdout.String(), stderr.String())
		return stdout.String()
	}
	run("sync", "--verbose")
	contexts := strings.Split(strings.TrimSpace(run("list", "-o", "name")), "\n")
	if len(contexts) < 3 {
		t.Fatalf("too little was planted: %q", contexts)
	}
	for _, args := range everyCommand(contexts) {
		run(slices.Insert(slices.Clone(args), 1, "--verbose")...)
		// A second undo would take the planted contexts away.
		if args[0] != "undo" {
			run(args...)
		}
	}
	return dir
}

const plantedKubeconfig = `clusters:
- {name: c, cluster: {server: "https://me:SECRET@c.example"}}
users:
- {name: a, user: {token: SECRET}}
- {name: b, user: {exec: {apiVersion: client.authentication.k8s.io/v1beta1, command: vault, args: [--password, SECRET], env: [{name: A, value: SECRET}]}}}
- {name: c, user: {auth-provider: {name: oidc, config: {client-secret: SECRET, id-token: SECRET}}}}
contexts:
- {name: token, context: {cluster: c, user: a}}
- {name: exec, context: {cluster: c, user: b}}
- {name: oidc, context: {cluster: c, user: c}}
`

func TestNoSecretIsPrinted(t *testing.T) {
	t.Parallel()
	clusters := []fixture.Cluster{"eks:e", "aks:local", "aks:entra,entra", "gke:g", "digitalocean:d"}
	state := string(fixture.State("a", 1, clusters...))
	encoded := regexp.MustCompile(`SECRET|U0VDUkVU|NFQ1JFV|TRUNSRV`) // and its base64, at each offset
	dir := runEverywhere(t, map[string]string{
		"terraform.tfstate": state, "terraform.tfvars": "token = \"SECRET\"\nurl = \"https://me:SECRET@a.example?SECRET\"\n",
		"main.tf": `variable "token" {}
variable "url" {}
resource "azurerm_kubernetes_cluster" "local" {}
provider "kubernetes" {
  host        = var.url
  token       = var.token
  password    = "SECRET"
  config_path = azurerm_kubernetes_cluster.local.kube_config_raw
}
resource "kubernetes_secret_v1" "s" { data = { a = "SECRET" } }`,
		"remote/main.tf":                      "terraform {\n backend \"http\" {}\n}\n",
		"remote/.terraform/terraform.tfstate": `{"version": 3, "backend": {"type": "http", "config": {"address": "https://me:SECRET@a.example/s?SECRET", "password": "SECRET"}}}`,
		"broken/terraform.tfstate":            strings.Replace(state, "SECRET", `SECRET" SECRET`, 1),
		"broken/main.tf":                      `token = "SECRET" SECRET`, "broken/a.auto.tfvars": `token = SECRET"`,
		"broken/config": "users: [{name: a, user: {token: SECRET}}, {name: a, user: {token: [SECRET]}}]",
		".kube/config":  plantedKubeconfig,
	}, clusters, func(args []string, stdout, stderr string) {
		if encoded.MatchString(stdout + stderr) {
			t.Errorf("%q prints a secret:\n%s%s", args, stdout, stderr)
		}
	})
	if kept, _ := os.ReadFile(filepath.Join(dir, ".kube", "config")); !strings.Contains(string(kept), "user-SECRET-local-1") {
		t.Errorf("the secrets never reached the kubeconfig:\n%s", kept)
	}
}

func TestHostileNamesStayText(t *testing.T) {
	t.Parallel()
	const name = "a\x1b]0;x\a\u009b\u202e\r$(touch ran)`touch ran`;'\"${file(1)}%{if x}\n"
	quoted, code := fixture.Quote(name), strings.NewReplacer("${", "$${", "%{", "%%{").Replace(fixture.Quote(name))
	// JSON may hold this character as it is, and YAML may not.
	carried := strings.ReplaceAll(fixture.Kubeconfig(name, "https://a.example", fixture.Base64(fixture.CA("a")), "{token: t}"), "\u009b", `\u009b`)
	object := `{"id": ` + quoted + `, "metadata": [{"name": ` + quoted + `, "namespace": ` + quoted + `, "uid": "u"}]}`
	resources := strings.Join([]string{
		fixture.Resource("managed", "kind_cluster", name, `{"name": `+quoted+`, "region": `+quoted+`, "kubeconfig": `+fixture.Quote(carried)+`}`),
		fixture.Resource("managed", "aws_eks_cluster", name, `{"name": `+quoted+`, "arn": `+quoted+`, "endpoint": `+quoted+`}`),
		fixture.Resource("managed", "kubernetes_config_map_v1", "m", object),
	}, ",")
	unsafe := regexp.MustCompile("[\x00-\x08\x0b-\x1f\x7f\u0080-\u009f\u202e]")
	dir := runEverywhere(t, map[string]string{
		"terraform.tfstate": strings.Replace(string(fixture.State("a", 1, "eks:e")), `"resources": [`, `"resources": [`+resources+",", 1),
		".tfctx.yaml":       "rules: [{match: {platform: eks}, name: '$(touch ran);${x}{{.Name}}'}]",
		"main.tf": "provider \"kubernetes\" {\n config_path = \"~/.kube/config\"\n config_context = " + code + "\n}\n" +
			"resource \"kubernetes_config_map_v1\" \"m\" {}\nresource \"helm_release\" \"r\" { for_each = toset([" + code + "]) }\nmodule \"m\" { source = " + code + " }\n",
		"broken/main.tf": "module " + code + " { source = " + code + " }\n",
		"remote/main.tf": "terraform {\n backend \"s3\" {\n bucket = \"b\"\n key = " + code + "\n }\n}\n", "broken/" + strings.Trim(name, "\n") + ".tf": "{",
		".kube/config": strings.ReplaceAll(carried, "a.example", "b.example") + "# foreign\n",
	}, nil, func(args []string, stdout, stderr string) {
		if unsafe.MatchString(stdout + stderr) {
			t.Errorf("%q prints a control character:\n%q", args, stdout+stderr)
		}
		if args[0] == "__complete" && strings.Contains(stdout, "$(") {
			t.Errorf("completion offers shell syntax:\n%s", stdout)
		}
		if slices.Equal(args, []string{"doctor", "--remote-state", "."}) && !strings.Contains(stdout, "used by helm_release.r[") {
			t.Errorf("doctor never came to the names in the code:\n%s", stdout)
		}
		if args[0] != "hcl" {
			return
		}
		file, diagnostics := hclsyntax.ParseConfig([]byte(stdout), "", hcl.InitialPos)
		body, _ := file.Body.(*hclsyntax.Body)
		if diagnostics = append(diagnostics, hclsyntax.VisitAll(body, func(node hclsyntax.Node) hcl.Diagnostics {
			if call, ok := node.(*hclsyntax.FunctionCallExpr); ok && call.Name == "file" {
				t.Errorf("%q prints a name as code:\n%s", args, stdout)
			}
			return nil
		})...); diagnostics.HasErrors() {
			t.Errorf("%q: %v\n%s", args, diagnostics, stdout)
		}
	})
	if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
		t.Error("a name was run")
	}
}
