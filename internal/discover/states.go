package discover

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// read returns the sources that one argument stands for.
func (r *Reader) read(ctx context.Context, j Job, path string) []source.Source {
	s := j.source(path)
	info, err := os.Stat(path)
	switch {
	case path == "-":
		s.Name = source.Stdin
		if s.Project, err = settings.ReadProject(files.RealPath(".")); err == nil {
			s.Scan, err = scan(r.Stdin, "")
		}
	case backend.IsURL(path):
		s = r.readURL(ctx, j, path)
	case backend.IsURL(j.Remembered) && r.leadsTo(j, path) != j.Remembered:
		// The checkout is gone, or is now initialised for another state.
		now := r.leadsTo(j, path)
		j.Config = append(slices.DeleteFunc(slices.Clone(j.Config), func(item string) bool { return !strings.Contains(item, "=") }), j.Recipes[0].Alone...)
		if s = r.readURL(ctx, j, j.Remembered); now != "" {
			s.MovedTo, s.Warning = now, problem.New("%s now keeps its state in %s, which has not been synced", path, now).
				Try("if the state has moved there, run: kubectl tfctx sync --force "+plain.Shell(path))
		}
	case err != nil:
	case info.IsDir() && j.Recursive:
		return r.readTree(ctx, j, path)
	case info.IsDir():
		return r.readDir(ctx, j, path, false)
	default:
		err = readFile(&s, info.Mode().IsRegular())
	}
	if s.Status == cluster.Failed && s.Err == nil {
		fail(&s, err)
	}
	return []source.Source{s}
}

func readFile(s *source.Source, regular bool) (err error) {
	key := ""
	if regular {
		key = files.RealPath(s.Name)
		if dir := filepath.Dir(key); tfconfig.IsModule(dir) {
			s.Dir = dir
		}
		if s.Project, err = settings.ReadProject(filepath.Dir(key)); err != nil {
			return err
		}
	}
	f, err := os.Open(s.Name)
	if err != nil {
		return err
	}
	defer f.Close()
	s.Scan, err = scan(f, key)
	findMakers(s)
	return err
}

// scan reads a state. Without a key it came through a pipe, which may carry
// something else next time, so what it lacks proves nothing.
func scan(r io.Reader, key string) (cluster.Scan, error) {
	state, err := tfstate.Read(r, platform.Wants)
	if err != nil {
		return cluster.Scan{}, err
	}
	if key != "" {
		return platform.Scan(state, key), nil
	}
	found := platform.Scan(state, source.PipeKey(state.Lineage))
	found.Status = cluster.Partial
	return found, nil
}

func (r *Reader) readURL(ctx context.Context, j Job, address string) source.Source {
	s := j.source(backend.Redact(address))
	b, err := r.logins.OpenURL(address, j.Remembered == "", j.Request)
	if err == nil && j.Remembered != "" && b.Key("") != j.Remembered {
		err = problem.New("its address had a query, which is not remembered").Try("sync it by its whole address")
	}
	if err == nil {
		err = r.fetch(ctx, &s, j, b, r.Pool)
	}
	if err != nil {
		fail(&s, err)
	}
	return s
}

// leadsTo returns the key of the state that a directory has now, or "".
func (r *Reader) leadsTo(j Job, dir string) string {
	b, err := r.logins.Open(dir, j.Request)
	if err != nil {
		return ""
	}
	return b.Key(b.Selected)
}

func (r *Reader) readTree(ctx context.Context, j Job, top string) []source.Source {
	roots, errs := tfconfig.Roots(top)
	if len(roots)+len(errs) == 0 {
		errs = append(errs, problem.New("there is no Terraform root or Terragrunt unit in or below it").Try("name the top of a checkout"))
	}
	sources := slices.Concat(cloud.Each(roots, func(dir string) []source.Source { return r.readDir(ctx, j, dir, true) })...)
	// Some roots may lack a workspace; if all do, it is mistyped.
	mistyped := j.Workspace != "" && !slices.ContainsFunc(sources, func(s source.Source) bool { return !errors.Is(s.Err, backend.ErrNoState) })
	for i, s := range sources {
		if errors.Is(s.Err, backend.ErrNoState) && !mistyped {
			sources[i].Err, sources[i].Cause, sources[i].IsUnapplied = nil, nil, true
		}
	}
	for _, err := range errs {
		s := j.source(top)
		fail(&s, problem.New("%w", err).Try("check the folder and its permissions"))
		sources = append(sources, s)
	}
	return sources
}

// readDir reads a directory's state directly or, where that is allowed, through Terraform.
func (r *Reader) readDir(ctx context.Context, j Job, dir string, found bool) []source.Source {
	byProgram := r.CLI && !found && j.Remembered == ""
	sources := r.readWorkspaces(ctx, j, dir, byProgram)
	if r.CLI && !byProgram && slices.ContainsFunc(sources, func(s source.Source) bool { return needsProgram(s.Err) }) {
		sources = r.readWorkspaces(ctx, j, dir, true)
	}
	for i := range sources {
		sources[i].IsDiscovered = found || j.AllWorkspaces
	}
	return sources
}

func needsProgram(err error) bool {
	return errors.Is(err, backend.ErrUnsupported) || errors.Is(err, tfstate.ErrEncrypted)
}

func (r *Reader) readWorkspaces(ctx context.Context, j Job, dir string, byProgram bool) []source.Source {
	open, pool := r.logins.Open, r.Pool
	if byProgram {
		open, pool = r.logins.OpenByProgram, r.programs
	}
	whole := j.source(dir)
	whole.Dir, whole.Workspace = files.RealPath(dir), j.Workspace
	b, err := open(dir, j.Request)
	if err == nil {
		whole.Project, err = settings.ReadProject(whole.Dir)
	}
	var workspaces []string
	if err == nil && j.AllWorkspaces {
		workspaces, err = call(ctx, r, b, pool, b.Workspaces)
	}
	if err != nil {
		fail(&whole, err)
		return []source.Source{whole}
	}
	if len(workspaces) == 0 {
		workspaces = []string{b.Selected}
	}

	sources := cloud.Each(workspaces, func(workspace string) source.Source {
		s := whole
		if s.Workspace, s.Recipes = workspace, slices.Clone(s.Recipes); len(workspaces) > 1 {
			s.Name += " (workspace " + workspace + ")"
		}
		if err := r.fetch(ctx, &s, j, b, pool); err != nil {
			fail(&s, err)
		}
		findMakers(&s)
		return s
	})
	// A workspace is made before it is applied, and the default one often never is.
	if applied := slices.DeleteFunc(slices.Clone(sources), func(s source.Source) bool { return errors.Is(s.Err, backend.ErrNoState) }); len(applied) > 0 {
		return applied
	}
	return sources[:1]
}

// call asks a backend something, with a deadline unless that only takes a file.
func call[T any](ctx context.Context, r *Reader, b *backend.Backend, pool *cloud.Pool, ask func(context.Context) (T, error)) (T, error) {
	if b.Type == backend.Local && pool == r.Pool {
		return cloud.Call(ctx, pool, func() (T, error) { return ask(ctx) })
	}
	return cloud.Call(ctx, pool, func() (T, error) {
		ctx, cancel := cloud.Limit(ctx, r.Timeout)
		defer cancel()
		result, err := ask(ctx)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return result, err
	})
}

// fetch scans the state of s's workspace, unless that has been done.
func (r *Reader) fetch(ctx context.Context, s *source.Source, j Job, b *backend.Backend, pool *cloud.Pool) (err error) {
	key := b.Key(s.Workspace)
	tried := false
	read := func() (cluster.Scan, error) {
		tried = true
		return call(ctx, r, b, pool, func(ctx context.Context) (cluster.Scan, error) { return scanBackend(ctx, b, s.Workspace) })
	}
	if pool == r.Pool {
		s.Scan, err = r.scans.Do(key, read)
	}
	// Another root's failure may be that of its own credentials.
	if !tried && s.Status == cluster.Failed {
		s.Scan, err = read()
	}
	if s.Warning = b.Doubt; err != nil {
		s.Source.Key = key
	} else if b.Doubt != nil {
		s.Status = cluster.Partial
	}
	if !s.IsRemembered {
		s.Recipes[0].Reading = mark.Reading{Profile: b.Profile, Backend: j.Public(s.Dir), Trusted: b.Trusted, Alone: b.Settings}
	}
	return err
}

func readBackend(ctx context.Context, b *backend.Backend, workspace string, keep func(string) bool) (*tfstate.State, error) {
	body, err := b.Read(ctx, workspace)
	if err != nil {
		return nil, err
	}
	state, err := tfstate.Read(body, keep)
	body.Close()
	if errors.Is(err, tfstate.ErrEmpty) || err == nil && b.Key(workspace) == "" && state.Lineage == "" {
		return nil, b.NoState(ctx, workspace)
	}
	return state, err
}

func scanBackend(ctx context.Context, b *backend.Backend, workspace string) (cluster.Scan, error) {
	state, err := readBackend(ctx, b, workspace, platform.Wants)
	if err != nil {
		return cluster.Scan{}, err
	}
	return platform.Scan(state, cmp.Or(b.Key(workspace), b.Type+":"+state.Lineage)), nil
}

// Local returns the scan of a directory's state. It has failed unless that is in a file.
func Local(ctx context.Context, dir string) (found cluster.Scan) {
	if b, err := new(backend.Logins).Open(dir, backend.Request{}); err == nil && b.Type == backend.Local {
		found, _ = scanBackend(ctx, b, b.Selected) // the zero scan is a failed one
	}
	return found
}
