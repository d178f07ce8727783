package problem_test

import (
	"fmt"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

func TestASlipIsFoundAmongManyNames(t *testing.T) {
	all := []string{"café", "payments-prod"}
	for i := range 1000 {
		all = append(all, fmt.Sprint("cluster-", i))
	}
	names := problem.NewNames(all)
	for word, want := range map[string]string{
		"clustr-512": "cluster-512", "kluster-77": "cluster-77", "payments-prdo": "payments-prod", "payments": "payments-prod", "kafé": "café",
	} {
		if got := names.Nearest(word); len(got) == 0 || got[0] != want {
			t.Errorf("%s: got %q, want %s first", word, got, want)
		}
	}
	if got := problem.NewNames(nil).Nearest("prod"); len(got) > 0 {
		t.Errorf("got %q from no names", got)
	}
}
