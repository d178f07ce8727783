package plan_test

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"slices"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"
	"pgregory.net/rapid"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/history"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

// drawSources returns states that overlap and disagree as much as possible.
func drawSources(t *rapid.T) []source.Source {
	pick := func(options ...string) string { return rapid.SampledFrom(options).Draw(t, "choice") }
	var sources []source.Source
	for _, key := range rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"/a", "/b", "/c"}), 1, 3, rapid.ID).Draw(t, "keys") {
		var clusters []fixture.Cluster
		for _, name := range rapid.SliceOfDistinct(rapid.SampledFrom([]string{"eks:x", "eks:y", "kind:z"}), rapid.ID).Draw(t, "clusters") {
			clusters = append(clusters, fixture.Cluster(name+pick("", "", ",as=data", ",as=output")+pick("", "", ",build=2", ",build=3")))
		}
		data := fixture.State(pick(key, key, "shared"), rapid.IntRange(1, 2).Draw(t, "serial"), clusters...)
		state, err := tfstate.Read(bytes.NewReader(data), platform.Wants)
		if err != nil {
			t.Fatal(err)
		}
		sources = append(sources, source.Source{Scan: platform.Scan(state, key)})
	}
	if build := pick("", "", ",build=1", ",build=2"); build != "" {
		state, _ := tfstate.Read(bytes.NewReader(fixture.State("x", 0, fixture.Cluster("eks:x"+build))), platform.Wants)
		scan := platform.Scan(state, "aws://")
		scan.Source.Lineage = ""
		scan.Sightings[0].Origin = cluster.Origin{Source: scan.Source, Address: "x", Rank: cluster.Cloud}
		scan.Sightings = scan.Sightings[:rapid.IntRange(0, 1).Draw(t, "in the cloud")]
		sources = append(sources, source.Source{Scan: scan, IsCloud: true})
	}
	return sources
}

// sync goes through the file format, as a real run does.
func sync(t *rapid.T, file string, past *history.History, sources []source.Source) (string, *api.Config) {
	config, err := clientcmd.Load([]byte(file))
	if err != nil {
		t.Fatal(err)
	}
	plan.Sync(config, sources, plan.Options{
		History:       past,
		ChooseLogin:   func(q plan.LoginQuestion) platform.Options { return q.Options },
		IsMissingFile: func(string) bool { return false },
	})
	data, err := clientcmd.Write(*config)
	if err != nil {
		t.Fatal(err)
	}
	return string(data), config
}

const foreign = `
clusters: [{name: tfctx_x, cluster: {server: "https://mine"}}]
users: [{name: tfctx_x, user: {token: mine}}]
contexts: [{name: "y", context: {cluster: tfctx_x, user: tfctx_x}}]
current-context: "y"
`

func TestSyncInvariants(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		file := foreign
		past := &history.History{}
		for range rapid.IntRange(1, 4).Draw(t, "runs") {
			sources := drawSources(t)
			earlier := past.Clone()
			once, config := sync(t, file, past, sources)
			slices.Reverse(sources)
			if reversed, _ := sync(t, file, earlier, sources); reversed != once {
				t.Fatalf("the order of sources matters:\n%s\nagainst:\n%s", once, reversed)
			}
			if twice, _ := sync(t, once, past, sources); twice != once {
				t.Fatalf("a second run changes:\n%s\ninto:\n%s", once, twice)
			}
			mine := config.Contexts["y"]
			got := fmt.Sprint(config.CurrentContext, config.Clusters[mine.Cluster].Server, config.AuthInfos[mine.AuthInfo].Token, len(mine.Extensions))
			if got != "yhttps://minemine0" {
				t.Fatalf("an unmarked entry changed:\n%s", once)
			}
			if err := clientcmd.Validate(*config); err != nil {
				t.Fatal(err)
			}
			file = once
		}
	})
}
