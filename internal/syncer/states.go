package syncer

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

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
	case s.Kind == stack.URL && j.recursive && stack.IsPrefix(path):
		return r.readPrefix(ctx, j, s, path)
	case s.Kind == stack.URL:
		return []source.Source{j.readURL(ctx, s)}
	case stack.IsURL(j.rememberedKey) && addressOf(s) != j.rememberedKey && s.ShortAddress() != j.rememberedKey:
		return []source.Source{r.readLeftBehind(ctx, j, s)}
	case j.hasLeftFile(s):
		return []source.Source{j.readStack(ctx, r.stacks.Open(j.rememberedKey, j.request))}
	case s.Kind == stack.Directory && j.recursive:
		return foundBy(j.searchOf(path), r.readTree(ctx, j, path))
	case s.Kind == stack.Directory:
		return foundBy(j.searchOf(path), r.readRoot(ctx, j, s))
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
	read := j.readStack(ctx, s)
	if read.Err != nil && stack.IsPrefix(s.Name) {
		read.Err = problem.New("%w", read.Err).Try("to read every state below it, pass --recursive")
	}
	return read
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

	read := j.newSource(s.Label())
	read.Scan = scan
	read.ShortKey = s.ShortAddress()
	read.Dir = s.Dir
	read.Project = project
	read.Pairing = s.Pairing()
	// A state that several environments share is not known to be of any one.
	if !s.SharesState() {
		read.Env = s.Env()
	}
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
