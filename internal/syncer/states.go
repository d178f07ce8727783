package syncer

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// readPath returns the sources that one argument stands for.
func (r *reader) readPath(ctx context.Context, j job, path string) []source.Source {
	// A remembered URL comes from a mark. Any other is one that the user has typed.
	j.request.FromMark = j.isRemembered()
	s := r.stacks.Open(path, j.request)
	switch {
	case s.Kind == stack.URL:
		return []source.Source{j.readURL(ctx, s)}
	case stack.IsURL(j.rememberedKey) && addressOf(s) != j.rememberedKey && s.ShortAddress() != j.rememberedKey:
		return []source.Source{r.readLeftBehind(ctx, j, s)}
	case j.hasLeftFile(s):
		return []source.Source{j.readStack(ctx, r.stacks.Open(j.rememberedKey, j.request))}
	case s.Kind == stack.Directory && j.recursive:
		return foundBy(j.searchOf(path), r.readTree(ctx, j, path))
	case s.Kind == stack.Directory:
		return foundBy(j.searchOf(path), r.readDir(ctx, j, path, false))
	default:
		return []source.Source{j.readStack(ctx, s)}
	}
}

// hasLeftFile reports whether a remembered root has been initialised for another state
// since, and the file that it had is still there. A unit's old cache is no state any more.
func (j job) hasLeftFile(s *stack.Stack) bool {
	isRoot := s.Kind == stack.Directory && !tfconfig.IsUnit(s.Dir)
	if !isRoot || !filepath.IsAbs(j.rememberedKey) || !files.Exists(j.rememberedKey) {
		return false
	}
	// Terraform leaves the old file behind when it moves a state to a remote backend.
	now := addressOf(s)
	return filepath.IsAbs(now) && now != j.rememberedKey
}

// addressOf returns that of the state which a backend keeps for a stack now. It is ""
// if that cannot be told, and for a file, which may be a directory that is gone.
func addressOf(s *stack.Stack) string {
	if s.Kind == stack.File {
		return ""
	}
	address, _ := s.Address()
	return address
}

// readURL refuses a remembered address that is not the whole of the original one.
func (j job) readURL(ctx context.Context, s *stack.Stack) source.Source {
	address, err := s.Address()
	if err == nil && j.isRemembered() && address != j.rememberedKey {
		return j.failure(s, "", problem.New("its address had a query, which is not remembered").Try("sync it by its whole address"))
	}
	return j.readStack(ctx, s)
}

// readLeftBehind reads a remembered remote state by its address alone, because
// its checkout is gone, or is now initialised for another state.
func (r *reader) readLeftBehind(ctx context.Context, j job, checkout *stack.Stack) source.Source {
	isFile := func(item string) bool { return !strings.Contains(item, "=") }
	pairs := slices.DeleteFunc(slices.Clone(j.request.BackendConfig), isFile)
	j.request.BackendConfig = slices.Concat(pairs, j.recipes[0].Alone)
	read := j.readURL(ctx, r.stacks.Open(j.rememberedKey, j.request))

	if now := addressOf(checkout); now != "" {
		read.MovedTo = now
		read.Warning = problem.New("%s now keeps its state in %s, which has not been synced", checkout.Name, now).
			Try("if the state has moved there, run: kubectl tfctx sync --force " + plain.Shell(checkout.Name))
	}
	return read
}

// readTree reads every root and unit at and below a directory.
func (r *reader) readTree(ctx context.Context, j job, top string) []source.Source {
	roots, errs := tfconfig.Roots(top)
	if len(roots) == 0 && len(errs) == 0 {
		errs = append(errs, problem.New("there is no Terraform root or Terragrunt unit in or below it").Try("name the top of a checkout"))
	}
	byRoot := cloud.Each(roots, func(dir string) []source.Source {
		return r.readDir(ctx, j, dir, true)
	})
	sources := slices.Concat(byRoot...)

	// Some roots may lack a workspace. If all of them do, its name is mistyped.
	isMistyped := j.request.Workspace != "" && !slices.ContainsFunc(sources, mayHaveState)
	for i := range sources {
		if !mayHaveState(sources[i]) && !isMistyped {
			sources[i].IsUnapplied = true
			sources[i].Err = nil
			sources[i].Cause = nil
		}
	}
	for _, err := range errs {
		cause := problem.New("%w", err).Try("check the folder and its permissions")
		sources = append(sources, failed(j.newSource(top), top, cause))
	}
	return sources
}

func mayHaveState(s source.Source) bool { return !errors.Is(s.Err, stack.ErrNoState) }

// readDir reads a directory's state. Under --cli, Terraform fetches that of a
// directory which the user has named, and that of any other which needs it.
func (r *reader) readDir(ctx context.Context, j job, dir string, isDiscovered bool) []source.Source {
	readByProgram := func() []source.Source {
		j.request.ByProgram = true
		return j.readWorkspaces(ctx, r.stacks.Open(dir, j.request))
	}
	needsProgram := func(read source.Source) bool { return stack.NeedsProgram(read.Err) }
	isNamedByUser := !isDiscovered && !j.isRemembered()

	var sources []source.Source
	if r.mayRunTerraform && isNamedByUser {
		sources = readByProgram()
	} else {
		sources = j.readWorkspaces(ctx, r.stacks.Open(dir, j.request))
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

// readStack scans one stack's state.
func (j job) readStack(ctx context.Context, s *stack.Stack) source.Source {
	if _, err := s.Address(); err != nil {
		return j.failure(s, "", err)
	}
	project, err := s.Project()
	if err != nil {
		return j.failure(s, "", err)
	}
	scan, err := s.Scan(ctx)
	if err != nil {
		return j.failure(s, addressOf(s), err)
	}

	read := j.newSource(s.Name)
	read.Scan = scan
	read.ShortKey = s.ShortAddress()
	read.Dir = s.Dir
	read.Project = project
	read.CreatorLogins = creatorLogins(s, scan.Sightings)
	if s.Kind == stack.Directory {
		read.Workspace = s.Workspace()
	}
	// A state that may be old shows that clusters exist, and never that one is gone.
	read.Warning = s.Doubt()
	if read.Warning != nil {
		read.Status = cluster.Partial
	}
	if !j.isRemembered() {
		read.Recipes[0].Reading = s.Reading()
	}
	return read
}
