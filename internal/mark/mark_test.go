package mark_test

import (
	"reflect"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// az, aws and gcloud drop quotes when they rewrite a kubeconfig.
func TestMarkSurvivesLosingItsQuotes(t *testing.T) {
	want := mark.Mark{
		ID: "id", Account: "012345678901", Name: "yes", Region: "1e3", Group: "str:x", Login: mark.Login{AWSProfile: "null"},
		Claims: []mark.Claim{{Key: "0x1F", Workspace: "2024-01-01", Address: "off", Rank: mark.Rank(cluster.Managed)}},
	}
	config := api.NewConfig()
	config.Contexts["c"] = &api.Context{Cluster: "c", AuthInfo: "u"}
	mark.Write(&config.Contexts["c"].Extensions, want)
	data, err := clientcmd.Write(*config)
	if err != nil {
		t.Fatal(err)
	}
	if config, err = clientcmd.Load([]byte(strings.NewReplacer(`"`, "", "'", "").Replace(string(data)))); err != nil {
		t.Fatal(err)
	}
	if got, status := mark.Read(config.Contexts["c"].Extensions); status != mark.Ours || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v from:\n%s", got, data)
	}
}
