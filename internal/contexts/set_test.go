package contexts_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

const (
	prodID     = "arn:aws:eks:us-east-1:111122223333:cluster/prod"
	prodServer = "https://abc.gr7.us-east-1.eks.amazonaws.com"
	prodState  = "s3://states/prod"
)

func prod() cluster.Identity {
	return cluster.Identity{Platform: cluster.EKS, Partition: "aws", Account: "111122223333", Region: "us-east-1", Name: "prod"}
}

// newSet has three contexts of one cluster, one whose CA is in a file, and one with no cluster entry.
func newSet(t *testing.T) *contexts.Set {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "ca.pem"), fixture.CA("local"), 0o600); err != nil {
		t.Fatal(err)
	}
	config := api.NewConfig()
	config.Clusters["ours"] = &api.Cluster{Server: prodServer, CertificateAuthorityData: fixture.CA("prod")}
	config.Clusters[prodID] = &api.Cluster{Server: prodServer + ":443/", CertificateAuthorityData: fixture.CA("prod")}
	config.Clusters["local"] = &api.Cluster{
		Server: "https://me:SECRET@127.0.0.1:6443", CertificateAuthority: "ca.pem", LocationOfOrigin: filepath.Join(dir, "config"),
	}
	config.Contexts["by-aws"] = &api.Context{Cluster: prodID}
	config.Contexts["local"] = &api.Context{Cluster: "local"}
	config.Contexts["broken"] = &api.Context{Cluster: "missing"}
	for name, variant := range map[string]string{"prod": "", "admin": "admin"} {
		m := mark.Mark{Variant: variant, Claims: []mark.Claim{{Key: prodState, Dir: "/infra", Rank: mark.Rank(cluster.Managed)}}}
		m.SetIdentity(prod())
		config.Contexts[name] = &api.Context{Cluster: "ours"}
		mark.Write(&config.Contexts[name].Extensions, m)
	}
	return contexts.New(config)
}

func TestSearches(t *testing.T) {
	set := newSet(t)
	tests := []struct {
		name  string
		found []*contexts.Context
		want  string
	}{
		{"all", set.All(), "admin broken by-aws local prod"},
		{"ours", set.Ours(), "admin prod"},
		{"by ID, the primary one first", set.WithID(prodID), "prod admin by-aws"},
		{"by no ID", set.WithID(""), ""},
		{"by the cluster's name", set.WithClusterName("prod"), "prod admin by-aws"},
		{"by another spelling of the server", set.AtServer(prodServer + "/"), "prod admin by-aws"},
		{"by a CA in a file", set.WithCA(fixture.CA("local")), "local"},
		{"by no CA", set.WithCA(nil), ""},
		{"by the state's address", set.ClaimedBy(prodState), "prod admin"},
		{"by the directory", set.ClaimedBy("/infra"), "prod admin"},
		{"by ID and server, each once", set.Near(same.Facts{Identity: prod(), Servers: []string{prodServer}}), "prod admin by-aws"},
	}
	for _, test := range tests {
		var names []string
		for _, c := range test.found {
			names = append(names, c.Name)
		}
		if got := strings.Join(names, " "); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestDescriptions(t *testing.T) {
	set := newSet(t)
	if c := set.Named("by-aws"); c.IsOurs() || c.Identity != prod() {
		t.Errorf("the vendor's entry gives %+v", c.Identity)
	}
	if got := set.Named("local").PrintableServer(); got != "https://127.0.0.1:6443" {
		t.Errorf("the printable server is %s", got)
	}
	if facts := set.Named("broken").Facts(); len(facts.Servers) > 0 || len(facts.CA) > 0 {
		t.Errorf("a context with no cluster entry gives %+v", facts)
	}
	if set.Named("none") != nil {
		t.Error("a name that is not there gives a context")
	}
}
