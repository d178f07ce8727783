//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

func TestNamesSurviveAWS(t *testing.T) {
	names := strings.Fields("1e3 0o17 0O17 0X1F 089 yes y off 123 true")
	var clusters []fixture.Cluster
	for _, name := range names {
		clusters = append(clusters, fixture.Cluster("eks:"+name))
	}
	u := newUser(t).before(&fixture.Cloud{PageSize: 100}, "eks:theirs").with("AWS_REGION=us-east-1")
	u.write("state", string(fixture.State("a", 1, clusters...)))
	u.run("kubectl tfctx sync state && aws eks update-kubeconfig --name theirs")

	if listed := strings.Fields(u.run("kubectl config get-contexts -o name")); len(listed) != len(names)+1 {
		t.Errorf("kubectl has the contexts %q", listed)
	}
	u.want("kubectl tfctx sync state 2>&1", fmt.Sprint(len(names), " unchanged"))
}
