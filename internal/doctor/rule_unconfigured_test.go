package doctor_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func TestNoProviderConfigTellsOfTheEnvironment(t *testing.T) {
	for variable, ending := range map[string]string{
		"OTHER":                   "which is used by kubernetes_namespace_v1.app.",
		"KUBECONFIG":              "KUBECONFIG is set, and the provider ignores it.",
		"KUBERNETES_SERVICE_HOST": "would act on the pod's own cluster, as its service account.",
	} {
		dir := files.RealPath("/no/such/root")
		code := files.Mount{Dir: dir, FS: fstest.MapFS{"main.tf": {Data: []byte(`
data "aws_eks_cluster" "main" { name = "main" }
resource "kubernetes_namespace_v1" "app" {}
`)}}}
		variables := map[string]string{variable: "set"}
		opener := stack.NewOpener(cloud.NewPool(), 0)
		opener.Environment = stack.Environment{Get: func(name string) string { return variables[name] }, Files: code}
		w, err := wiring.New(t.Context(), opener.OpenInMemory(code, dir, nil, stack.Request{}), contexts.New(api.NewConfig()))
		if err != nil {
			t.Fatal(err)
		}
		findings := doctor.Findings(w)
		if len(findings) != 1 || !strings.HasSuffix(findings[0].Message, ending) {
			t.Errorf("%s: got %+v", variable, findings)
		}
	}
}
