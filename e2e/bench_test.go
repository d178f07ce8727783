//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// race times whole processes. They take turns, so that all meet the same load.
type race struct {
	*testing.B

	times map[string][]time.Duration
}

func newRace(b *testing.B) race {
	b.Helper()
	syscall.Sync()
	return race{b, map[string][]time.Duration{}}
}

// run times a program on the user's PATH, whose output must have a text in it.
func (r race) run(what string, u user, want string, argv ...string) {
	r.Helper()
	cmd := exec.Command(filepath.Join(u.home, "bin", argv[0]), argv[1:]...)
	cmd.Env, cmd.Dir = u.env, u.dir
	start := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
		r.Fatalf("%v: %v; want %q in:\n%.2000s", argv, err, want, out)
	}
	r.times[what] = append(r.times[what], time.Since(start))
}

func (r race) median(what string) float64 {
	return slices.Sorted(slices.Values(r.times[what]))[len(r.times[what])/2].Seconds() * 1000
}

// report gives each median, and the ratios that are named as "slow/fast".
func (r race) report(ratios ...string) {
	r.ReportMetric(0, "ns/op")
	for what := range r.times {
		r.ReportMetric(r.median(what), "ms/"+what)
	}
	for _, ratio := range ratios {
		slow, fast, _ := strings.Cut(ratio, "/")
		r.ReportMetric(r.median(slow)/r.median(fast), ratio)
	}
}

// afresh returns the user with an empty kubeconfig.
func (u user) afresh() user { return u.with("KUBECONFIG=" + filepath.Join(u.TempDir(), "config")) }

const ours = "kubectl-tfctx"

func BenchmarkSwitch(b *testing.B) {
	for _, contexts := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(contexts), func(b *testing.B) {
			// Both start from the same file, as kubectl writes it.
			u := newUser(b)
			u.write("state", string(fixture.State("fleet", 1, fleet(contexts, 1)...)))
			u.run("kubectl tfctx sync state && kubectl config use-context cluster-2 && cp .kube/config theirs")
			theirs, r := u.with("KUBECONFIG=theirs"), newRace(b)
			for i := range 30 {
				name := fmt.Sprint("cluster-", i%2)
				r.run("use", u, name, ours, "use", name)
				r.run("complete", u, name, ours, "__complete", "use", "")
				r.run("plugin", u, "cluster-2", "kubectl", "tfctx", "use", "cluster-2")
				r.run("kubectl", theirs, name, "kubectl", "config", "use-context", name)
			}
			r.report("kubectl/use", "use/complete")
		})
	}
}

// fleet returns EKS clusters whose CAs are of a real one's size, dealt over some regions.
func fleet(n, regions int) []fixture.Cluster {
	clusters := make([]fixture.Cluster, n)
	for i := range clusters {
		ca := slices.Repeat(fixture.CA(fmt.Sprint(i)), 3)
		clusters[i] = fixture.Cluster(fmt.Sprintf("eks:cluster-%d,region=us-east-%d,ca=%s", i, 1+i%regions, fixture.Base64(ca)))
	}
	return clusters
}

func BenchmarkDiscover(b *testing.B) {
	const clusters = 100
	u, r := newUser(b).before(&fixture.Cloud{PageSize: 100}, fleet(clusters, 1)...).with("AWS_REGION=us-east-1"), newRace(b)
	var loop time.Duration
	for i := range clusters {
		r.run("aws", u, "Added", "aws", "eks", "update-kubeconfig", "--name", fmt.Sprint("cluster-", i))
		if loop += r.times["aws"][i]; i%10 == 0 {
			r.run("sync", u.afresh(), "100 added", ours, "sync", "--cloud", "aws")
		}
	}
	r.times["aws"] = []time.Duration{loop}
	r.report("aws/sync")
}

func BenchmarkSlowCloud(b *testing.B) {
	const rounds = 3
	cloud := &fixture.Cloud{PageSize: 100, Latency: 100 * time.Millisecond}
	u, r := newUser(b).before(cloud, fleet(1000, 10)...), newRace(b)
	for range rounds {
		r.run("sync", u.afresh(), "1000 added", ours, "sync", "--cloud", "aws", "--aws-region", "all")
	}
	// One call after another would take at least this.
	r.times["serial"] = []time.Duration{time.Duration(len(cloud.Calls())/rounds) * cloud.Latency}
	r.report("serial/sync")
}

func BenchmarkToken(b *testing.B) {
	u, r := newUser(b), newRace(b)
	for range 30 {
		r.run("aws", u, "k8s-aws-v1.", "aws", "eks", "get-token", "--region", "us-east-1", "--cluster-name", "prod")
		r.run("token", u, "k8s-aws-v1.", ours, "token", "eks", "--region", "us-east-1", "--cluster-name", "prod")
	}
	r.report("aws/token")
}

// BenchmarkS3 has a stack with the aws provider, which Terraform checks before it pulls, and one with none.
func BenchmarkS3(b *testing.B) {
	for _, name := range []string{"eks", "bare"} {
		b.Run(name, func(b *testing.B) {
			u := newUser(b).with(awsEnv()...).in("stack")
			if u.write("main.tf", clusterOutput("app")); name == "eks" {
				u.run("cp " + stack(b, "eks") + "/{main.tf,terraform.tfstate} .")
			}
			u.write("backend.tf", "terraform {\n  "+u.s3Backend("bench-"+name)+"\n}\n")
			u.run("terraform init -force-copy && terraform apply -auto-approve")
			r := newRace(b)
			for range 15 {
				r.run("pull", u, "lineage", "terraform", "state", "pull")
				r.run("sync", u.afresh(), " added", ours, "sync")
				r.run("start", u, ours, ours, "version")
			}
			r.report("pull/sync", "pull/start")
		})
	}
}

func BenchmarkSlowRoots(b *testing.B) {
	const rounds = 5
	cloud := &fixture.Cloud{Latency: 50 * time.Millisecond}
	u := newUser(b).before(cloud).in("repo")
	for i, cluster := range fleet(200, 1) {
		u.write(fmt.Sprint(i, "/main.tf"), fmt.Sprintf("terraform {\n  backend \"s3\" {\n    bucket = \"acme\"\n    key = \"%d\"\n  }\n}\n", i))
		cloud.Put(fmt.Sprint("s3://acme/", i), fixture.State(fmt.Sprint(i), 1, cluster))
	}
	r := newRace(b)
	for range rounds {
		r.run("sync", u.afresh(), "200 added", ours, "sync", "--recursive")
	}
	r.times["serial"] = []time.Duration{time.Duration(len(cloud.Calls())/rounds) * cloud.Latency}
	r.report("serial/sync")
}

// writeRoot makes one that has a cluster in a module, and the aws and kubernetes providers.
func (u user) writeRoot() {
	for _, root := range fixture.Roots("../testdata/doctor") {
		if root.Name == "near-data-source-of-the-same" {
			root.Write(u.dir)
		}
	}
}

func BenchmarkDoctor(b *testing.B) {
	u := newUser(b).in("one")
	u.writeRoot()
	u.run("terraform init")
	for _, n := range []int{50, 500} {
		for i := range n {
			u.in(fmt.Sprint(n, "/", i)).writeRoot()
		}
	}
	r := newRace(b)
	for range 10 {
		r.run("validate", u, "Success", "terraform", "validate")
		r.run("doctor", u, "1 provider in 1 root", ours, "doctor")
		r.run("50", u.in("50"), "in 50 roots", ours, "doctor", "--recursive")
		r.run("500", u.in("500"), "in 500 roots", ours, "doctor", "--recursive")
	}
	r.report("validate/doctor", "500/50")
}

// BenchmarkDoctorFleet has as many contexts as roots. Ten times as many of both may take twelve times as long.
func BenchmarkDoctorFleet(b *testing.B) {
	const pinned = "config_path = \"~/.kube/config\"\nconfig_context = \"cluster-NUMBER\""
	const literal = `host = "https://cluster-NUMBER-1.gr7.us-east-1.eks.amazonaws.com"`
	for _, kind := range []struct{ name, settings, want string }{
		{"pinned", pinned, "(context cluster-1)"},
		{"misspelt", strings.Replace(pinned, "cluster-", "the-cluster-", 1), "It has cluster-1"},
		{"current", `config_path = "~/.kube/config"`, "follows-current-context"},
		{"literal", literal, "(context cluster-1)"},
		{"units", pinned, "(context cluster-1)"},
	} {
		b.Run(kind.name, func(b *testing.B) {
			users := map[string]user{}
			for _, n := range []int{100, 1000} {
				u := newUser(b)
				u.write("state", string(fixture.State("fleet", 1, fleet(n, 1)...)))
				u.run("kubectl tfctx sync state && kubectl tfctx use cluster-1")
				for i := range n {
					code := "provider \"kubernetes\" {\n" + strings.ReplaceAll(kind.settings, "NUMBER", fmt.Sprint(i)) + "\n}\n" + configMap("a", "kubernetes")
					root := u.in(fmt.Sprint("repo/", i))
					if kind.name == "units" {
						root.write("terragrunt.hcl", "")
						root.write("terraform.tfstate", string(fixture.State("unit", 1)))
					}
					root.write("main.tf", code)
				}
				users[fmt.Sprint(n)] = u.in("repo")
			}
			r := newRace(b)
			for range 7 {
				for n, u := range users {
					r.run(n, u, kind.want, ours, "doctor", "--recursive")
				}
			}
			r.report("1000/100")
		})
	}
}

func BenchmarkStatus(b *testing.B) {
	_, beta := servers()
	u := newUser(b).withContexts().in("stack")
	var instances []string
	for i := range 1000 {
		var made struct{ Metadata json.RawMessage }
		reply, err := beta.client.Post(beta.url()+configMaps, "application/json", strings.NewReader(fmt.Sprintf(`{"metadata": {"name": "many-%d"}}`, i)))
		must(err)
		must(errors.Join(json.NewDecoder(reply.Body).Decode(&made), reply.Body.Close()))
		instances = append(instances, fmt.Sprintf(`{"index_key": %d, "attributes": {"metadata": [%s]}}`, i, made.Metadata))
	}
	u.write("main.tf", followingProviders+`resource "kubernetes_config_map_v1" "many" { count = 1000 }`)
	u.write("terraform.tfstate", `{"version": 4, "lineage": "a", "resources": [{"mode": "managed", "type": "kubernetes_config_map_v1", "name": "many", "instances": [`+
		strings.Join(instances, ",")+`]}]}`)
	r := newRace(b)
	for range 20 {
		r.run("get", u, "many-999", "kubectl", "get", "configmaps")
		r.run("status", u, "1000 present", ours, "status")
	}
	r.report("status/get")
}

func BenchmarkDeadFleet(b *testing.B) {
	silent := got(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { must(silent.Close()) }()
	u, r := newUser(b), newRace(b)
	var clusters []fixture.Cluster
	for i := range 50 {
		clusters = append(clusters, fixture.Cluster(fmt.Sprintf("eks:dead-%d,server=https://%s", i, silent.Addr())))
	}
	u.write("state", string(fixture.State("a", 1, clusters...)))
	u.run("kubectl tfctx sync state && ln -s /bin/sh bin/sh")
	r.run("status", u, "exit 3", "sh", "-c", "kubectl-tfctx status --all --no-cloud --timeout 2s; echo exit $?")
	r.times["timeout"] = []time.Duration{2 * time.Second}
	r.report("status/timeout")
}
