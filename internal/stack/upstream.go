package stack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// upstreamOutputs reads the outputs of the state that a terraform_remote_state
// block names. Each state is read once in a run. Offline, only a local file is
// read, and the outputs of any other state are null.
func (s *Stack) upstreamOutputs(ctx context.Context, upstream tfeval.Upstream) (tfstate.Value, error) {
	if s.Kind == Memory || s.request.Offline && upstream.Backend != backend.Local {
		return tfstate.Value{}, nil
	}
	if !backend.IsWorkspaceName(upstream.Workspace) {
		return tfstate.Value{}, fmt.Errorf("%.80q is not a workspace name", upstream.Workspace)
	}
	config := backend.UpstreamConfig(upstream.Backend, upstream.Config, s.code().Root.Dir)
	b, err := s.opener.logins.Open(config, backend.Access{AWSProfile: s.request.AWSProfile, TrustedHosts: s.request.TrustedHosts})
	if err != nil {
		return tfstate.Value{}, err
	}

	outputs, err := s.opener.upstreams.Do(b.Key(upstream.Workspace), func() (tfstate.Value, error) {
		return askBackend(ctx, s, b, func(ctx context.Context) (tfstate.Value, error) {
			return readOutputs(ctx, b, upstream.Workspace)
		})
	})
	isMissing := errors.Is(err, fs.ErrNotExist) || errors.Is(err, tfstate.ErrEmpty)
	switch {
	case isMissing && b.Type == backend.Local:
		// The file may be on a colleague's machine alone.
		return tfstate.Value{}, nil
	case isMissing:
		return tfstate.Value{}, tfeval.ErrNoUpstream
	default:
		return outputs, err
	}
}

func readOutputs(ctx context.Context, b *backend.Backend, workspace string) (tfstate.Value, error) {
	body, err := b.Read(ctx, workspace)
	if err != nil {
		return tfstate.Value{}, err
	}
	defer body.Close()
	state, err := tfstate.Read(body, func(string) bool { return false })
	if err != nil {
		return tfstate.Value{}, err
	}
	return state.Outputs, nil
}
