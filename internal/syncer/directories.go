package syncer

import (
	"context"
	"errors"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

// readTree reads every root and unit at and below a directory.
func (r *reader) readTree(ctx context.Context, j job, top string) []source.Source {
	locations, errs := r.stacks.FindIn(top, stack.Search{Recursive: true, AllEnvs: j.allEnvs}, j.request)
	byRoot := cloud.Each(locations, func(l stack.Location) []source.Source { return r.readDir(ctx, j, l, true) })
	sources := slices.Concat(byRoot...)

	// Some roots may lack a workspace. If all of them do, its name is mistyped.
	isMistyped := j.request.Workspace != "" && !slices.ContainsFunc(sources, mayHaveState)
	if !isMistyped {
		excuseUnapplied(sources)
	}
	for _, err := range errs {
		read := j.newSource(top)
		read.Err = err
		read.Cause = err
		sources = append(sources, read)
	}
	return sources
}

func mayHaveState(s source.Source) bool { return !errors.Is(s.Err, stack.ErrNoState) }

// readRoot reads a directory that the user has named, or each of its environments.
func (r *reader) readRoot(ctx context.Context, j job, s *stack.Stack) []source.Source {
	if !j.allEnvs || len(s.EnvironmentNames()) == 0 {
		return r.readDir(ctx, j, stack.Location{Dir: s.Name, Env: j.request.Env}, false)
	}
	byEnv := cloud.Each(s.EnvironmentNames(), func(name string) []source.Source {
		return r.readDir(ctx, j, stack.Location{Dir: s.Name, Env: name}, true)
	})
	sources := slices.Concat(byEnv...)
	// An environment's files are written before it is first applied.
	if slices.ContainsFunc(sources, mayHaveState) {
		excuseUnapplied(sources)
	}
	return sources
}

// excuseUnapplied takes the errors from the sources that have no state.
func excuseUnapplied(sources []source.Source) {
	for i := range sources {
		if !mayHaveState(sources[i]) {
			sources[i].IsUnapplied = true
			sources[i].Err = nil
			sources[i].Cause = nil
		}
	}
}

// readDir reads a directory's state. Under --cli, Terraform fetches that of a
// directory which the user has named, and that of any other which needs it.
func (r *reader) readDir(ctx context.Context, j job, l stack.Location, isDiscovered bool) []source.Source {
	readByProgram := func() []source.Source {
		j.request.ByProgram = true
		return j.readWorkspaces(ctx, r.stacks.OpenAt(l, j.request))
	}
	needsProgram := func(read source.Source) bool { return stack.NeedsProgram(read.Err) }
	isNamedByUser := !isDiscovered && !j.isRemembered()

	var sources []source.Source
	if r.mayRunTerraform && isNamedByUser {
		sources = readByProgram()
	} else {
		sources = j.readWorkspaces(ctx, r.stacks.OpenAt(l, j.request))
		if r.mayRunTerraform && slices.ContainsFunc(sources, needsProgram) {
			sources = readByProgram()
		}
	}
	for i := range sources {
		sources[i].IsDiscovered = isDiscovered || j.allWorkspaces
	}
	return sources
}

// readWorkspaces reads a directory's one workspace, or all of them.
func (j job) readWorkspaces(ctx context.Context, s *stack.Stack) []source.Source {
	if !j.allWorkspaces {
		return []source.Source{j.readStack(ctx, s)}
	}
	// The workspaces share the project's file, so a fault in it is told of once.
	if _, err := s.Project(); err != nil {
		return []source.Source{j.failure(s, "", err)}
	}
	stacks, err := s.Workspaces(ctx)
	if err != nil {
		return []source.Source{j.failure(s, "", err)}
	}
	sources := cloud.Each(stacks, func(s *stack.Stack) source.Source { return j.readStack(ctx, s) })

	// A workspace is made before it is applied, and the default one often never is.
	var applied []source.Source
	for _, read := range sources {
		if mayHaveState(read) {
			applied = append(applied, read)
		}
	}
	if len(applied) == 0 {
		return sources[:1]
	}
	return applied
}
