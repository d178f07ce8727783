//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// recordingWrapper writes down its variable and its own arguments, one to a line, and runs the rest.
const recordingWrapper = `#!/bin/sh
printf '%s\n' "$PHRASE" >~/wrapper.log
while [ "$1" != -- ]; do printf '%s\n' "$1" >>~/wrapper.log; shift; done
shift
exec "$@"
`

func TestWrapperArgumentsArriveUnchanged(t *testing.T) {
	_, beta := servers()
	const phrase = `a "secret" $HOME`
	awkward := []string{"two words", `"double" 'single'`, "$HOME ${var.x} $(id) `id`", `%{if} \n *`, "--region", "007", "yes"}
	list := got(json.Marshal(append(append([]string{"record", "{{.Profile}}"}, awkward...), "--")))

	u := newUser(t).in("stack")
	writeFile(u.home+"/bin/record", recordingWrapper)
	writeFile(u.home+"/.config/tfctx/config.yaml", fmt.Sprintf("rules:\n- login-wrapper: %s\n  login-env: {PHRASE: %q}\n", list, phrase))
	u.write("outputs.json", fmt.Sprintf(`{
		"cluster_arn": {"type": "string", "sensitive": false, "value": "arn:aws:eks:eu-west-1:123456789012:cluster/beta"},
		"cluster_endpoint": {"type": "string", "sensitive": false, "value": %q},
		"cluster_certificate_authority_data": {"type": "string", "sensitive": false, "value": %q}
	}`, beta.url(), fixture.Base64([]byte(beta.ca.certPEM()))))
	u.run("kubectl tfctx sync outputs.json --aws-profile vaulted --auth builtin --use")

	wantArguments := func(caller string) {
		t.Helper()
		want := phrase + "\nvaulted\n" + strings.Join(awkward, "\n")
		if arrived := u.run("cat ~/wrapper.log && rm ~/wrapper.log"); arrived != want {
			t.Errorf("from %s the wrapper gets:\n%s\nwant:\n%s", caller, arrived, want)
		}
	}
	u.isOn("beta", beta, "aws-DEV")
	wantArguments("kubectl")

	apps := u.in("apps").with("TF_VAR_cluster_env_PHRASE=" + phrase)
	apps.write("objects.tf", configMap("wrapped", "kubernetes"))
	apps.run("kubectl tfctx hcl beta >providers.tf && terraform fmt -check && terraform init && terraform apply -auto-approve")
	wantArguments("Terraform")
	apps.run("kubectl tfctx doctor && kubectl tfctx status")
	wantArguments("status")
	u.wantOnlyIn(beta, "wrapped")
}

// namingGcloud gives a token that is made of the flags that choose its user.
const namingGcloud = `#!/bin/sh
for arg; do case $arg in --account=*|--impersonate-service-account=*) who="$who[$arg]" ;; esac; done
echo '{"credential": {"access_token": "for'"$who"'", "token_expiry": "2999-01-01T00:00:00Z"}}'
`

func TestGoogleAccountsDoNotShareAToken(t *testing.T) {
	u := newUser(t).with("CLOUDSDK_AUTH_ACCESS_TOKEN=").in("stack")
	writeFile(u.home+"/bin/gcloud", namingGcloud)
	u.write("terraform.tfstate", string(fixture.State("a", 1, "gke:g")))
	u.run("kubectl tfctx sync --gcp-account ana@example.com --use")
	u.run("kubectl tfctx sync --variant bo --gcp-account bo@example.com")
	u.run("kubectl tfctx sync --variant ci --gcp-impersonate ci@p.iam.gserviceaccount.com")
	tokens := map[string]string{
		"g":    `"for[--account=ana@example.com]"`,
		"g-bo": `"for[--account=bo@example.com]"`,
		"g-ci": `"for[--account=ana@example.com][--impersonate-service-account=ci@p.iam.gserviceaccount.com]"`,
	}
	for _, auth := range []string{"vendor", "builtin"} {
		u.run("kubectl tfctx sync --auth " + auth)
		for _, name := range []string{"g", "g-bo", "g", "g-ci", "g"} {
			u.want(accessOf(u.kubeconfig(), name).Login, tokens[name])
		}
	}
	// Without this file, the test would show nothing about the plugin's cache.
	u.run("test -s ~/.kube/gke_gcloud_auth_plugin_cache")
}
