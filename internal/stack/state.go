package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/fifo"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// State reads the stack's state, with the resources that matter: clusters, those
// that the code refers to, and those that the request asks for. It returns nil if
// there is none, which is an error only if the user has named a workspace and its
// backend may be asked.
func (s *Stack) State(ctx context.Context) (*tfstate.State, error) {
	state, err := s.read(ctx, s.keepsType())
	mustExist := s.request.Workspace != "" && !s.request.Offline
	if err == nil || errors.Is(err, ErrNoState) && !mustExist {
		return state, nil
	}
	return nil, fmt.Errorf("%s: %w", s.Name, s.Explain(err))
}

// ResourcesOfTypes reads the state again, for the resources of other types than [Stack.State] keeps.
func (s *Stack) ResourcesOfTypes(ctx context.Context, keep func(resourceType string) bool) ([]tfstate.Resource, error) {
	state, err := s.read(ctx, keep)
	if err != nil {
		return nil, err
	}
	return state.Resources, nil
}

func (s *Stack) keepsType() func(resourceType string) bool {
	referenced := sync.OnceValue(func() map[string]bool { return s.code().tree.ReferencedTypes() })
	return func(resourceType string) bool {
		isAskedFor := s.request.KeepsType != nil && s.request.KeepsType(resourceType)
		return isAskedFor || platform.Wants(resourceType) || s.Dir != "" && referenced()[resourceType]
	}
}

// Scan finds the clusters in the stack's state. It streams the state, and keeps
// little of it. An error is as the reader gave it; [Stack.Explain] adds the remedy.
func (s *Stack) Scan(ctx context.Context) (cluster.Scan, error) {
	address, _ := s.Address()
	isShared := address != "" && (s.Kind == Directory || s.Kind == URL) && !s.request.ByProgram
	if !isShared {
		return s.scan(ctx)
	}
	first, _ := s.opener.scans.Do(address, func() (sharedScan, error) {
		found, err := s.scan(ctx)
		return sharedScan{by: s, found: found, err: err}, nil
	})
	// Another stack's failure may be that of its own credentials.
	if first.err != nil && first.by != s {
		return s.scan(ctx)
	}
	return first.found, first.err
}

// sharedScan is the outcome of the first scan of a state in one run.
type sharedScan struct {
	by    *Stack
	found cluster.Scan
	err   error
}

func (s *Stack) scan(ctx context.Context) (cluster.Scan, error) {
	state, err := s.read(ctx, platform.Wants)
	if err != nil {
		return cluster.Scan{}, err
	}
	if s.Kind == Pipe || s.Kind == Memory {
		// This may be something else the next time, so what it lacks proves nothing.
		found := platform.Scan(state, source.PipeKey(state.Lineage))
		found.Status = cluster.Partial
		return found, nil
	}
	address, _ := s.Address()
	if b, err := s.backend(); err == nil {
		address = cmp.Or(address, b.Type+":"+state.Lineage)
	}
	return platform.Scan(state, address), nil
}

// read returns the state, with the resources of the types that are to be kept.
func (s *Stack) read(ctx context.Context, keep func(resourceType string) bool) (*tfstate.State, error) {
	switch {
	case s.Kind == Memory && s.heldState == nil:
		return nil, ErrNoState
	case s.Kind == Memory:
		return s.heldState, nil
	case s.Kind == File || s.Kind == Pipe:
		started := time.Now()
		state, err := s.readFile(keep)
		s.recordState(started, s.Name, err)
		return state, err
	}

	b, err := s.backend()
	if s.request.Offline && (err != nil || b.Type != backend.Local) {
		return nil, ErrNoState
	}
	if err != nil {
		return nil, err
	}
	state, err := askBackend(ctx, s, b, func(ctx context.Context) (*tfstate.State, error) {
		started := time.Now()
		state, err := s.fetch(ctx, b, keep)
		s.recordState(started, b.Key(s.Workspace()), err)
		return state, err
	})
	if s.request.Offline && errors.Is(err, tfstate.ErrEncrypted) {
		return nil, ErrNoState
	}
	return state, err
}

func (s *Stack) readFile(keep func(resourceType string) bool) (*tfstate.State, error) {
	if s.location == stdinPath {
		return tfstate.Read(s.opener.Stdin, keep)
	}
	file, err := fifo.Open(s.location)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return tfstate.Read(file, keep)
}

func (s *Stack) fetch(ctx context.Context, b *backend.Backend, keep func(resourceType string) bool) (*tfstate.State, error) {
	workspace := s.Workspace()
	body, err := s.opener.bodies.open(ctx, b, workspace)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, s.noStateError(ctx, b)
	}
	if err != nil {
		return nil, err
	}
	state, err := tfstate.Read(body, keep)
	body.Close()
	// For a workspace that was never applied, Terraform may print a state without a lineage.
	isBlank := err == nil && state.Lineage == "" && b.Key(workspace) == ""
	if isBlank || errors.Is(err, tfstate.ErrEmpty) {
		return nil, s.noStateError(ctx, b)
	}
	return state, err
}

// askBackend asks a backend something when its turn comes. There is a deadline,
// unless the answer takes no more than a local file.
func askBackend[T any](ctx context.Context, s *Stack, b *backend.Backend, ask func(context.Context) (T, error)) (T, error) {
	pool := s.opener.reads
	if s.request.ByProgram {
		pool = s.opener.programs
	}
	return cloud.Call(ctx, pool, func() (T, error) {
		if b.Type == backend.Local && !s.request.ByProgram {
			return ask(ctx)
		}
		ctx, cancel := cloud.Limit(ctx, s.opener.timeout)
		defer cancel()
		result, err := ask(ctx)
		if err != nil && ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return result, err
	})
}

// Workspaces returns a stack for each of a directory's workspaces that may have a
// state. If there is none, it returns this stack alone.
func (s *Stack) Workspaces(ctx context.Context) ([]*Stack, error) {
	b, err := s.backend()
	if err != nil {
		return nil, err
	}
	names, err := askBackend(ctx, s, b, b.Workspaces)
	if err != nil {
		return nil, err
	}
	if len(names) == 0 {
		// A list that lacks a workspace with a state may lack others, so that one must not pass for all.
		if _, err := s.Scan(ctx); err == nil {
			return nil, problem.New("its backend lists no workspace, though %q has a state", s.Workspace()).
				Try("check the tags or the project that choose its workspaces, or name one with --workspace")
		}
		return []*Stack{s}, nil
	}
	var stacks []*Stack
	for _, name := range names {
		other := s.inWorkspace(name)
		if len(names) > 1 {
			other.Name += " (workspace " + name + ")"
		}
		stacks = append(stacks, other)
	}
	return stacks, nil
}
