// Package discover reads the sources of a sync, side by side.
package discover

import (
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Anonymous is the key of input from a pipe that has no lineage. It stands for
// whatever was piped in, so it is never known to be the same source twice.
const Anonymous = "stdin"

// PipeKey is the key of a state that came through a pipe.
func PipeKey(lineage string) string {
	if lineage == "" {
		return Anonymous
	}
	return Anonymous + ":" + lineage
}

// IsPipe reports whether a key is that of input from a pipe.
func IsPipe(key string) bool { return key == Anonymous || strings.HasPrefix(key, Anonymous+":") }

// Job is some things to read, and how.
type Job struct {
	// Paths are directories, files, URLs and "-".
	Paths     []string
	Recursive bool
	backend.Request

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

// Source is the scan of one state, or of one place in a cloud.
type Source struct {
	cluster.Scan

	// Name is for messages.
	Name string
	// Cause is Err without the name.
	Cause error
	// Warning is something to know of a source that could be read.
	Warning error
	// Dir is the real path of the Terraform directory, if there is one.
	// Workspace is set when the state was found through it.
	Dir, Workspace string
	Project        settings.Project
	// Makers has, by address, the AWS login that made each EKS cluster, as far as the code tells.
	Makers map[string]mark.Login

	// Recipes and IsRemembered are as in the job.
	Recipes      []mark.Recipe
	IsRemembered bool
	// IsCloud is set for a cloud's API, and IsListed if it was asked for all its clusters.
	IsCloud, IsListed bool
	// IsFound is set for one among many, which the user did not name. If that
	// has no state it is Unapplied, and has no error.
	IsFound, Unapplied bool

	// successor is the key that its directory has now. Unless that is read too, it is warned of.
	successor string
}

// Reader runs jobs. What two of them name, it reads once.
type Reader struct {
	Stdin io.Reader
	Pool  *cloud.Pool
	// Timeout is for each remote state, and for a job's clouds.
	Timeout time.Duration
	// CLI lets Terraform be run: for a directory that is named, and for any other that needs it.
	CLI bool

	logins backend.Logins
	scans  cloud.Memo[string, cluster.Scan]
	// programs bounds the Terraforms that run at once.
	programs *cloud.Pool
}

// Run returns the jobs' sources after some earlier ones, and one for each key.
func (r *Reader) Run(ctx context.Context, earlier []Source, jobs ...Job) ([]Source, error) {
	r.programs = r.Pool.Narrowed(4)
	done := make(chan []Source, 1)
	go func() { done <- slices.Concat(cloud.Each(jobs, func(j Job) []Source { return r.run(ctx, j) })...) }()
	// A read from a pipe cannot be interrupted, only left behind.
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case sources := <-done:
		return merge(slices.Concat(earlier, sources)), context.Cause(ctx)
	}
}

func (r *Reader) run(ctx context.Context, j Job) []Source {
	var paths []string
	for _, path := range j.Paths {
		if !slices.Contains(paths, path) {
			paths = append(paths, path)
		}
	}
	sources := slices.Concat(cloud.Each(paths, func(path string) []Source { return r.read(ctx, j, path) })...)
	if len(j.List)+len(j.Confirm) > 0 || j.Refresh {
		ctx, cancel := cloud.Limit(ctx, r.Timeout)
		defer cancel()
		sources = j.ask(ctx, sources)
	}
	return sources
}

func (j Job) source(name string) Source {
	return Source{Name: name, Recipes: slices.Clone(j.Recipes), IsRemembered: j.Remembered != ""}
}

// merge makes one source of those that share a key.
func merge(sources []Source) (merged []Source) {
	at := map[string]int{}
	for _, s := range sources {
		key := s.Source.Key
		i, repeated := at[key]
		switch {
		case !repeated || key == "" || IsPipe(key):
			at[key], merged = len(merged), append(merged, s)
		case s.IsCloud:
			merged[i].absorb(s)
		case merged[i].Status == cluster.Failed && s.Status != cluster.Failed:
			merged[i] = s
		case merged[i].IsRemembered == s.IsRemembered:
			merged[i].Recipes = append(merged[i].Recipes, s.Recipes...)
		}
	}
	for i, s := range merged {
		if _, read := at[s.successor]; read && s.successor != "" {
			merged[i].Warning = nil
		}
	}
	return merged
}
