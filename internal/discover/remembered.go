package discover

import (
	"maps"
	"reflect"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Remembered returns the jobs that read the marks' sources again, each as it was
// read before, apart from those that have just been. clouds gives the clients for an AWS profile.
func Remembered(marks []*contexts.Context, done []source.Source, trusted []string, clouds func(profile string) Clouds) []Job {
	covered := map[string]bool{}
	for _, s := range done {
		covered[s.Source.Key] = !s.IsCloud || s.IsListed
	}
	jobs := map[string]*Job{}
	for _, c := range marks {
		m := c.Mark
		for _, claim := range append(slices.Clone(m.Claims), m.Gone) {
			if claim.Key == "" || source.IsPipe(claim.Key) || covered[claim.Key] {
				continue
			}
			// Clusters of one region may each take a profile of their own.
			name := claim.Key
			if claim.Rank == mark.Rank(cluster.Cloud) {
				name += " " + claim.Recipe.Profile
			}
			if jobs[name] == nil {
				jobs[name] = &Job{Remembered: claim.Key}
			}
			jobs[name].recall(m, claim, trusted, clouds)
		}
	}
	var all []Job
	for _, name := range slices.Sorted(maps.Keys(jobs)) {
		all = append(all, *jobs[name])
	}
	return all
}

func (j *Job) recall(m mark.Mark, claim mark.Claim, trusted []string, clouds func(string) Clouds) {
	recipe, isCloud := claim.Recipe, claim.Rank == mark.Rank(cluster.Cloud)
	if (!isCloud || recipe.Scope == mark.Listed) && !slices.ContainsFunc(j.Recipes, func(r mark.Recipe) bool { return reflect.DeepEqual(r, recipe) }) {
		j.Recipes = append(j.Recipes, recipe)
	}
	switch {
	case isCloud && recipe.Scope == mark.Listed:
		place := cluster.Identity{Platform: m.Platform, Account: m.Account}
		if m.Platform == cluster.EKS {
			place.Region = m.Region
		}
		j.Clouds, j.List = clouds(recipe.Profile), []cluster.Identity{place}
	case isCloud:
		j.Clouds, j.Confirm = clouds(recipe.Profile), append(j.Confirm, m.Identity())
	case len(j.Paths) == 0 || j.Workspace == "" && claim.Workspace != "":
		j.Request = stack.Request{Workspace: claim.Workspace, BackendConfig: recipe.Backend, AWSProfile: recipe.Profile, TrustedHosts: slices.Concat(trusted, recipe.Trusted)}
		if j.Paths = []string{claim.Key}; claim.Workspace != "" {
			j.Paths = []string{claim.Dir}
		}
	}
}
