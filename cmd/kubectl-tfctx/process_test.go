package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	if err != nil {
		return -1
	}
	return 0
}

// scratch is a home directory with a kubeconfig of its own.
type scratch struct {
	*testing.T

	home, config string
}

const foreign = "# mine\napiVersion: v1\nkind: Config\ncontexts:\n- name: mine # stays\n  context: {cluster: c, user: u}\n"

func newScratch(t *testing.T) scratch {
	t.Helper()
	s := scratch{T: t, home: t.TempDir()}
	s.config = s.write(".kube/config", []byte(foreign))
	return s
}

func (s scratch) write(name string, data []byte) string {
	s.Helper()
	path := filepath.Join(s.home, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, data, 0o600)); err != nil {
		s.Fatal(err)
	}
	// A fresh kubeconfig that lacks its clusters would be waited for.
	if err := os.Chtimes(path, time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		s.Fatal(err)
	}
	return path
}

func (s scratch) read() []byte {
	s.Helper()
	data, err := os.ReadFile(s.config)
	if err != nil {
		s.Fatal(err)
	}
	return data
}

func (s scratch) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(s.Context(), program, args...)
	cmd.Env, cmd.Dir = append(raceOptions(), "HOME="+s.home, "PATH="+os.Getenv("PATH")), s.home
	return cmd
}

func (s scratch) run(args ...string) string {
	s.Helper()
	out, err := s.command("kubectl-tfctx", args...).CombinedOutput()
	if err != nil {
		s.Fatalf("%v: %v\n%s", args, err, out)
	}
	return string(out)
}

// fleet writes a state with n clusters.
func (s scratch) fleet(n int) string {
	clusters := make([]fixture.Cluster, n)
	for i := range clusters {
		clusters[i] = fixture.Cluster(fmt.Sprintf("eks:c%d", i))
	}
	return s.write("fleet.tfstate", fixture.State("fleet", 1, clusters...))
}

func (s scratch) wantOnlyConfig() {
	s.Helper()
	if left, _ := filepath.Glob(filepath.Join(s.home, ".kube", "*")); len(left) != 1 {
		s.Fatalf("files beside the kubeconfig: %v", left)
	}
}

func TestSyncsAtOnceAllLand(t *testing.T) {
	t.Parallel()
	const writers = 20
	s := newScratch(t)
	var running []*exec.Cmd
	for i := range writers {
		// All want the same name, so each plan depends on those before it.
		state := fixture.State(fmt.Sprint("lineage", i), 1, fixture.Cluster(fmt.Sprintf("eks:prod,account=%012d", i)))
		cmd := s.command("kubectl-tfctx", "sync", s.write(fmt.Sprint(i, ".tfstate"), state))
		cmd.Stderr = &bytes.Buffer{}
		running = append(running, cmd)
	}
	for _, cmd := range running {
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
	}
	for _, cmd := range running {
		if err := cmd.Wait(); err != nil {
			t.Errorf("%v: %s", err, cmd.Stderr)
		}
	}

	config, err := clientcmd.Load(s.read())
	if err != nil {
		t.Fatal(err)
	}
	servers := map[string]bool{}
	for name, c := range config.Contexts {
		if name != "mine" {
			servers[config.Clusters[c.Cluster].Server] = true
		}
	}
	if len(servers) != writers || !bytes.HasPrefix(s.read(), []byte(foreign)) {
		t.Errorf("%d of %d clusters landed:\n%s", len(servers), writers, s.read())
	}
	s.wantOnlyConfig()
}

func TestKillLeavesOldOrNew(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	state := s.fleet(20)
	s.run("sync", state)
	updated := s.read()

	// Each kill is aimed by a file that shows how far the write has come.
	lock := s.config + ".lock"
	stages := []string{lock + ".tfctx", lock, filepath.Join(s.home, ".kube", ".config.tfctx-new")}
	random := rand.New(rand.NewPCG(1, 2))
	locksLeft := 0
	for i := 0; i < 45 || locksLeft == 0 && i < 1000; i++ {
		s.write(".kube/config", []byte(foreign))
		killAt(t, s.command("kubectl-tfctx", "sync", state), stages[i%len(stages)], time.Duration(random.IntN(2000))*time.Microsecond)

		if got := s.read(); string(got) != foreign && !bytes.Equal(got, updated) {
			t.Fatalf("kill %d left neither the old file nor the new:\n%s", i, got)
		}
		if holder, err := os.ReadFile(lock); err == nil {
			locksLeft++
			if !strings.HasPrefix(string(holder), "kubectl-tfctx, process ") {
				t.Fatalf("the lock does not name its holder: %q", holder)
			}
		}
		s.write(".kube/config", []byte(foreign))
		if out := s.run("sync", state); strings.Contains(out, "waiting") || !bytes.Equal(s.read(), updated) {
			t.Fatalf("the run after kill %d did not go straight through:\n%s", i, out)
		}
		s.wantOnlyConfig()
	}
	if locksLeft == 0 {
		t.Error("no kill landed while the lock was held")
	}
}

// killAt kills a command a moment after a file appears, unless it ends first.
func killAt(t *testing.T, cmd *exec.Cmd, path string, delay time.Duration) {
	t.Helper()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case <-done:
			return
		default:
		}
		if _, err := os.Lstat(path); err == nil {
			time.Sleep(delay)
			_ = cmd.Process.Kill()
			<-done
			return
		}
	}
}

func TestFileSizeLimitKeepsOldFile(t *testing.T) {
	t.Parallel()
	s := newScratch(t)
	state := s.fleet(20)
	fail := func(args string) {
		t.Helper()
		before := s.read()
		out, err := s.command("sh", "-c", "ulimit -f 8 && exec kubectl-tfctx "+args).CombinedOutput()
		if exitCode(err) != 1 || !strings.Contains(string(out), "free some space") || !bytes.Equal(s.read(), before) {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
		s.wantOnlyConfig()
	}
	fail("sync " + state) // the backup does not fit
	s.run("sync", state)
	fail("use c1") // the kubeconfig does not fit
}
