package snippet_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"k8s.io/client-go/tools/clientcmd/api"
	"pgregory.net/rapid"

	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "1000")
	os.Exit(m.Run())
}

func TestNamesStayTextAndAliasesStayApart(t *testing.T) {
	name := rapid.Custom(func(t *rapid.T) string {
		parts := []string{"a", "A", "_2", "2", "-", "${", "%{", "$${", "$", "}", `"`, `\`, "\n", "\r", "\x1b", "*/", "東", " ", "arn:x/"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 4).Draw(t, "parts"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		var targets []snippet.Target
		for _, context := range rapid.SliceOfNDistinct(name, 2, 5, rapid.ID).Draw(t, "contexts") {
			targets = append(targets, snippet.Target{Context: context, Cluster: &api.Cluster{Server: "https://x"}, Files: []string{context}})
		}
		code, err := snippet.Blocks(targets, snippet.Options{Style: snippet.Context})
		file, diagnostics := hclsyntax.ParseConfig(code, "", hcl.InitialPos)
		if err != nil || diagnostics.HasErrors() || string(hclwrite.Format(code)) != string(code) || strings.ContainsAny(string(code), "\x1b\r") {
			t.Fatalf("%v, %v in:\n%s", err, diagnostics, code)
		}
		body, _ := file.Body.(*hclsyntax.Body)
		aliases := map[string]bool{}
		for i, block := range body.Blocks {
			alias, _ := block.Body.Attributes["alias"].Expr.Value(nil)
			context, _ := block.Body.Attributes["config_context"].Expr.Value(nil)
			if !context.RawEquals(cty.StringVal(targets[i].Context)) || !hclsyntax.ValidIdentifier(alias.AsString()) {
				t.Fatalf("%q became %#v in:\n%s", targets[i].Context, context, code)
			}
			aliases[alias.AsString()] = true
		}
		if len(aliases) != len(targets) {
			t.Fatalf("aliases clash in:\n%s", code)
		}
	})
}

func TestCommandsThatMayHoldSecretsAreNotPrinted(t *testing.T) {
	const azure = "kubelogin get-token --server-id 6dae42f8 -t tenant "
	for line, printable := range map[string]bool{
		"AWS_PROFILE=key-account aws eks get-token --cluster-name monkey":   true,
		"AWS_SECRET_ACCESS_KEY=s aws eks get-token --cluster-name c":        false,
		"HTTPS_PROXY=http://u:s@proxy aws eks get-token --cluster-name c":   false,
		azure + "--federated-token-file /run/token":                         true,
		azure + "--client-secret s":                                         false,
		azure + "--password=s":                                              false,
		"gke-gcloud-auth-plugin --use_application_default_credentials":      true,
		"aws-vault exec prod -- aws eks get-token --cluster-name c":         true,
		"kubectl oidc-login get-token --oidc-issuer-url=https://id.example": true,
		"kubectl oidc-login get-token --oidc-client-secret=s":               false,
		"HTTPS_PROXY=u:s@proxy:3128 " + azure:                               false,
		"LOGIN_URL=https://x.example/login?t=s login":                       false,
		"login --auth admin:s":                                              false,
		"login -ps3cret":                                                    false,
		"login abcdef.0123456789abcdef":                                     false,
		"doctl kubernetes cluster kubeconfig exec-credential --version=v1beta1 aaaaaaaa-0000-0000-0000-000000000001": true,
		"doctl -t s":                             false,
		"login 0123456789abcdef0123456789abcdef": false,
		`echo {"status":{"token":"s"}}`:          false,
		"WHO_KNOWS=s login":                      false,
	} {
		exec := &api.ExecConfig{APIVersion: "client.authentication.k8s.io/v1"}
		for word := range strings.FieldsSeq(line) {
			switch name, value, isVariable := strings.Cut(word, "="); {
			case exec.Command != "":
				exec.Args = append(exec.Args, word)
			case isVariable:
				exec.Env = append(exec.Env, api.ExecEnvVar{Name: name, Value: value})
			default:
				exec.Command = word
			}
		}
		target := snippet.Target{Context: "c", Cluster: &api.Cluster{Server: "https://x"}, User: &api.AuthInfo{Exec: exec}, Files: []string{"f"}}
		code, err := snippet.Blocks([]snippet.Target{target}, snippet.Options{})
		if printed := strings.Contains(string(code), "exec {"); err != nil || printed != printable {
			t.Errorf("%s: %v\n%s", line, err, code)
		}
	}
}

func ExampleBlocks() {
	code, _ := snippet.Blocks([]snippet.Target{{
		Context: "kind-dev",
		Cluster: &api.Cluster{Server: "https://127.0.0.1:6443"},
		User:    &api.AuthInfo{Token: "a secret"},
		Files:   []string{"~/.kube/config"},
	}}, snippet.Options{Providers: []snippet.Provider{snippet.Helm}})
	fmt.Print(string(code))
	// Output:
	// # The cluster of the context kind-dev.
	// provider "helm" {
	//   kubernetes = {
	//     config_path    = "~/.kube/config"
	//     config_context = "kind-dev"
	//   }
	// }
}
