//go:build e2e

package e2e

import (
	"fmt"
	"testing"
)

// BenchmarkCheck reads plans that create ConfigMaps. Ten times as many may take twelve times as long.
func BenchmarkCheck(b *testing.B) {
	u := newUser(b).withContexts().in("stack")
	u.write("main.tf", kubernetesBlock(fileSetting)+`variable "n" {}
resource "kubernetes_config_map_v1" "many" {
  count = var.n
  metadata { name = "many-${count.index}" }
}
`)
	u.run("terraform init")
	sizes := []int{10, 1000, 10_000}
	for _, n := range sizes {
		u.run(fmt.Sprintf("terraform plan -out plan-%[1]d -var n=%[1]d >/dev/null", n))
	}
	r := newRace(b)
	for range 5 {
		for _, n := range sizes {
			plan := fmt.Sprint("plan-", n)
			r.run(fmt.Sprint("check-", n), u, fmt.Sprint(n, " to add"), ours, "check", plan, "--expect", "beta")
			r.run(fmt.Sprint("show-", n), u, "resource_changes", "terraform", "show", "-json", plan)
		}
	}
	r.report("show-10/check-10", "show-1000/check-1000", "show-10000/check-10000", "check-10000/check-1000")
}
