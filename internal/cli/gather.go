package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/pflag"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// gatherer turns a sync's flags, settings and marks into jobs, and says who is to log in.
type gatherer struct {
	*syncFlags

	flags *pflag.FlagSet
	pool  *cloud.Pool
	// These are read only if they are needed.
	marks    func() ([]*contexts.Context, error)
	stuck    func() map[string]platform.Options
	profiles func() aws.Profiles
	// like has, under --all, the login that a new context of a source and account takes over.
	like map[[2]string]mark.Login
	// inferred has, by cluster ID, the logins that were taken from code.
	inferred map[string]mark.Login
}

func newGatherer(f *syncFlags, flags *pflag.FlagSet, store kubeconfig.Store) *gatherer {
	g := &gatherer{syncFlags: f, flags: flags, pool: cloud.NewPool(), profiles: sync.OnceValue(aws.ReadProfiles), like: map[[2]string]mark.Login{}, inferred: map[string]mark.Login{}}
	g.marks = sync.OnceValues(func() ([]*contexts.Context, error) {
		set, err := contexts.Load(store)
		if err != nil {
			return nil, err
		}
		return set.Ours(), nil
	})
	g.stuck = sync.OnceValue(func() map[string]platform.Options {
		options := map[string]platform.Options{}
		for _, c := range g.contexts() {
			m := c.Mark
			if m.Variant == "" {
				options[m.ID] = m.Options()
			}
		}
		return options
	})
	return g
}

func (g *gatherer) contexts() []*contexts.Context {
	marks, _ := g.marks() // the write that follows reports a broken kubeconfig
	return marks
}

func (a *app) gather(ctx context.Context, g *gatherer) ([]source.Source, error) {
	stacks := stack.NewOpener(g.pool, g.timeout)
	stacks.Stdin = a.In
	reader := &discover.Reader{Stacks: stacks, Timeout: g.timeout, CLI: g.cli}
	if !g.all {
		defer a.showProgress(g.pool)()
		return reader.Run(ctx, nil, g.job(g.source))
	}

	marks, err := g.marks()
	if err != nil {
		return nil, err
	}
	if piped := g.recall(marks); piped > 0 {
		a.statusf("%s came through a pipe, and cannot be read again", count(piped, "context"))
	}
	var jobs []discover.Job
	for i, standing := range g.Settings.Sources {
		if err := checkSource(&standing); err != nil {
			return nil, fmt.Errorf("%s: source %d: %w", settings.UserFile(home()), i+1, err)
		}
		standing.Refresh = standing.Refresh || g.source.Refresh
		jobs = append(jobs, g.job(standing))
	}
	defer a.showProgress(g.pool)()
	// The settings say how a source is to be read now, and so come first.
	sources, err := reader.Run(ctx, nil, jobs...)
	if err != nil {
		return nil, err
	}
	if sources, err = reader.Run(ctx, sources, g.remembered(marks, sources)...); err == nil && len(sources) == 0 {
		err = problem.New("no source is remembered, and the settings have none").Run("kubectl tfctx sync PATH")
	}
	return sources, err
}

// recall notes the logins that new contexts will take over, and counts the contexts that only a pipe has told of.
func (g *gatherer) recall(marks []*contexts.Context) (piped int) {
	for _, c := range marks {
		m := c.Mark
		if !slices.ContainsFunc(m.Claims, func(c mark.Claim) bool { return !source.IsPipe(c.Key) }) && len(m.Claims) > 0 {
			piped++
		}
		for _, claim := range m.Claims {
			if m.Variant == "" {
				g.like[[2]string{claim.Key, m.Account}] = m.Login
			}
		}
	}
	return piped
}

func (g *gatherer) remembered(marks []*contexts.Context, done []source.Source) []discover.Job {
	shared, byProfile := g.clouds(g.source), map[string]cloud.Client{}
	jobs := discover.Remembered(marks, done, g.TrustServers, func(profile string) discover.Clouds {
		if byProfile[profile] == nil {
			byProfile[profile] = g.clouds(settings.Source{Profiles: slices.DeleteFunc([]string{profile}, func(p string) bool { return p == "" })})[cluster.EKS]
		}
		return discover.Clouds{cluster.EKS: byProfile[profile], cluster.AKS: shared[cluster.AKS], cluster.GKE: shared[cluster.GKE]}
	})
	for i := range jobs {
		if jobs[i].Contexts = g.contexts; len(jobs[i].Paths) > 0 {
			jobs[i].Clouds, jobs[i].Refresh = shared, g.source.Refresh
		}
	}
	return jobs
}

func (g *gatherer) job(s settings.Source) discover.Job {
	j := discover.Job{
		Paths: s.Paths, Recursive: s.Recursive, Clouds: g.clouds(s), Contexts: g.contexts, Refresh: s.Refresh, Recipes: []mark.Recipe{{Filter: s.Filter, Name: s.Name}},
		AllWorkspaces: s.AllWorkspaces, Request: stack.Request{Workspace: s.Workspace, BackendConfig: s.BackendConfig, TrustedHosts: g.TrustServers},
	}
	if len(s.Profiles) == 1 {
		j.AWSProfile = s.Profiles[0]
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(s.Clouds))) {
		j.List = append(j.List, cluster.Identity{Platform: platformOf(name)})
	}
	return j
}

// clouds returns clients that ask about a cluster as its context would log in.
func (g *gatherer) clouds(s settings.Source) discover.Clouds {
	options := func(id cluster.Identity) platform.Options {
		o := g.stuck()[id.ID()]
		g.Settings.For(cluster.Sighting{Identity: id}, settings.Project{}).Apply(&o)
		g.overrideLogin(g.flags, &o)
		return o
	}
	return discover.Clouds{
		cluster.EKS: &aws.Client{Pool: g.pool, Profiles: s.Profiles, Regions: s.Regions, ProfileFor: func(id cluster.Identity) string {
			if id.Account == "" {
				return ""
			}
			return cmp.Or(options(id).AWSProfile, g.profiles().For(id.Account, nil))
		}},
		cluster.AKS: &azure.Client{Pool: g.pool, Subscriptions: s.Subscriptions, Known: g.listed, WantsAdmin: func(id cluster.Identity) bool { return options(id).Admin }},
		cluster.GKE: &google.Client{Pool: g.pool, Projects: s.Projects},
	}
}

// listed returns the clusters that a source claims.
func (g *gatherer) listed(key string) (ids []cluster.Identity) {
	for _, c := range g.contexts() {
		m := c.Mark
		if m.Variant == "" && slices.ContainsFunc(m.Claims, func(c mark.Claim) bool { return c.Key == key }) {
			ids = append(ids, m.Identity())
		}
	}
	return ids
}

// accountOf returns the account that a login's profile names, unless it goes on to a role.
func (g *gatherer) accountOf(l mark.Login) string {
	if l.AWSProfile == "" || l.AWSRoleARN != "" {
		return ""
	}
	return g.profiles()[l.AWSProfile]
}

// login is as in [plan.Options].
func (g *gatherer) login(o *platform.Options, s cluster.Sighting, isNew bool, maker mark.Login) {
	// A profile and a role together say who the user is, so they are taken over only as a pair.
	if isNew && o.AWSProfile+o.AWSRoleARN == "" && !g.flags.Changed("aws-profile") && !g.flags.Changed("aws-role-arn") {
		if account := g.accountOf(maker); account != "" && account != s.Account {
			maker = mark.Login{}
		}
		g.inferred[s.ID()] = maker
		like := cmp.Or(maker, g.like[[2]string{s.Source.Key, s.Account}])
		if o.AWSProfile, o.AWSRoleARN = like.AWSProfile, like.AWSRoleARN; like.AWSRoleARN != "" {
			isNew = false
		}
	}
	g.overrideLogin(g.flags, o)
	// Unless the user names some profiles, only a new context is given one.
	switch named := g.source.Profiles; {
	case s.Platform != cluster.EKS, slices.Contains(named, o.AWSProfile), len(named) == 0 && (!isNew || o.AWSProfile != ""):
	case len(named) == 1:
		o.AWSProfile = named[0]
	case s.Rank == cluster.Cloud:
		o.AWSProfile = s.Access.AWSProfile
	default:
		o.AWSProfile = cmp.Or(g.profiles().For(s.Account, named), o.AWSProfile)
	}
}
