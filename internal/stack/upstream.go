package stack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/terragrunt"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// upstreamMemory is what one run has learnt of the stacks that others read.
type upstreamMemory struct {
	// readings has the outputs of states, by address, and units those of Terragrunt units, by directory.
	readings cloud.Memo[string, tfeval.UpstreamReading]
	units    cloud.Memo[string, tfeval.UpstreamReading]
	// owners has, for the top of each checkout, its stacks by the addresses of their states.
	owners cloud.Memo[string, map[string][]Location]
	// dependencies has those of each unit, and acyclic the units from which no cycle can be reached.
	dependencies cloud.Memo[string, []terragrunt.Dependency]
	acyclic      sync.Map

	// One chain of stacks is evaluated at a time, so a cycle shows before anything waits.
	inferring sync.Mutex
	inferred  map[inferenceKey]tfeval.Value
}

// upstreams gives one evaluation the outputs of other stacks. It implements [tfeval.Upstreams].
type upstreams struct {
	stack *Stack
	// read and infer hold the evaluation's context.
	read  func(b *backend.Backend, workspace string, owner tfeval.Owner) tfeval.UpstreamReading
	infer func(other *Stack) tfeval.Value
	errs  []error
}

func newUpstreams(ctx context.Context, s *Stack) *upstreams {
	return &upstreams{
		stack: s,
		read: func(b *backend.Backend, workspace string, owner tfeval.Owner) tfeval.UpstreamReading {
			return s.readOutputs(ctx, b, workspace, owner)
		},
		infer: func(other *Stack) tfeval.Value { return s.inferOutputs(ctx, other) },
	}
}

// openUpstream opens another stack as this one has been opened, but without its variables and settings.
func (s *Stack) openUpstream(l Location, workspace string) *Stack {
	r := Request{Env: l.Env, Workspace: workspace, AWSProfile: s.request.AWSProfile, TrustedHosts: s.request.TrustedHosts, Offline: s.request.Offline}
	other := s.opener.Open(s.shown(l.Dir), r)
	other.isUpstream = true
	return other
}

// ofUnit returns the outputs of a unit that a dependency block names: from its state, or else from its code.
func (u *upstreams) ofUnit(dir string) tfeval.Value {
	s := u.stack
	open := sync.OnceValue(func() *Stack { return s.openUpstream(Location{Dir: dir}, "") })
	reading, _ := s.opener.upstreams.units.Do(dir, func() (tfeval.UpstreamReading, error) { return u.readUnit(open()), nil })
	if reading.IsRead {
		return reading.Outputs
	}
	if reading.Err != nil {
		u.addError(fmt.Errorf("the state of %s cannot be read: %w", s.shown(dir), reading.Err))
	}
	return u.infer(open())
}

// readUnit reads the state of another unit. It is no error that one has none.
func (u *upstreams) readUnit(other *Stack) tfeval.UpstreamReading {
	b, err := other.backend()
	switch {
	case err == nil:
		return u.read(b, other.Workspace(), other.owner())
	case other.request.Offline || errors.Is(err, ErrNoState) || other.Kind != Directory:
		return tfeval.UpstreamReading{}
	default:
		return tfeval.UpstreamReading{Err: err}
	}
}

func (u *upstreams) addError(err error) {
	if !slices.ContainsFunc(u.errs, func(other error) bool { return other.Error() == err.Error() }) {
		u.errs = append(u.errs, err)
	}
}

// Read implements [tfeval.Upstreams].
func (u *upstreams) Read(upstream tfeval.Upstream) tfeval.UpstreamReading {
	s := u.stack
	if s.Kind == Memory || s.request.Offline && upstream.Type != backend.Local {
		return tfeval.UpstreamReading{}
	}
	b, err := s.backendOf(upstream, s.access())
	if errors.Is(err, backend.ErrUnknownAddress) {
		return tfeval.UpstreamReading{}
	}
	if err != nil {
		return tfeval.UpstreamReading{Err: err}
	}
	return u.read(b, upstream.Workspace, tfeval.Owner{State: b.Key(upstream.Workspace)})
}

// Infer implements [tfeval.Upstreams].
func (u *upstreams) Infer(upstream tfeval.Upstream) (tfeval.Value, bool) {
	address, owners := u.stack.OwnersOf(upstream)
	var outputs tfeval.Value
	for i, owner := range owners {
		inferred := u.infer(u.stack.openUpstream(owner, owner.workspace))
		if i > 0 {
			inferred = tfeval.Agreed(outputs, inferred, address)
		}
		outputs = inferred
	}
	return outputs, len(owners) > 0
}

// backendOf opens the backend that one of the stack's terraform_remote_state blocks names.
func (s *Stack) backendOf(upstream tfeval.Upstream, access backend.Access) (*backend.Backend, error) {
	if !backend.IsWorkspaceName(upstream.Workspace) {
		return nil, fmt.Errorf("%.80q is not a workspace name", upstream.Workspace)
	}
	// A unit that has not been initialised has its own directory in the place of its cache.
	dir, _ := s.workdir()
	evaluated := backend.Evaluated{Dir: workdir.Root(dir.Path), Reasons: map[string]string{}}
	addBackend(&evaluated, upstream.Backend)
	config, err := evaluated.Config()
	if err != nil {
		return nil, err
	}
	return s.opener.logins.Open(config, access)
}

// readOutputs reads a state's, once in a run. Offline, only a local file is read.
func (s *Stack) readOutputs(ctx context.Context, b *backend.Backend, workspace string, owner tfeval.Owner) tfeval.UpstreamReading {
	if s.request.Offline && b.Type != backend.Local {
		return tfeval.UpstreamReading{}
	}
	reading, _ := s.opener.upstreams.readings.Do(b.Key(workspace), func() (tfeval.UpstreamReading, error) {
		state, err := askBackend(ctx, s, b, func(ctx context.Context) (_ *tfstate.State, err error) {
			started := time.Now()
			defer func() { s.recordState(started, b.Key(workspace), err) }()
			body, err := s.opener.bodies.open(ctx, b, workspace)
			if err != nil {
				return nil, err
			}
			defer body.Close()
			return tfstate.Read(body, platform.Wants)
		})
		return readingOf(state, err, b, owner), nil
	})
	return reading
}

func readingOf(state *tfstate.State, err error, b *backend.Backend, owner tfeval.Owner) tfeval.UpstreamReading {
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, tfstate.ErrEmpty):
		// A local file may be on a colleague's machine alone.
		return tfeval.UpstreamReading{IsMissing: b.Type != backend.Local}
	case err != nil:
		return tfeval.UpstreamReading{Err: err}
	default:
		return tfeval.UpstreamReading{IsRead: true, Outputs: tfeval.OutputsOfState(state, owner, "the state "+owner.State)}
	}
}
