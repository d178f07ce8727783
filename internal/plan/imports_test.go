package plan_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestThePlanLinksNoSDK(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	linked := strings.Fields(string(out))
	if !slices.Contains(linked, "github.com/tfctx/kubectl-tfctx/internal/contexts") {
		t.Fatal("the plan no longer links the contexts, which then need a test of their own")
	}
	for _, name := range linked {
		for _, sdk := range []string{"github.com/aws/", "github.com/Azure/", "google.golang.org/api", "cloud.google.com/"} {
			if strings.HasPrefix(name, sdk) {
				t.Errorf("it links %s", name)
			}
		}
	}
}
