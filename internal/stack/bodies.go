package stack

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"sync/atomic"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
)

// keptBodies keeps small remote states for the length of a run, so that one which
// is both a stack's own and another's upstream is fetched once.
type keptBodies struct {
	// isWanted is set by a run that may ask twice. Any other streams its states.
	isWanted atomic.Bool
	byKey    cloud.Memo[string, []byte]
	total    atomic.Int64
}

// A state past the first limit is fetched again. So is every state once the second has been met.
const (
	maxKeptBody   = 8 << 20
	maxKeptBodies = 128 << 20
)

// KeepStates is for a run that follows stacks to their upstreams, and so may ask for a state twice.
func (o *Opener) KeepStates() { o.bodies.isWanted.Store(true) }

func (k *keptBodies) open(ctx context.Context, b *backend.Backend, workspace string) (io.ReadCloser, error) {
	key := b.Key(workspace)
	if !k.isWanted.Load() || b.Type == backend.Local || key == "" || k.total.Load() > maxKeptBodies {
		return b.Read(ctx, workspace)
	}
	// These are set only in the call that is first to ask.
	var rest io.ReadCloser
	var start []byte
	isFirst := false
	whole, err := k.byKey.Do(key, func() ([]byte, error) {
		isFirst = true
		body, err := b.Read(ctx, workspace)
		if err != nil {
			return nil, err
		}
		start, err = io.ReadAll(io.LimitReader(body, maxKeptBody))
		if err == nil && len(start) == maxKeptBody {
			rest = body
			return nil, errTooLargeToKeep
		}
		k.total.Add(int64(len(start)))
		return start, errors.Join(err, body.Close())
	})
	switch {
	case rest != nil:
		return joinedBody{Reader: io.MultiReader(bytes.NewReader(start), rest), Closer: rest}, nil
	case err == nil:
		return io.NopCloser(bytes.NewReader(whole)), nil
	case isFirst || errors.Is(err, fs.ErrNotExist):
		return nil, err
	default:
		// Another stack's failure may be that of its own credentials.
		return b.Read(ctx, workspace)
	}
}

var errTooLargeToKeep = errors.New("too large to keep")

type joinedBody struct {
	io.Reader
	io.Closer
}
