//go:build e2e

package e2e

import (
	"os"
	"testing"
	"time"

	"k8s.io/client-go/tools/clientcmd"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

// awaitSize returns once the kubeconfig's size is one that is wanted, or the writer has ended.
func (u user) awaitSize(wanted func(int64) bool, ended <-chan struct{}) (wasSeen bool) {
	for {
		select {
		case <-ended:
			return false
		case <-time.After(200 * time.Microsecond):
		}
		if wanted(got(os.Stat(u.kubeconfig())).Size()) {
			return true
		}
	}
}

// The aws CLI empties the kubeconfig, and then fills it a few kilobytes at a time.
// Each round starts one of our commands in that gap.
func TestNothingIsLostWhileAWSWrites(t *testing.T) {
	const contexts = 60
	u := newUser(t).before(&fixture.Cloud{PageSize: 100}, "eks:theirs").with("AWS_REGION=us-east-1")
	u.write("fleet", string(fixture.State("fleet", 1, fleet(contexts, 1)...)))
	u.write("extra", string(fixture.State("extra", 1, "eks:extra")))
	u.run("kubectl-tfctx sync fleet --use --include cluster-0 && kubectl-tfctx sync fleet")
	before := got(clientcmd.LoadFromFile(u.kubeconfig()))
	fullSize := got(os.Stat(u.kubeconfig())).Size()

	gaps := []func(int64) bool{
		func(size int64) bool { return size == 0 },
		func(size int64) bool { return size > 0 && size < fullSize/2 },
		func(size int64) bool { return size > fullSize*3/4 && size < fullSize*9/10 },
	}
	commands := []string{"sync extra", "use cluster-1", "ns shop", "undo"}
	roundsInGap := 0
	for round := range 2 * len(gaps) * len(commands) {
		aws := u.command("aws eks update-kubeconfig --name theirs --alias theirs")
		ended := make(chan struct{})
		var awsErr error
		go func() {
			awsErr = aws.Run()
			close(ended)
		}()
		if u.awaitSize(gaps[round%len(gaps)], ended) {
			roundsInGap++
		}
		command := commands[round%len(commands)]
		out, err := u.command("kubectl-tfctx " + command).CombinedOutput()
		<-ended

		after := got(clientcmd.LoadFromFile(u.kubeconfig()))
		for name, c := range before.Contexts {
			if after.Contexts[name] == nil || after.Clusters[c.Cluster] == nil || after.AuthInfos[c.AuthInfo] == nil {
				t.Fatalf("round %d: %s has lost %s, and left %d contexts:\n%s", round, command, name, len(after.Contexts), out)
			}
		}
		if err != nil || awsErr != nil || after.Contexts["theirs"] == nil {
			t.Fatalf("round %d: %s: %v; aws: %v\n%s", round, command, err, awsErr, out)
		}
	}
	t.Logf("%d rounds began while aws was writing", roundsInGap)
	if roundsInGap == 0 {
		t.Error("no round began while aws was writing")
	}
}
