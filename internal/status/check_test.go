package status_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/status"
)

// stateWithConfigMap has one object, whose uid is "1".
const stateWithConfigMap = `{"version": 4, "lineage": "a", "serial": 1, "resources": [{
	"mode": "managed", "type": "kubernetes_config_map_v1", "name": "app", "provider": "provider[\"registry.terraform.io/hashicorp/kubernetes\"]",
	"instances": [{"attributes": {"id": "default/app", "metadata": [{"name": "app", "namespace": "default", "uid": "1"}]}}]}]}`

// world is two clusters with a context each, and a stack that has put one object into dev.
type world struct {
	dev, prod *fixture.APIServer
	config    *api.Config
	// settings is the body of the stack's provider block.
	settings string
	request  status.Request
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	w := &world{dev: fixture.StartAPIServer("dev"), prod: fixture.StartAPIServer("prod"), config: api.NewConfig()}
	t.Cleanup(w.dev.Close)
	t.Cleanup(w.prod.Close)
	w.addContext("dev", w.dev)
	w.addContext("prod", w.prod)
	w.dev.PutConfigMap("app", "1")
	w.pointProviderAt(w.dev)
	w.request = status.Request{Current: "dev", Dir: t.TempDir(), Timeout: time.Minute, Pool: cloud.NewPool(), FindDefects: doctor.Defects}
	return w
}

func (w *world) addContext(name string, server *fixture.APIServer) {
	w.config.Clusters[name] = &api.Cluster{Server: server.URL, CertificateAuthorityData: server.CA}
	w.config.AuthInfos[name] = &api.AuthInfo{Token: server.Token}
	w.config.Contexts[name] = &api.Context{Cluster: name, AuthInfo: name}
}

func (w *world) pointProviderAt(server *fixture.APIServer) { w.setProvider(server, server.CA) }

func (w *world) setProvider(server *fixture.APIServer, ca []byte) {
	w.settings = fmt.Sprintf("host = %q\ncluster_ca_certificate = base64decode(%q)\ntoken = %q", server.URL, fixture.Base64(ca), server.Token)
}

func (w *world) check(t *testing.T) *status.Report {
	t.Helper()
	code := "variable \"unset\" {}\nprovider \"kubernetes\" {\n" + w.settings + "\n}\nresource \"kubernetes_config_map_v1\" \"app\" {}\n"
	for name, text := range map[string]string{"main.tf": code, "terraform.tfstate": stateWithConfigMap} {
		if err := os.WriteFile(filepath.Join(w.request.Dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	w.request.Contexts = contexts.New(w.config)
	return status.Check(t.Context(), w.request)
}

type checkCase struct {
	name    string
	change  func(*world)
	verdict status.Verdict
	causes  []status.Cause
	// summary is a part of the report's.
	summary string
}

func checkCases() []checkCase {
	return []checkCase{
		{
			name: "all agree", change: func(*world) {},
			verdict: status.Agree, summary: "Terraform and kubectl agree on dev",
		},
		{
			name: "kubectl is elsewhere", change: func(w *world) { w.request.Current = "prod" },
			verdict: status.Disagree, causes: []status.Cause{status.OtherContext},
			summary: "Terraform reaches dev, where this object lives; kubectl points at prod",
		},
		{
			name: "another context of the same cluster is current",
			change: func(w *world) {
				w.addContext("other", w.dev)
				w.request.Current = "other"
			},
			verdict: status.Agree, summary: "agree on other",
		},
		{
			name: "a context with the same address and another CA is current",
			change: func(w *world) {
				w.addContext("other", w.dev)
				w.config.Clusters["other"].CertificateAuthorityData = w.prod.CA
				w.request.Current = "other"
			},
			verdict: status.Disagree, causes: []status.Cause{status.Unreachable, status.OtherContext}, summary: "other cannot be reached",
		},
		{
			name: "the provider has moved", change: func(w *world) { w.pointProviderAt(w.prod) },
			verdict: status.Disagree, causes: []status.Cause{status.ObjectsElsewhere, status.OtherContext},
			summary: "this object lives in dev; Terraform now reaches prod",
		},
		{
			name: "the object is in a cluster that is not searched",
			change: func(w *world) {
				w.pointProviderAt(w.prod)
				w.request.Current = "prod"
			},
			verdict: status.Disagree, causes: []status.Cause{status.ObjectsMissing}, summary: "this object is missing from prod",
		},
		{
			name: "all contexts are searched",
			change: func(w *world) {
				w.pointProviderAt(w.prod)
				w.request.Current = "prod"
				w.request.AllContexts = true
			},
			verdict: status.Disagree, causes: []status.Cause{status.ObjectsElsewhere}, summary: "this object lives in dev",
		},
		{
			name: "the object was made anew", change: func(w *world) { w.dev.PutConfigMap("app", "2") },
			verdict: status.Disagree, causes: []status.Cause{status.Namesakes}, summary: "only a namesake in dev",
		},
		{
			name: "the provider has an old CA", change: func(w *world) { w.setProvider(w.dev, fixture.CA("old")) },
			verdict: status.Disagree, causes: []status.Cause{status.ContextStale}, summary: "another server or CA than the context dev",
		},
		{
			name: "the context's token is refused", change: func(w *world) { w.config.AuthInfos["dev"].Token = "SECRET-old" },
			verdict: status.Disagree, causes: []status.Cause{status.Unreachable}, summary: "dev cannot be reached",
		},
		{
			name: "only the provider's CA vouches for the server, which so gets no token",
			change: func(w *world) {
				w.config.Clusters["dev"].CertificateAuthorityData = nil
				w.settings = strings.Replace(w.settings, w.dev.Token, "SECRET-other", 1)
			},
			verdict: status.Disagree, causes: []status.Cause{status.Unreachable}, summary: "dev cannot be reached",
		},
		{
			name: "nothing configures the provider", change: func(w *world) { w.settings = "" },
			verdict: status.Disagree, causes: []status.Cause{status.Unconfigured}, summary: "dials localhost:80",
		},
		{
			name: "the host is not known", change: func(w *world) { w.settings = "host = var.unset" },
			verdict: status.Unknown, summary: "too little could be checked",
		},
		{
			name: "the code is broken", change: func(w *world) { w.settings = "host = " },
			verdict: status.Unknown, summary: "too little could be checked",
		},
	}
}

func TestCheck(t *testing.T) {
	for _, test := range checkCases() {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t)
			test.change(w)
			report := w.check(t)

			var causes []status.Cause
			for _, p := range report.Problems {
				causes = append(causes, p.Cause)
			}
			if report.Verdict != test.verdict || !slices.Equal(causes, test.causes) || !strings.Contains(report.Summary, test.summary) {
				t.Errorf("got %s %v: %s\nwant %s %v: %s", report.Verdict, causes, report.Summary, test.verdict, test.causes, test.summary)
			}
			if w.dev.Writes() > 0 || w.prod.Writes() > 0 {
				t.Error("status wrote to a cluster")
			}
		})
	}
}

func TestCheckAll(t *testing.T) {
	w := newWorld(t)
	w.config.AuthInfos["prod"].Token = "SECRET-old"
	w.request.Contexts = contexts.New(w.config)
	report := status.CheckAll(t.Context(), w.request)

	var lines []string
	for _, p := range report.Contexts {
		lines = append(lines, fmt.Sprint(p.Context, " ", p.Reachable, " ", p.Version, " ", p.User))
	}
	if want := []string{"dev true v1.34.0 tester", "prod false v1.34.0 "}; !slices.Equal(lines, want) {
		t.Errorf("got %q, want %q", lines, want)
	}
	if report.Verdict != status.Disagree {
		t.Errorf("the verdict is %s", report.Verdict)
	}
}
