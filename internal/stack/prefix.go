package stack

import (
	"context"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
)

// IsPrefix reports whether an address stands for many states, as s3://BUCKET/PREFIX/ does.
func IsPrefix(address string) bool { return backend.IsPrefix(address) }

// StatesBelow returns the addresses of the states below the stack's, which must be a prefix.
func (s *Stack) StatesBelow(ctx context.Context) ([]string, error) {
	some := s.opener.Open(backend.StateBelow(s.location), s.request)
	b, err := some.backend()
	if err != nil {
		return nil, err
	}
	return askBackend(ctx, some, b, func(ctx context.Context) ([]string, error) { return b.StatesBelow(ctx, s.location) })
}

// ShownAddress returns the address of the stack's state as sync takes it here, without an endpoint that goes without saying.
func (s *Stack) ShownAddress() (string, error) {
	address, err := s.Address()
	short := s.ShortAddress()
	if short == "" {
		return address, err
	}
	if again, _ := s.opener.Open(short, Request{Offline: true}).Address(); again == address {
		return short, nil
	}
	return address, nil
}
