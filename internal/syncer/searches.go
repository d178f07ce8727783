package syncer

import (
	"cmp"
	"context"
	"reflect"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

// This file is about the syncs that look for states: with --recursive,
// --all-workspaces or --all-envs.

// searchOf returns what a mark is to remember of a job's look in one directory.
// It is empty for a job that looks for nothing.
func (j job) searchOf(dir string) mark.Search {
	if !j.recursive && !j.allWorkspaces && !j.allEnvs || j.isStanding {
		return mark.Search{}
	}
	search := mark.Search{
		Filter:    j.recipes[0].Filter,
		Dir:       files.RealPath(dir),
		Workspace: j.request.Workspace,
		Env:       j.request.Env,
		Name:      j.recipes[0].Name,
		Profile:   j.request.AWSProfile,
		Backend:   stack.PublicOverrides(j.request.BackendConfig, dir),
	}
	if stack.IsURL(dir) {
		search.Dir = dir
	}
	if j.allEnvs {
		search.Env = mark.Every
	}
	if j.recursive {
		search.Roots = mark.Every
	}
	if j.allWorkspaces {
		search.Workspace = mark.Every
	}
	return search
}

func foundBy(search mark.Search, sources []source.Source) []source.Source {
	for i := range sources {
		sources[i].Search = search
	}
	return sources
}

// searchJobs returns a job for each search that the contexts remember. A directory
// that is gone has been reported with the states that it had.
func (s *syncer) searchJobs(known *contexts.Set) []job {
	var searches []mark.Search
	trusted := slices.Clone(s.TrustServers)
	for _, c := range known.Ours() {
		for _, claim := range append(slices.Clone(c.Mark.Claims), c.Mark.Gone) {
			isRepeat := slices.ContainsFunc(searches, func(other mark.Search) bool {
				return other.Dir == claim.Search.Dir && reflect.DeepEqual(other, claim.Search)
			})
			if !isRepeat && (stack.IsURL(claim.Search.Dir) || files.Exists(claim.Search.Dir)) {
				searches = append(searches, claim.Search)
			}
			if claim.Search.Dir != "" {
				trusted = append(trusted, claim.Recipe.Trusted...)
			}
		}
	}
	slices.Sort(trusted)
	trusted = slices.Compact(trusted)

	var jobs []job
	for _, search := range searches {
		j := s.jobFor(sourceOfSearch(search))
		j.refresh = s.Source.Refresh
		j.request.AWSProfile = search.Profile
		j.request.TrustedHosts = trusted
		jobs = append(jobs, j)
	}
	return jobs
}

func sourceOfSearch(search mark.Search) settings.Source {
	wanted := settings.Source{
		Filter:        search.Filter,
		Paths:         []string{search.Dir},
		Recursive:     search.Roots == mark.Every,
		AllWorkspaces: search.Workspace == mark.Every,
		Name:          search.Name,
		BackendConfig: search.Backend,
	}
	wanted.AllEnvs = search.Env == mark.Every
	if !wanted.AllEnvs {
		wanted.Env = search.Env
	}
	if !wanted.AllWorkspaces {
		wanted.Workspace = search.Workspace
	}
	return wanted
}

// withNewStates adds the states that the remembered searches find now. Those that
// have been read already keep the way in which they were last synced.
func (s *syncer) withNewStates(ctx context.Context, r *reader, known *contexts.Set, sources []source.Source) ([]source.Source, error) {
	found, err := r.run(ctx, nil, s.searchJobs(known))
	isRead := map[string]bool{}
	for _, read := range sources {
		isRead[read.Key()] = true
		isRead[read.Name] = true
	}
	for _, read := range found {
		// A source that failed before it had an address is known by its name.
		if !isRead[cmp.Or(read.Key(), read.Name)] && !read.IsUnapplied {
			sources = append(sources, read)
		}
	}
	return sources, err
}
