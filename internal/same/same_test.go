package same_test

import (
	"bytes"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

const (
	public  = "https://34.1.2.3"
	other   = "https://34.9.9.9"
	private = "https://172.16.0.2"
)

func gke(project, name string) cluster.Identity {
	return cluster.Identity{Platform: cluster.GKE, Account: project, Region: "europe-west1", Name: name}
}

// facts leaves out the server or the CA if its argument is empty.
func facts(id cluster.Identity, server, ca string) same.Facts {
	f := same.Facts{Identity: id}
	if server != "" {
		f.Servers = []string{server}
	}
	if ca != "" {
		f.CA = fixture.CA(ca)
	}
	return f
}

func TestBothQuestions(t *testing.T) {
	var nothing cluster.Identity
	eks := cluster.Identity{Platform: cluster.EKS, Name: "a"}
	kind := cluster.Identity{Platform: "kind", Name: "a"}
	tests := []struct {
		name              string
		a, b              same.Facts
		cluster, endpoint same.Answer
		looksRebuilt      bool
	}{
		{"a rebuild keeps the ID", facts(gke("p", "a"), public, "1"), facts(gke("p", "a"), other, "2"), same.Yes, same.No, false},
		{"two IDs at one endpoint", facts(gke("p", "a"), public, "1"), facts(gke("q", "a"), public, "1"), same.No, same.Yes, false},
		{"one endpoint and no ID", facts(gke("p", "a"), private, "1"), facts(nothing, private, "1"), same.Yes, same.Yes, false},
		{"one endpoint beats a wrong name", facts(gke("p", "a"), public, "1"), facts(gke("", "b"), public, "1"), same.Yes, same.Yes, false},
		{"another spelling", facts(nothing, "https://A.example:443/", "1"), facts(nothing, "https://a.example", "1"), same.Yes, same.Yes, false},
		{"two clouds", facts(gke("", "a"), "", ""), facts(eks, "", ""), same.No, same.CannotTell, false},
		{"two names in a cloud", facts(gke("p", "a"), public, "1"), facts(gke("", "b"), public, ""), same.No, same.CannotTell, false},
		{"a name alone", facts(gke("p", "a"), public, "1"), facts(gke("", "a"), "", ""), same.CannotTell, same.CannotTell, false},
		{"a CA alone", facts(nothing, public, "1"), facts(nothing, other, "1"), same.CannotTell, same.No, false},
		{"nothing in common", facts(nothing, public, "1"), facts(nothing, other, "2"), same.No, same.No, false},
		{"a cloud's public address, rotated", facts(gke("p", "a"), public, "1"), facts(gke("", ""), public, "2"), same.Yes, same.No, false},
		{"a cloud's private address alone", facts(gke("p", "a"), private, "1"), facts(gke("", ""), private, ""), same.CannotTell, same.CannotTell, false},
		{"a cloud's private address and name", facts(gke("p", "a"), private, "1"), facts(gke("", "a"), private, ""), same.Yes, same.CannotTell, false},
		{"one address with two CAs", facts(nothing, private, "1"), facts(nothing, private, "2"), same.CannotTell, same.No, false},
		{"one address and name with two CAs", facts(kind, private, "1"), facts(kind, private, "2"), same.CannotTell, same.No, true},
		{"one address with one CA missing", facts(kind, private, "1"), facts(nothing, private, ""), same.Yes, same.CannotTell, false},
		{"nothing known", same.Facts{}, same.Facts{}, same.CannotTell, same.CannotTell, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			// The order of the arguments must not matter.
			for _, pair := range [][]same.Facts{{test.a, test.b}, {test.b, test.a}} {
				if got := same.Cluster(pair[0], pair[1]); got != test.cluster {
					t.Errorf("same cluster: got %s, want %s", got, test.cluster)
				}
				if got := same.Endpoint(pair[0], pair[1]); got != test.endpoint {
					t.Errorf("same endpoint: got %s, want %s", got, test.endpoint)
				}
				if got := same.LooksRebuilt(pair[0], pair[1]); got != test.looksRebuilt {
					t.Errorf("looks rebuilt: got %t", got)
				}
			}
		})
	}
}

func TestCA(t *testing.T) {
	ca := fixture.CA("a")
	if got := same.CA(ca, bytes.ReplaceAll(ca, []byte("\n"), []byte("\r\n"))); got != same.Yes {
		t.Errorf("other line ends: got %s", got)
	}
	if got := same.CA(ca, []byte(fixture.Base64(ca))); got != same.CannotTell {
		t.Errorf("text that is not PEM: got %s", got)
	}
}

func TestNamesakes(t *testing.T) {
	if !same.Namesakes(gke("p", "a"), gke("", "a")) {
		t.Error("a missing project must not tell namesakes apart")
	}
	if same.Namesakes(gke("p", "a"), gke("q", "a")) {
		t.Error("two projects must tell namesakes apart")
	}
	if same.Namesakes(gke("p", ""), gke("p", "")) {
		t.Error("clusters without names are no namesakes")
	}
}
