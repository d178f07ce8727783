package kube

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

func open(t *testing.T, cluster *api.Cluster, user *api.AuthInfo) *Client {
	t.Helper()
	c, err := Open(&api.Config{
		Clusters: map[string]*api.Cluster{"c": cluster}, AuthInfos: map[string]*api.AuthInfo{"u": user},
		Contexts: map[string]*api.Context{"a": {Cluster: "c", AuthInfo: "u"}},
	}, "a")
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFindOutlastsThrottlingAndARetiredVersion(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply, ok := map[string]string{
			"/apis/batch":    `{"versions": [{"groupVersion": "batch/v1"}]}`,
			"/apis/batch/v1": `{"resources": [{"name": "cronjobs", "kind": "CronJob", "namespaced": true}]}`,
			"/apis/batch/v1/namespaces/default/cronjobs/a": `{"metadata": {"uid": "1"}}`,
		}[r.URL.Path]
		if calls.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
		} else if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, reply)
	}))
	defer server.Close()
	retired := Kind{"batch/v1beta1", "CronJob"}
	there, deleted, noGroup := Ref{retired, "", "a"}, Ref{retired, "", "b"}, Ref{Kind{"a.example/v1", "Thing"}, "", "a"}
	got := open(t, &api.Cluster{Server: server.URL}, &api.AuthInfo{}).Find(t.Context(), []Ref{there, deleted, noGroup})
	if want := (map[Ref]Found{there: {Exists: true, UID: "1"}, deleted: {}, noGroup: {}}); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestLoginProgramsHearWhatKubectlTellsThem(t *testing.T) {
	ca := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(ca, fixture.CA("a"), 0o600); err != nil {
		t.Fatal(err)
	}
	info, err := open(t, &api.Cluster{
		Server: "https://a.example", CertificateAuthority: ca, ProxyURL: "http://b.example",
		Extensions: map[string]runtime.Object{"client.authentication.k8s.io/exec": &runtime.Unknown{Raw: []byte(`{"audience":"x"}`)}},
	}, &api.AuthInfo{Exec: &api.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1beta1", Command: "login", ProvideClusterInfo: true, InteractiveMode: api.NeverExecInteractiveMode,
	}}).execInfo(false)
	for _, want := range []string{`/v1beta1"`, `"interactive":false`, fixture.Base64(fixture.CA("a")), `"proxy-url":"http://b.example"`, `"config":{"audience":"x"}`} {
		if err != nil || !strings.Contains(info, want) {
			t.Errorf("want %s in %s; %v", want, info, err)
		}
	}
}
