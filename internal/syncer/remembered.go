package syncer

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// rememberedSource is one source that marks remember. The clusters of one AWS
// region may each take a profile of their own, and each profile is a job.
type rememberedSource struct {
	key          string
	cloudProfile string
}

// rememberedJobs returns the jobs that read the contexts' sources again, each as
// it was read before. It leaves out the sources that have just been read.
func (s *syncer) rememberedJobs(known *contexts.Set, alreadyRead []source.Source) []job {
	isRead := map[string]bool{}
	for _, read := range alreadyRead {
		// A cloud that has only confirmed some clusters has not been read.
		isRead[read.Key()] = !read.IsCloud || read.IsListed
		isRead[read.ShortKey] = true
	}
	jobs := map[rememberedSource]*job{}
	for _, c := range known.Ours() {
		for _, claim := range append(slices.Clone(c.Mark.Claims), c.Mark.Gone) {
			if claim.Key == "" || source.IsPipe(claim.Key) || isRead[claim.Key] {
				continue
			}
			from := rememberedSource{key: claim.Key}
			if isCloudClaim(claim) {
				from.cloudProfile = claim.Recipe.Profile
			}
			if jobs[from] == nil {
				jobs[from] = &job{rememberedKey: claim.Key}
			}
			jobs[from].addClaim(claim, c.Identity, s.TrustServers)
		}
	}
	all := s.withClouds(jobs)
	if piped := s.pipedClusters(known); len(piped) > 0 {
		all = append(all, job{clouds: s.cloudClients(s.Source), confirm: piped})
	}
	return all
}

func isCloudClaim(claim mark.Claim) bool { return claim.Rank == mark.Rank(cluster.Cloud) }

// addClaim makes a job read all that one claim on a cluster came from.
func (j *job) addClaim(claim mark.Claim, id cluster.Identity, trusted []string) {
	recipe := claim.Recipe
	if isCloudClaim(claim) && recipe.Scope != mark.Listed {
		j.confirm = append(j.confirm, id)
		return
	}
	if !slices.ContainsFunc(j.recipes, func(other mark.Recipe) bool { return reflect.DeepEqual(other, recipe) }) {
		j.recipes = append(j.recipes, recipe)
	}
	if isCloudClaim(claim) {
		place := cluster.Identity{Platform: id.Platform, Account: id.Account}
		if id.Platform == cluster.EKS {
			place.Region = id.Region
		}
		j.list = []cluster.Identity{place}
		return
	}

	// A state is read through its directory if any claim has one, and else by its key.
	hasDir := claim.Workspace != ""
	if len(j.paths) > 0 && (j.request.Workspace != "" || !hasDir) {
		return
	}
	j.paths = []string{claim.Key}
	if hasDir {
		j.paths = []string{claim.Dir}
	}
	j.request = stack.Request{
		Env:           claim.Env,
		Workspace:     claim.Workspace,
		BackendConfig: recipe.Backend,
		AWSProfile:    recipe.Profile,
		TrustedHosts:  slices.Concat(trusted, recipe.Trusted),
	}
}

// withClouds returns the jobs in order, each with its clients. Jobs share a
// client wherever they can, so that each login is made once.
func (s *syncer) withClouds(jobs map[rememberedSource]*job) []job {
	shared := s.cloudClients(s.Source)
	byProfile := map[string]cloudClients{}
	order := func(a, b rememberedSource) int {
		return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.cloudProfile, b.cloudProfile))
	}
	var all []job
	for _, from := range slices.SortedFunc(maps.Keys(jobs), order) {
		j := *jobs[from]
		if len(j.paths) > 0 {
			j.clouds = shared
			j.refresh = s.Source.Refresh
		} else {
			if byProfile[from.cloudProfile] == nil {
				byProfile[from.cloudProfile] = s.withAWSProfile(shared, from.cloudProfile)
			}
			j.clouds = byProfile[from.cloudProfile]
		}
		all = append(all, j)
	}
	return all
}

// withAWSProfile returns clients of which that for AWS uses a profile or, for "", none in particular.
func (s *syncer) withAWSProfile(clients cloudClients, profile string) cloudClients {
	var wanted settings.Source
	if profile != "" {
		wanted.Profiles = []string{profile}
	}
	clients = maps.Clone(clients)
	clients[cluster.EKS] = s.cloudClients(wanted)[cluster.EKS]
	return clients
}

// pipedClusters returns those that --refresh asks their clouds about, since no state can be read for them.
func (s *syncer) pipedClusters(known *contexts.Set) []cluster.Identity {
	var ids []cluster.Identity
	for _, c := range known.Ours() {
		if s.Source.Refresh && c.IsPipedOnly() && c.Identity.ID() != "" {
			ids = append(ids, c.Identity)
		}
	}
	return ids
}

// countUnreadable counts the contexts of which a sync of all sources can learn nothing.
func (s *syncer) countUnreadable(known *contexts.Set) int {
	count := 0
	for _, c := range known.Ours() {
		if c.IsPipedOnly() {
			count++
		}
	}
	return count - len(s.pipedClusters(known))
}
