package syncer

import (
	"context"
	"slices"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// reader runs jobs.
type reader struct {
	stacks        *stack.Opener
	knownContexts func() *contexts.Set
	// timeout is for the clouds of one job.
	timeout         time.Duration
	mayRunTerraform bool
}

// run reads some jobs side by side. It returns their sources after some earlier
// ones, with one source for each key.
func (r *reader) run(ctx context.Context, earlier []source.Source, jobs []job) ([]source.Source, error) {
	done := make(chan []source.Source, 1)
	go func() {
		byJob := cloud.Each(jobs, func(j job) []source.Source { return r.runJob(ctx, j) })
		done <- slices.Concat(byJob...)
	}()
	// A read from a pipe cannot be interrupted, only left behind.
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case sources := <-done:
		return mergeByKey(slices.Concat(earlier, sources)), context.Cause(ctx)
	}
}

func (r *reader) runJob(ctx context.Context, j job) []source.Source {
	var paths []string
	for _, path := range j.paths {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	byPath := cloud.Each(paths, func(path string) []source.Source { return r.readPath(ctx, j, path) })
	states := slices.Concat(byPath...)
	if len(j.list) == 0 && len(j.confirm) == 0 && !j.refresh {
		return states
	}

	ctx, cancel := cloud.Limit(ctx, r.timeout)
	defer cancel()
	answers := r.askClouds(ctx, j, states)
	r.completeFromClouds(states, answers)
	return append(states, answers...)
}

// mergeByKey makes one source of those that share a key.
func mergeByKey(sources []source.Source) []source.Source {
	var merged []source.Source
	indexOf := map[string]int{}
	for _, s := range sources {
		i, isRepeat := indexOf[s.Key()]
		switch {
		case !isRepeat || s.Key() == "" || source.IsPipe(s.Key()):
			indexOf[s.Key()] = len(merged)
			merged = append(merged, s)
		case s.IsCloud:
			addCloudAnswer(&merged[i], s)
		case merged[i].Status == cluster.Failed && s.Status != cluster.Failed:
			merged[i] = s
		case merged[i].IsRemembered == s.IsRemembered:
			merged[i].Recipes = append(merged[i].Recipes, s.Recipes...)
		}
	}
	// That a directory has moved on to another state is no news if that state was read too.
	for i, s := range merged {
		if _, wasRead := indexOf[s.MovedTo]; wasRead && s.MovedTo != "" {
			merged[i].Warning = nil
		}
	}
	return merged
}

// addCloudAnswer adds another answer from the same place in a cloud. Only the
// first error is kept, so that a login which failed for many clusters is told of once.
func addCloudAnswer(s *source.Source, other source.Source) {
	if other.IsListed && s.IsListed {
		s.Recipes = append(s.Recipes, other.Recipes...)
	} else if other.IsListed {
		s.IsListed = true
		s.IsRemembered = other.IsRemembered
		s.Recipes = other.Recipes
	}
	s.Sightings = append(s.Sightings, other.Sightings...)
	s.Absent = append(s.Absent, other.Absent...)
	for _, skip := range other.Skipped {
		if !slices.ContainsFunc(s.Skipped, func(known cluster.Skip) bool { return known.ID() == skip.ID() }) {
			s.Skipped = append(s.Skipped, skip)
		}
	}
	if s.Err == nil {
		s.Err = other.Err
		s.Cause = other.Cause
	}
	// The statuses rise from failed through partial to complete. The better one
	// holds, but an answer with an error in it is never complete.
	s.Status = max(s.Status, other.Status)
	if s.Err != nil {
		s.Status = min(s.Status, cluster.Partial)
	}
}
