package syncer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// syncer holds one sync while it runs.
type syncer struct {
	Request

	user   settings.User
	logins *loginChooser
	// loadContexts reads the kubeconfig before it is locked, which few syncs need.
	loadContexts func() (*contexts.Set, error)
	// pipedOnly is as in [Result].
	pipedOnly int
}

func newSyncer(r Request, user settings.User) *syncer {
	return &syncer{
		Request:      r,
		user:         user,
		logins:       newLoginChooser(r.Login, r.Source.Profiles, r.Force),
		loadContexts: sync.OnceValues(func() (*contexts.Set, error) { return contexts.Load(r.Store) }),
	}
}

// knownContexts has none if the kubeconfig is broken, which the write that follows reports.
func (s *syncer) knownContexts() *contexts.Set {
	set, err := s.loadContexts()
	if err != nil {
		return contexts.New(api.NewConfig())
	}
	return set
}

// job is some things to read, and how.
type job struct {
	// paths are directories, files, URLs and "-".
	paths                             []string
	recursive, allWorkspaces, allEnvs bool
	request                           stack.Request

	clouds cloudClients
	// list has a place for each listing: a platform, and perhaps an account and a region.
	list []cluster.Identity
	// confirm has single clusters to ask about, and refresh adds those of the paths.
	confirm []cluster.Identity
	refresh bool

	// recipes has one, unless the job repeats several earlier syncs.
	recipes []mark.Recipe
	// rememberedKey is set for a job that repeats earlier syncs, to the key that its source had then.
	rememberedKey string
	// isStanding is set for a job from the user's settings, which no mark need remember.
	isStanding bool
}

func (j job) isRemembered() bool { return j.rememberedKey != "" }

func (j job) newSource(name string) source.Source {
	return source.Source{Name: name, Recipes: slices.Clone(j.recipes), IsRemembered: j.isRemembered()}
}

// readSources reads all that the request names, and returns one source for each key.
func (s *syncer) readSources(ctx context.Context) ([]source.Source, error) {
	stacks := stack.NewOpener(s.Pool, s.Timeout)
	stacks.Stdin = s.Stdin
	stacks.Log = verbose.From(ctx)
	r := &reader{stacks: stacks, knownContexts: s.knownContexts, timeout: s.Timeout, mayRunTerraform: s.MayRunTerraform}
	if !s.All {
		return r.run(ctx, nil, []job{s.jobFor(s.Source)})
	}

	known, err := s.loadContexts()
	if err != nil {
		return nil, err
	}
	s.pipedOnly = s.countUnreadable(known)
	s.logins.rememberLogins(known)
	standing, err := s.standingJobs()
	if err != nil {
		return nil, err
	}
	// The settings say how a source is to be read now, so they come before the marks.
	sources, err := r.run(ctx, nil, standing)
	if err != nil {
		return nil, err
	}
	sources, err = r.run(ctx, sources, s.rememberedJobs(known, sources))
	if err != nil {
		return nil, err
	}
	sources, err = s.withNewStates(ctx, r, known, sources)
	if err == nil && len(sources) == 0 {
		return nil, problem.New("no source is remembered, and the settings have none").Run("kubectl tfctx sync PATH")
	}
	return sources, err
}

// standingJobs returns a job for each source in the user's settings.
func (s *syncer) standingJobs() ([]job, error) {
	var jobs []job
	for i, standing := range s.user.Sources {
		if err := CheckSource(&standing); err != nil {
			return nil, fmt.Errorf("%s: source %d: %w", settings.UserFile(s.Home), i+1, err)
		}
		standing.Refresh = standing.Refresh || s.Source.Refresh
		j := s.jobFor(standing)
		j.isStanding = true
		jobs = append(jobs, j)
	}
	return jobs, nil
}

func (s *syncer) jobFor(wanted settings.Source) job {
	j := job{
		paths:         wanted.Paths,
		recursive:     wanted.Recursive,
		allWorkspaces: wanted.AllWorkspaces,
		allEnvs:       wanted.AllEnvs,
		request:       stack.Request{Env: wanted.Env, Workspace: wanted.Workspace, BackendConfig: wanted.BackendConfig, TrustedHosts: s.TrustServers},
		clouds:        s.cloudClients(wanted),
		refresh:       wanted.Refresh,
		recipes:       []mark.Recipe{{Filter: wanted.Filter, Name: wanted.Name}},
	}
	// Of several profiles, none is known to be the one for the state.
	if len(wanted.Profiles) == 1 {
		j.request.AWSProfile = wanted.Profiles[0]
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(wanted.Clouds))) {
		j.list = append(j.list, cluster.Identity{Platform: platformOfCloud(name)})
	}
	return j
}

// cloudClients returns clients that look where a source says, and that ask about
// a cluster as its context would log in.
func (s *syncer) cloudClients(wanted settings.Source) cloudClients {
	roleFor := func(id cluster.Identity) string { return s.loginOptionsOf(id).AWSRoleARN }
	wantsAdmin := func(id cluster.Identity) bool { return s.loginOptionsOf(id).Admin }
	return cloudClients{
		cluster.EKS: &aws.Client{Pool: s.Pool, Profiles: wanted.Profiles, Regions: wanted.Regions, ProfileFor: s.awsProfileFor, RoleFor: roleFor},
		cluster.AKS: &azure.Client{Pool: s.Pool, Subscriptions: wanted.Subscriptions, Known: s.clustersClaimedBy, WantsAdmin: wantsAdmin},
		cluster.GKE: &google.Client{Pool: s.Pool, Projects: wanted.Projects, Known: s.clustersClaimedBy},
	}
}

func (s *syncer) awsProfileFor(id cluster.Identity) string {
	if id.Account == "" {
		return ""
	}
	return cmp.Or(s.loginOptionsOf(id).AWSProfile, s.logins.profiles().For(id.Account, nil))
}

// loginOptionsOf returns the choices that a cluster's context has, under the settings and the flags.
func (s *syncer) loginOptionsOf(id cluster.Identity) platform.Options {
	var options platform.Options
	if found := s.knownContexts().WithID(id.ID()); len(found) > 0 && found[0].IsPrimary() {
		options = found[0].Options()
	}
	s.user.For(cluster.Sighting{Identity: id}, settings.Project{}).Apply(&options)
	s.Login.applyTo(&options)
	return options
}

func (s *syncer) clustersClaimedBy(key string) []cluster.Identity {
	var ids []cluster.Identity
	for _, c := range s.knownContexts().ClaimedBy(key) {
		if c.IsPrimary() {
			ids = append(ids, c.Identity)
		}
	}
	return ids
}
