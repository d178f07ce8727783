//go:build e2e

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

type diagnosis struct {
	Providers []struct {
		UsedBy []string
		Target struct{ Server string }
	}
	Findings []doctor.Finding
}

func (u user) doctor() (d diagnosis) {
	u.Helper()
	must(json.Unmarshal([]byte(u.run("kubectl tfctx doctor -o json --fail-on never")), &d))
	return d
}

// withContexts gives the user one for each server, with static credentials. beta's is current.
func (u user) withContexts() user {
	alpha, beta := servers()
	for _, s := range []*apiServer{alpha, beta} {
		client := s.ca.issue("owner")
		login := fmt.Sprintf("{client-certificate-data: %s, client-key-data: %s}", fixture.Base64(client.certPEM()), fixture.Base64(client.keyPEM()))
		config := fixture.Kubeconfig(s.name, s.url(), fixture.Base64(s.ca.certPEM()), login)
		writeFile(filepath.Join(u.home, s.name+".yaml"), strings.NewReplacer(": u}", ": "+s.name+"}", ": u,", ": "+s.name+",").Replace(config))
	}
	u.run("mkdir -p ~/.kube && KUBECONFIG=~/beta.yaml:~/alpha.yaml kubectl config view --flatten >~/.kube/config")
	return u
}

// TestDoctorPredictsTheServer holds each prediction against where real Terraform's requests arrive.
func TestDoctorPredictsTheServer(t *testing.T) {
	alpha, beta := servers()
	u := newUser(t).withContexts().in("stack")
	inline := func(s *apiServer) string {
		return fmt.Sprintf("host = %q\ncluster_ca_certificate = %q\ntoken = \"google-token\"\n", s.url(), s.ca.certPEM())
	}
	const file, pinned = "config_path = \"~/.kube/config\"\n", "config_path = \"~/.kube/config\"\nconfig_context = \"alpha\"\n"
	config, other := u.kubeconfig(), u.home+"/alpha.yaml"
	toBeta := []string{"KUBE_HOST=" + beta.url(), "KUBE_CLUSTER_CA_CERT_DATA=" + beta.ca.certPEM(), "KUBE_TOKEN=google-token"}
	cases := []struct {
		settings string
		env      []string
	}{
		{"", nil},
		{"", []string{"KUBECONFIG=" + other}},
		{"", []string{"KUBE_CONFIG_PATH=" + config}},
		{"", []string{"KUBE_CONFIG_PATHS=" + other + ":" + config}},
		{"", []string{"KUBE_CONFIG_PATH=" + config, "KUBE_CTX=alpha"}},
		{"", toBeta},
		{file, nil},
		{file, []string{"KUBE_CTX=alpha"}},
		{file, []string{"KUBE_CONFIG_PATH=" + other}},
		{pinned, []string{"KUBE_CTX=beta"}},
		{pinned, []string{"KUBE_CTX_CLUSTER=beta"}},
		{pinned, toBeta},
		{inline(alpha), toBeta[:1]},
		{inline(alpha) + file, nil},
		{inline(alpha), []string{"KUBE_CONFIG_PATH=" + config}},
		{`config_paths = ["~/alpha.yaml", "~/beta.yaml"]` + "\n", nil},
		{`config_path = "missing"` + "\n", nil},
	}
	const required = "terraform {\n  required_providers {\n    kubectl = { source = \"alekc/kubectl\" }\n  }\n}\n"
	u.write("main.tf", required+throughEachProvider("init"))
	u.run("terraform init")
	for i, c := range cases {
		for provider, resource := range map[string]string{"kubernetes": "kubernetes_config_map_v1", "helm": "helm_release", "kubectl": "kubectl_manifest"} {
			body, name := c.settings, fmt.Sprint("predicted-", i)
			if provider == "helm" {
				body = "kubernetes = {\n" + body + "}\n"
			}
			blocks := strings.SplitAfter(throughEachProvider(name), "\n}\n")
			own := blocks[slices.IndexFunc(blocks, func(block string) bool { return strings.Contains(block, resource) })]
			u.write("main.tf", required+"provider \""+provider+"\" {\n"+body+"}\n"+own)
			u.with(c.env...).predicts(provider+" with "+strings.Join(strings.Fields(fmt.Sprintf("%.60q %.40q", c.settings, c.env)), " "), provider == "kubernetes")
		}
	}

	// Which provider a module's resource gets.
	aliased := "provider \"kubernetes\" {\nalias = \"a\"\n" + pinned + "}\n"
	u.write("m/main.tf", "module \"inner\" { source = \"../inner\" }\n"+strings.ReplaceAll(strings.Replace(required, "alekc/", "hashicorp/", 1), "kubectl", "kubernetes"))
	u.write("inner/main.tf", configMap("nested", "kubernetes"))
	for _, root := range []string{
		aliased + `module "m" { source = "./m" }`,
		aliased + "provider \"kubernetes\" {\n" + file + "}\n" + `module "m" { source = "./m" }`,
		aliased + "provider \"kubernetes\" {\n" + file + "}\nmodule \"m\" {\nsource = \"./m\"\nproviders = { kubernetes = kubernetes.a }\n}",
	} {
		u.write("main.tf", root)
		u.run("terraform init")
		u.predicts(root, true)
	}
}

// predicts applies the code. Unless dials is set, a provider with no server may give up without a request.
func (u user) predicts(what string, dials bool) {
	u.Helper()
	u.run("rm -f terraform.tfstate")
	var predicted string
	for _, p := range u.doctor().Providers {
		if len(p.UsedBy) > 0 {
			predicted = p.Target.Server
		}
	}
	alpha, beta := servers()
	inAlpha, inBeta, before := alpha.audit(), beta.audit(), strays().Load()
	out, _ := u.command("terraform apply -auto-approve").CombinedOutput() // it fails where it is not served
	var reached []string
	for server, requests := range map[string]int{alpha.url(): len(inAlpha()), beta.url(): len(inBeta()), "http://localhost": int(strays().Load() - before)} {
		if requests > 0 {
			reached = append(reached, server)
		}
	}
	if len(reached) == 0 && !dials {
		reached = []string{"http://localhost"}
	}
	if !slices.Equal(reached, []string{predicted}) {
		u.Errorf("%s: doctor says %q, and Terraform reached %q:\n%s", what, predicted, reached, out[max(len(out)-600, 0):])
	}
}

func TestEvaluatorAgreesWithTheConsole(t *testing.T) {
	expressions := []string{
		`coalesce("", null, "a")`, `coalescelist([], ["a"])`, `length("héllo")`, `length({ a = 1 })`, `lookup({ a = 1 }, "b", 2)`, `lookup({ a = null }, "a", 2)`,
		`replace("a.b", ".", "-")`, `replace("a1", "/([a-z])(\\d)/", "$2$1")`, `one([])`, `one(["a"])`, `element(["a", "b"], 3)`, `try([][0], {}.a, "c")`,
		`can({}.a)`, `base64decode(base64encode("é"))`, `join("", ["a"])`, `join("-", ["a", "b"])`, `join("", [])`, `concat(["a"], [], ["b"])`,
		`flatten([["a", ["b"]], "c"])`, `merge({ a = 1 }, null, { a = 2, b = 3 })`, `keys({ b = 1, a = 2 })`, `values({ b = 1, a = 2 })`,
		`[for k, v in toset(["b", "a", "b"]) : "${k}${v}"]`, `{ for v in ["a", "b", "a"] : v => 1... }`, `[for i, v in ["a", "b"] : i if v != "a"]`,
		`[{ a = 1 }, { a = 2 }][*].a`, `{ a = 1 }[*].a`, `null[*]`, `"%{for v in [1, 2]}${v},%{endfor}%{if false}x%{else}y%{endif}"`, `1 == "1"`, `"2" + 3 * -1`,
		`null == null`, `[] != null`, `format("%s-%02d", "a", 1)`, `split(":", "a:b")[1]`, `regex("(a)(b)", "ab")`, `yamldecode("a: [1]").a`, `jsondecode("{\"a\": true}")`,
		`compact(["a", ""])`, `contains(["a"], "a")`, `distinct(["a", "a"])`, `zipmap(["a"], [1])`, `trimprefix("https://a", "https://")`, `substr("abc", 1, -1)`,
		`startswith("ab", "a")`, `max([1, 3]...)`, `tostring(1.5)`, `range(2)`, `sort(["b", "a"])`, `basename("a/b")`, `var.typed`, `var.numeral`,
		`terraform.workspace`, `path.module`, `pathexpand("a")`, `file("main.tf") != ""`,
	}
	u := newUser(t).in("stack")
	var code strings.Builder
	code.WriteString("variable \"typed\" {\n type = list(object({ a = optional(string, \"x\"), b = set(number) }))\n default = [{ b = [1, 1] }]\n}\n" +
		"variable \"numeral\" {\n type = number\n default = \"3\"\n}\n")
	for i, expression := range expressions {
		fmt.Fprintf(&code, "locals {\n e%d = jsonencode(%s)\n}\noutput \"e%[1]d\" { value = local.e%[1]d }\n", i, expression)
	}
	u.write("main.tf", code.String())
	ours := tfeval.New(tfeval.Inputs{Code: tfconfig.NewTree(files.Disk{}, u.dir, "")}).Outputs()
	for i, expression := range expressions {
		var want string
		must(json.Unmarshal([]byte(u.run(fmt.Sprintf("echo local.e%d | terraform console", i))), &want))
		if v := ours.Get(fmt.Sprint("e", i)); v.Text() != want {
			t.Errorf("%s: %s, and Terraform has %s", expression, cmp.Or(v.Text(), v.Gap.String()), want)
		}
	}
}
