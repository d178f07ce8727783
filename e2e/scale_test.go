//go:build e2e

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// writeState writes one of about some size, with a cluster among resources of no interest.
func (u user) writeState(size int) {
	f := got(os.Create(filepath.Join(u.dir, "terraform.tfstate")))
	out := bufio.NewWriter(f)
	head, tail, _ := strings.Cut(string(fixture.State("big", 1, fleet(1, 1)...)), `"resources": [`)
	const provider = `"provider": "provider[\"registry.terraform.io/hashicorp/aws\"]", "instances"`
	fmt.Fprint(out, head, `"resources": [`)
	for i := 0; size > 0; i++ {
		resource := fixture.Resource("managed", "aws_iam_policy", fmt.Sprint("p", i), `{"tags": {"a": "b"}, "policy": `+fixture.Quote(strings.Repeat(`{"Effect": "Allow"},`, 50))+`}`)
		size -= got(fmt.Fprintln(out, strings.Replace(resource, `"instances"`, provider, 1)+","))
	}
	fmt.Fprint(out, strings.Replace(tail, `"instances"`, provider, 1))
	must(out.Flush())
	must(f.Close())
}

func BenchmarkOrdinaryState(b *testing.B) {
	u := newUser(b).withReleased().in("stack")
	u.writeState(150_000)
	u.write("main.tf", "")
	r := newRace(b)
	for range 30 {
		r.run("output", u, "{}", "terraform", "output", "-json")
		r.run("sync", u.afresh(), "1 added", ours, "sync")
		r.run(released, u.afresh(), "1 added", released, "sync")
	}
	r.report("output/sync", "sync/released")
}

func BenchmarkManyClusters(b *testing.B) {
	u := newUser(b)
	for _, n := range []int{100, 1000, 10000} {
		u.write(fmt.Sprint(n), string(fixture.State("fleet", 1, fleet(n, 1)...)))
	}
	r := newRace(b)
	for range 5 {
		for _, n := range []string{"100", "1000", "10000"} {
			fresh := u.afresh()
			if r.run(n, fresh, n+" added", ours, "sync", n); n == "1000" {
				r.run("kubectl", fresh, "cluster-1", "kubectl", "config", "use-context", "cluster-1")
			}
		}
	}
	r.report("1000/kubectl", "1000/100", "10000/1000")
}

// peak returns the most memory, in MiB, that a run of ours has held. The kernel's
// own figure for a child would start from that of the tests.
func (u user) peak(args string) float64 {
	u.Helper()
	out := u.run("/usr/bin/time -f %M kubectl-tfctx " + args + " 2>&1 || true")
	u.Log(out)
	return got(strconv.ParseFloat(out[strings.LastIndex(out, "\n")+1:], 64)) / 1024
}

func BenchmarkHugeState(b *testing.B) {
	u := newUser(b).in("stack")
	u.writeState(200_000_000)
	b.ReportMetric(u.peak("sync"), "MiB")
	b.ReportMetric(0, "ns/op")
	u.want("kubectl tfctx list", "cluster-0")
}
