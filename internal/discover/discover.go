// Package discover reads the sources of a sync, side by side.
package discover

import (
	"context"
	"slices"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Job is some things to read, and how.
type Job struct {
	// Paths are directories, files, URLs and "-".
	Paths         []string
	Recursive     bool
	AllWorkspaces bool
	stack.Request

	Clouds Clouds
	// Contexts returns those that there are.
	Contexts func() []*contexts.Context
	// List has a place for each listing: a platform, and perhaps an account and
	// a region. Confirm has single clusters, and Refresh adds those of the paths.
	List, Confirm []cluster.Identity
	Refresh       bool

	// Recipes has one, unless the job repeats earlier syncs.
	Recipes []mark.Recipe
	// Remembered is set for such a job, to the key that its source had then.
	Remembered string
}

// Reader runs jobs. What two of them name, it reads once.
type Reader struct {
	Stacks *stack.Opener
	// Timeout is for a job's clouds.
	Timeout time.Duration
	// CLI lets Terraform be run: for a directory that is named, and for any other that needs it.
	CLI bool
}

// Run returns the jobs' sources after some earlier ones, and one for each key.
func (r *Reader) Run(ctx context.Context, earlier []source.Source, jobs ...Job) ([]source.Source, error) {
	done := make(chan []source.Source, 1)
	go func() {
		done <- slices.Concat(cloud.Each(jobs, func(j Job) []source.Source { return r.run(ctx, j) })...)
	}()
	// A read from a pipe cannot be interrupted, only left behind.
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case sources := <-done:
		return merge(slices.Concat(earlier, sources)), context.Cause(ctx)
	}
}

func (r *Reader) run(ctx context.Context, j Job) []source.Source {
	var paths []string
	for _, path := range j.Paths {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	sources := slices.Concat(cloud.Each(paths, func(path string) []source.Source { return r.readPath(ctx, j, path) })...)
	if len(j.List)+len(j.Confirm) > 0 || j.Refresh {
		ctx, cancel := cloud.Limit(ctx, r.Timeout)
		defer cancel()
		sources = j.ask(ctx, sources)
	}
	return sources
}

func (j Job) isRemembered() bool { return j.Remembered != "" }

func (j Job) newSource(name string) source.Source {
	return source.Source{Name: name, Recipes: slices.Clone(j.Recipes), IsRemembered: j.Remembered != ""}
}

// merge makes one source of those that share a key.
func merge(sources []source.Source) (merged []source.Source) {
	at := map[string]int{}
	for _, s := range sources {
		key := s.Source.Key
		i, repeated := at[key]
		switch {
		case !repeated || key == "" || source.IsPipe(key):
			at[key], merged = len(merged), append(merged, s)
		case s.IsCloud:
			absorb(&merged[i], s)
		case merged[i].Status == cluster.Failed && s.Status != cluster.Failed:
			merged[i] = s
		case merged[i].IsRemembered == s.IsRemembered:
			merged[i].Recipes = append(merged[i].Recipes, s.Recipes...)
		}
	}
	for i, s := range merged {
		if _, read := at[s.MovedTo]; read && s.MovedTo != "" {
			merged[i].Warning = nil
		}
	}
	return merged
}
