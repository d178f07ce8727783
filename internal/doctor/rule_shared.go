package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// sharing describes the modules that each make a cluster, and write through one provider.
type sharing struct {
	// modules has one module for each of the clusters.
	modules  []*tfeval.Module
	clusters []wiring.Cluster
	// writesAWSAuth is set if any of them writes aws-auth, which is always for its own cluster.
	writesAWSAuth bool
	// anyInherits is set if any of them gets the provider without naming it.
	anyInherits bool
}

func sharedProvider(p *wiring.Provider) []Finding {
	s := findSharing(p)
	if len(s.modules) < 2 || p.Spec.ManagesOtherClusters || p.Target.Kind == wiring.Unconfigured {
		return nil
	}
	var names []string
	for _, m := range s.modules {
		names = append(names, m.Address)
	}
	f := Finding{
		Severity:  Error,
		Message:   fmt.Sprintf("%s each make a cluster, and all write through %s, which reaches only one.", problem.All(names), p.Address),
		Terraform: `configmaps "aws-auth" already exists`,
	}
	if s.mayBeHub(p) {
		f.Severity = Note
		f.Message += " That is none of theirs, and may be a hub that they register with."
	}
	f.Advice, f.Fix = s.remedy(p)
	return []Finding{f}
}

func findSharing(p *wiring.Provider) sharing {
	var s sharing
	for _, user := range p.Users {
		m, made := clusterModuleOf(p.Wiring, user)
		if m == nil || !user.IsManaged() || !user.Certain {
			continue
		}
		if user.Block.Labels[1] == "aws_auth" || user.Config.Get("metadata").Get("name").Text() == "aws-auth" {
			s.writesAWSAuth = true
		}
		if !m.IsPassed(p.Type) && !user.Block.Has("provider") {
			s.anyInherits = true
		}
		if c := p.Wiring.ClusterOf(made); !slices.ContainsFunc(s.clusters, c.Is) {
			s.modules = append(s.modules, m)
			s.clusters = append(s.clusters, c)
		}
	}
	return s
}

// mayBeHub reports whether the modules may mean to write into a cluster that is none of theirs.
func (s sharing) mayBeHub(p *wiring.Provider) bool {
	mayBeTheirs := slices.ContainsFunc(s.clusters, func(c wiring.Cluster) bool { return !c.Differs(p.Cluster) })
	isSurelyAnother := !mayBeTheirs && p.Target.Kind != wiring.FollowsEnvironment
	if isSurelyAnother && !s.writesAWSAuth {
		return true
	}
	// A provider that every module names was chosen on purpose.
	return !s.anyInherits && !slices.ContainsFunc(s.clusters, p.Cluster.Is)
}

func (s sharing) remedy(p *wiring.Provider) (advice, fix string) {
	var fixes []string
	for i, m := range s.modules {
		top := m.Top()
		isRepeated := top.Call.Has("count") || top.Call.Has("for_each")
		sharesCall := slices.ContainsFunc(s.modules[:i], top.Contains)
		if isRepeated || sharesCall {
			fromOtherStack := wiring.Cluster{Facts: same.Facts{Identity: s.clusters[i].Identity}}
			return "The instances of one call cannot have different providers. Move what they write to a stack for each cluster, with this block.",
				rewire(p, fromOtherStack)
		}
		fixes = append(fixes, supplyProvider(p.Wiring, top, s.clusters[i], p.Type))
	}
	return "Give each call a provider for its own cluster.", strings.Join(fixes, "\n")
}
