//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// BenchmarkSwitch times whole processes, taking turns so that all meet the same
// load, and reports each one's median and how it compares with kubectl's.
func BenchmarkSwitch(b *testing.B) {
	for _, contexts := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(contexts), func(b *testing.B) {
			home, program, kubectl := b.TempDir(), os.Getenv(programVar), tool("kubernetes", "kubectl")
			run := func(config string, argv ...string) time.Duration {
				cmd := exec.Command(argv[0], argv[1:]...)
				cmd.Env = []string{"HOME=" + home, "KUBECONFIG=" + filepath.Join(home, config), "PATH=" + filepath.Dir(program)}
				start := time.Now()
				if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "cluster-") {
					b.Fatalf("%v: %v\n%s", argv, err, out)
				}
				return time.Since(start)
			}
			// Both start from the same file, as kubectl writes it.
			run("theirs", program, "sync", writeFile(filepath.Join(home, "state"), fleet(contexts)))
			run("theirs", kubectl, "config", "use-context", "cluster-2")
			writeFile(filepath.Join(home, "ours"), string(got(os.ReadFile(filepath.Join(home, "theirs")))))
			syscall.Sync()

			times := map[string][]time.Duration{}
			for i := 0; b.Loop(); i++ {
				name := fmt.Sprint("cluster-", i%2)
				times["use"] = append(times["use"], run("ours", program, "use", name))
				times["complete"] = append(times["complete"], run("ours", program, "__complete", "use", ""))
				times["plugin"] = append(times["plugin"], run("ours", kubectl, "tfctx", "use", "cluster-2"))
				times["kubectl"] = append(times["kubectl"], run("theirs", kubectl, "config", "use-context", name))
			}
			median := func(what string) float64 {
				return slices.Sorted(slices.Values(times[what]))[len(times[what])/2].Seconds() * 1000
			}
			b.ReportMetric(0, "ns/op")
			for what := range times {
				b.ReportMetric(median(what), "ms/"+what)
			}
			b.ReportMetric(median("kubectl")/median("use"), "kubectl/use")
			b.ReportMetric(median("use")/median("complete"), "use/complete")
		})
	}
}

// fleet returns a state of EKS clusters whose CAs are of a real one's size.
func fleet(n int) string {
	clusters := make([]fixture.Cluster, n)
	for i := range clusters {
		ca := slices.Repeat(fixture.CA(fmt.Sprint(i)), 3)
		clusters[i] = fixture.Cluster(fmt.Sprintf("eks:cluster-%d,ca=%s", i, fixture.Base64(ca)))
	}
	return string(fixture.State("fleet", 1, clusters...))
}
