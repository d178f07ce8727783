//go:build e2e

package e2e

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"software.sslmate.com/src/go-pkcs12"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

func TestAWSReadsTheConfigFilesAsWeExpect(t *testing.T) {
	u := newUser(t).with("AWS_CONFIG_FILE=~/elsewhere")
	for _, config := range fixture.AWSConfigs() {
		u.write("elsewhere", config.Text)
		// The command fails for a key or a profile that it does not find.
		if read := u.run(fmt.Sprintf("aws configure get %s --profile '%s' || true", config.Key, config.Profile)); read != config.Account {
			t.Errorf("%s: aws reads %q, want %q", config.Name, read, config.Account)
		}
	}
}

func TestLoginInsideAWSVault(t *testing.T) {
	u := newUser(t).with("AWS_VAULT=prod").in("stack")
	writeFile(u.home+"/.aws/config", "[profile base]\n[profile prod]\nrole_arn = arn:aws:iam::012345678901:role/ops\nsource_profile = base\n")
	u.write("terraform.tfstate", string(fixture.State("a", 1, "eks:prod")))
	u.run("kubectl tfctx sync")
	if !strings.Contains(u.run(accessOf(u.kubeconfig(), "prod").Login), "k8s-aws-v1.") {
		t.Error("the context's login gives no token")
	}
}

func TestKubeloginAsksForTheClustersTenant(t *testing.T) {
	u := newUser(t).in("stack")
	writeFile(u.home+"/bin/az", "#!/bin/sh\necho \"$*\" >~/az.log\n"+fakeAz)
	u.write("terraform.tfstate", string(fixture.State("a", 1, "aks:prod,entra")))
	u.run("kubectl tfctx sync")
	u.run(accessOf(u.kubeconfig(), "prod").Login)
	u.want("cat ~/az.log", "--tenant aaaaaaaa-2222-3333-4444-555555555555")
}

// clientCertificate returns a bundle such as OpenSSL 3 writes.
func clientCertificate(password string) []byte {
	key := got(rsa.GenerateKey(rand.Reader, 2048))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	certificate := got(x509.ParseCertificate(got(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))))
	return got(pkcs12.Modern2023.Encode(key, certificate, nil, password))
}

// blobLogins returns the distinct tokens that Blob Storage was sent, and forgets the calls.
func blobLogins(cloud *fixture.Cloud) []string {
	var tokens []string
	for _, call := range cloud.Calls() {
		if strings.Contains(call, ".blob.core.") {
			tokens = append(tokens, call[strings.LastIndex(call, " ")+1:])
		}
	}
	cloud.Set()
	return slices.Compact(tokens)
}

func TestAzureBackendLogsInAsTerraformDoes(t *testing.T) {
	const app = "11111111-2222-3333-4444-555555555555"
	const github = "ARM_USE_OIDC=true ACTIONS_ID_TOKEN_REQUEST_URL=https://pipeline.example/t ACTIONS_ID_TOKEN_REQUEST_TOKEN=job"
	bundle := clientCertificate("pw")
	for _, test := range []struct{ name, variables, proof string }{
		{"secret in a file", "ARM_CLIENT_SECRET_FILE_PATH=proof", "filed"},
		{"certificate before secret", "ARM_CLIENT_CERTIFICATE_PATH=app.pfx ARM_CLIENT_CERTIFICATE_PASSWORD=pw ARM_CLIENT_SECRET=s", "certificate"},
		{"inline certificate", "ARM_CLIENT_CERTIFICATE=" + fixture.Base64(bundle) + " ARM_CLIENT_CERTIFICATE_PASSWORD=pw", "certificate"},
		{"GitHub Actions", github, "github"},
		{"token before pipeline", github + " ARM_OIDC_TOKEN_FILE_PATH=proof", "filed"},
		{
			"Azure Pipelines",
			"ARM_USE_OIDC=true SYSTEM_OIDCREQUESTURI=https://pipeline.example/t SYSTEM_ACCESSTOKEN=job ARM_ADO_PIPELINE_SERVICE_CONNECTION_ID=c", "devops-c",
		},
		{"workload identity", "ARM_USE_OIDC=true ARM_USE_AKS_WORKLOAD_IDENTITY=true AZURE_FEDERATED_TOKEN_FILE=proof", "filed"},
		{"managed identity", "ARM_USE_MSI=true ARM_MSI_ENDPOINT=$AWS_ENDPOINT_URL/identity", "managed-identity"},
	} {
		t.Run(test.name, func(t *testing.T) {
			cloud := &fixture.Cloud{PageSize: 100}
			cloud.Put("https://acme.blob.core.windows.net/states/state", stateWithKubeconfig("app"))
			u := newUser(t).before(cloud).with("ARM_TENANT_ID="+azureTenant, "ARM_CLIENT_ID="+app, "ARM_USE_AZUREAD=true").in("stack")
			u.write("main.tf", "terraform {\n backend \"azurerm\" {\n storage_account_name = \"acme\"\n container_name = \"states\"\n key = \"state\"\n }\n}\n")
			u.write("proof", "filed\n")
			u.write("app.pfx", string(bundle))

			for _, command := range []string{"terraform init", "kubectl tfctx sync"} {
				u.run(test.variables + " " + command)
				if tokens := blobLogins(cloud); !slices.Equal(tokens, []string{app + "-by-" + test.proof}) {
					t.Errorf("%s logs in as %q, want by %s", command, tokens, test.proof)
				}
			}
		})
	}
}
