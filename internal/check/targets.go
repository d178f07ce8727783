package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/planfile"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// This file judges where each provider goes.

// isSettled reports whether it is known which cluster the provider reaches, though that may not exist yet.
func (u *use) isSettled() bool {
	switch u.target.Kind {
	case wiring.Known:
		return true
	case wiring.FollowsEnvironment:
		return len(u.Cluster.Servers) > 0
	case wiring.AfterApply:
		return u.Cluster.IsMade()
	default:
		return false
	}
}

// addPlanToTarget adds the name of a cluster that the plan makes, and doubts a kubeconfig that the plan writes.
func (c *checker) addPlanToTarget(u *use) {
	if u.Cluster.IsMade() && u.target.Name == "" {
		u.target.Name = c.changes[u.Cluster.Resource.Address].PlannedName
	}
	if !u.Effective(wiring.Host).IsEmpty() || u.target.Kind == wiring.AfterApply {
		return
	}
	for _, writer := range u.Kubeconfig.Writers {
		action := c.changes[writer.Address].Action
		if action == planfile.Create || action == planfile.Update || action == planfile.Replace {
			u.target = wiring.Target{Kind: wiring.Unknown, Reference: writer.Address, Reason: "writes its kubeconfig during the apply"}
			return
		}
	}
}

func (c *checker) checkTarget(u *use, expectations []expectation) {
	if c.plan != nil {
		c.addPlanToTarget(u)
	}
	if doubt := u.CopyDoubt(); doubt != nil {
		c.leaveUnchecked("%s", doubt)
	}
	if !u.isSettled() {
		c.stopUnknown(u, whyUnsettled(u.target))
		return
	}
	for _, e := range expectations {
		patterns := e.patternsFor(u.Address)
		if len(patterns) == 0 {
			continue
		}
		if u.target.Kind == wiring.AfterApply && u.target.Name == "" {
			c.stopUnknown(u, "the name of "+u.target.Reference+" is known after apply")
			return
		}
		c.checkExpectation(u, patterns, e.origin)
	}
}

func (c *checker) stopUnknown(u *use, why string) {
	remedy := "give it what the apply gets, or check a saved plan"
	if c.plan != nil {
		remedy = "run check where the apply runs, with its kubeconfig and its variables"
	}
	c.stop(Unknown, u.At, problem.New("the cluster of %s is not known: %s", u.Address, why).Try(remedy, "to go ahead all the same, pass --allow unknown"))
}

func whyUnsettled(t wiring.Target) string {
	switch {
	case t.Kind == wiring.AfterApply:
		return t.Reference + " is known after apply"
	case t.Kind == wiring.FollowsEnvironment && t.Reason == "":
		return "it follows " + t.Reference + ", which leads to no cluster"
	default:
		return cmp.Or(t.Why(), "nothing configures it here")
	}
}

func (c *checker) checkExpectation(u *use, patterns []string, origin string) {
	fitting := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return !c.fits(u, pattern) })
	if len(fitting) == 0 {
		err := problem.New("%s reaches %s, and %s is expected%s", u.Address, describe(u.target), describePatterns(patterns), origin)
		c.stop(Unexpected, u.At, err.Try(remedyForUnexpected(u.target)))
		return
	}
	isUnambiguous := func(pattern string) bool { return len(c.clustersCalled(pattern, u)) < 2 }
	if !slices.ContainsFunc(fitting, isUnambiguous) {
		c.stop(Unexpected, u.At, problem.New("%s is expected%s, and that is the name of several of your clusters: %s", fitting[0], origin,
			strings.Join(c.clustersCalled(fitting[0], u), ", ")).Try("expect the ID or the server of the one that you mean"))
	}
}

func remedyForUnexpected(t wiring.Target) string {
	switch {
	case t.Kind == wiring.FollowsEnvironment:
		return "it follows " + t.Why() + "; change that, or pin the provider with: kubectl tfctx hcl CONTEXT"
	case t.Kind == wiring.AfterApply:
		return "a cluster that does not exist yet is judged by its name; if it is the right one, expect that name too"
	case t.Name == "" && t.Context == "":
		return "only its server is known here; if it is the right one, expect that URL, or sync a context for it"
	default:
		return "check the variables and the environment that the apply gets"
	}
}

// describePatterns leaves out the user and password that a URL may have.
func describePatterns(patterns []string) string {
	var printable []string
	for _, pattern := range patterns {
		scheme, rest, isURL := strings.Cut(pattern, "://")
		if isURL {
			pattern = scheme + "://" + rest[strings.LastIndex(rest, "@")+1:]
		}
		printable = append(printable, pattern)
	}
	return problem.Choices(printable)
}

// fits reports whether a pattern fits the name, the ID or the server of a provider's cluster, or a context for it.
func (c *checker) fits(u *use, pattern string) bool {
	names := []string{u.target.Name, u.target.ID(), u.target.Context}
	// The provider may read another kubeconfig than the user's.
	if u.Effective(wiring.Host).IsEmpty() && u.Effective(wiring.KubeconfigCluster).IsEmpty() && u.target.Kind != wiring.AfterApply {
		names = append(names, u.Kubeconfig.Context)
	}
	for _, near := range c.contexts.Near(u.Cluster.Facts) {
		if same.Cluster(near.Facts(), u.Cluster.Facts) == same.Yes {
			names = append(names, near.Name)
		}
	}
	for _, server := range u.Cluster.Servers {
		if !glob.IsPattern(pattern) && strings.Contains(pattern, "://") && same.ServerKey(server) == same.ServerKey(pattern) {
			return true
		}
		names = append(names, server)
	}
	return same.ID(pattern, u.target.ID()) == same.Yes || glob.Any([]string{pattern}, names...)
}

// clustersCalled returns the IDs of the different clusters that a name without wildcards stands for, with the provider's own first.
func (c *checker) clustersCalled(name string, u *use) []string {
	if glob.IsPattern(name) {
		return nil
	}
	var distinct []same.Facts
	var ids []string
	add := func(facts same.Facts, id string) {
		if !slices.ContainsFunc(distinct, func(other same.Facts) bool { return !areDifferent(facts, other) }) {
			distinct = append(distinct, facts)
			ids = append(ids, id)
		}
	}
	// A cluster that is known by its name alone may be any of the user's.
	if len(u.Cluster.Servers) > 0 || u.target.ID() != "" {
		add(u.Cluster.Facts, cmp.Or(u.target.ID(), describe(u.target)))
	}
	for _, known := range append(slices.Clone(c.contexts.WithClusterName(name)), c.contexts.Named(name)) {
		if known != nil && known.Cluster != nil && !known.IsStale() {
			add(known.Facts(), cmp.Or(known.Identity.ID(), known.Name+" at "+known.PrintableServer()))
		}
	}
	return ids
}

// areDifferent takes two servers for two clusters, unless a CA or a cluster's own name ties them, as for a tunnel.
func areDifferent(a, b same.Facts) bool {
	if answer := same.Cluster(a, b); answer != same.CannotTell {
		return answer == same.No
	}
	haveOneName := a.Name != "" && a.Name == b.Name
	return same.Server(a, b) == same.No && same.CA(a.CA, b.CA) != same.Yes && !haveOneName
}

// describe names a target in a sentence.
func describe(t wiring.Target) string {
	name := cmp.Or(t.Name, t.Context)
	switch {
	case t.Kind == wiring.AfterApply:
		return strings.TrimSpace("the new cluster " + name)
	case name != "" && t.Server != "":
		return name + " at " + t.Server
	default:
		return cmp.Or(name, t.Server, "a cluster that cannot be named")
	}
}
