//go:build e2e

package e2e

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// before returns a user whose SDKs and vendors' programs all ask a fake cloud.
func (u user) before(cloud *fixture.Cloud, clusters ...fixture.Cluster) user {
	cloud.Set(clusters...)
	env, stop := cloud.Start(u.TempDir())
	u.Cleanup(stop)
	return u.with(env...)
}

// access is what decides where a context leads, and as whom.
type access struct {
	Server, CA, Version, Login string
	ClusterInfo, Insecure      bool
}

func accessOf(path, context string) access {
	config := got(clientcmd.NewNonInteractiveClientConfig(*got(clientcmd.LoadFromFile(path)), context, &clientcmd.ConfigOverrides{}, nil).ClientConfig())
	exec := config.ExecProvider
	words := append([]string{filepath.Base(exec.Command)}, exec.Args...)
	// aws puts the profile in the environment, and shortens a flag.
	for _, v := range exec.Env {
		words = append(words, strings.Replace(v.Name, "AWS_PROFILE", "--profile", 1), v.Value)
	}
	login := strings.Replace(strings.Join(words, " "), "--role ", "--role-arn ", 1)
	return access{config.Host, string(config.CAData), exec.APIVersion, login, exec.ProvideClusterInfo, config.Insecure}
}

// agree runs a vendor's command and ours, each on a new kubeconfig.
func (u user) agree(theirs, flags, context string) {
	u.Helper()
	dir := u.TempDir()
	u.with("KUBECONFIG=" + dir + "/theirs").run(theirs)
	u.with("KUBECONFIG=" + dir + "/ours").run("kubectl tfctx sync " + flags)
	if want, have := accessOf(dir+"/theirs", ""), accessOf(dir+"/ours", context); !reflect.DeepEqual(want, have) {
		u.Errorf("%s:\nthey write %+v\n  we write %+v", theirs, want, have)
	}
}

func TestAgreesWithAWS(t *testing.T) {
	const role, update = "arn:aws:iam::123456789012:role/ops", "aws eks update-kubeconfig --region eu-west-1 --name beta"
	stack(t, "eks")
	u := newUser(t).with(awsEnv()...)
	u.agree(update, "--cloud aws --aws-region eu-west-1", "beta")
	u.agree(update+" --profile ops", "--cloud aws --aws-region eu-west-1 --aws-profile ops", "beta")
	u.agree(update+" --role-arn "+role, "--cloud aws --aws-region eu-west-1 --aws-role-arn "+role, "beta")
}

func TestAgreesWithGcloud(t *testing.T) {
	u := newUser(t).before(&fixture.Cloud{PageSize: 100}, "gke:open", "gke:closed,noip").
		with("CLOUDSDK_CORE_PROJECT=acme", "CLOUDSDK_CORE_CHECK_GCE_METADATA=false", "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK=1")
	get := `PATH=$PATH:` + tool("gcloud", "") + ` CLOUDSDK_PYTHON=` + tool("gcloud", "python") + ` gcloud container clusters get-credentials --location us-central1 `
	u.agree(get+"open", "--cloud gcp", "open")
	u.agree(get+"open --internal-ip", "--cloud gcp --include open --endpoint private", "open")
	u.agree(get+"open --dns-endpoint", "--cloud gcp --endpoint dns", "open")
	u.agree(get+"closed", "--cloud gcp", "closed")
}

func TestDiscoveryInMoto(t *testing.T) {
	alpha, beta := servers()
	dir := stack(t, "eks")
	u := newUser(t).with(awsEnv()...)
	u.want("kubectl tfctx sync --cloud aws --aws-region all", "2 added")
	u.isOn("alpha", alpha, "aws-DEV")
	u.isOn("beta", beta, "aws-DEV")

	// A state that has the wrong server is corrected.
	u = newUser(t).with(awsEnv()...)
	u.run("sed s/:6444/:6443/ " + dir + "/terraform.tfstate >old.tfstate")
	u.fails("kubectl tfctx sync old.tfstate --refresh", "the state is behind")
	u.isOn("beta", beta, "aws-DEV")
}

func TestBuiltinLogin(t *testing.T) {
	_, beta := servers()
	for cloud, name := range map[string]string{"eks": "aws-OPS", "aks": "entra-user", "gke": "google-user"} {
		u := newUser(t).in("stack")
		u.run("rm ~/bin/{aws,kubelogin,gke-gcloud-auth-plugin} && kubectl tfctx sync --auth builtin --aws-profile ops " + stack(t, cloud))
		u.isOn("beta", beta, name)
		u.run("sed -i 's|k8s.io/v1beta1|k8s.io/v1|' ~/.kube/config")
		u.isOn("beta", beta, name)

		u.write("objects.tf", configMap("builtin-"+cloud, "kubernetes"))
		u.run("kubectl tfctx hcl beta >providers.tf && terraform init && terraform apply -auto-approve")
		u.wantOnlyIn(beta, "builtin-"+cloud)
		if cloud == "eks" {
			u.fails("sed -i 's/^      - beta$/      - alpha/' ~/.kube/config && kubectl --context beta get configmaps", "You must be logged in")
		}
	}
}

func TestProgressAndInterruptOnATerminal(t *testing.T) {
	cloud := &fixture.Cloud{PageSize: 100}
	u := newUser(t).before(cloud, "eks:quick", "eks:slow")
	cloud.Fail("hang", "clusters/slow")
	term := u.open("bash --norc", "PS1='"+prompt+"'")
	term.enter("kubectl-tfctx sync --cloud aws --aws-region us-east-1")
	term.await(`asking: 3 of 4 calls`)
	term.press("C-c")
	term.await(`us-east-1\ninterrupted; nothing was changed\n` + prompt)
	u.run("test ! -e ~/.kube/config")
}
