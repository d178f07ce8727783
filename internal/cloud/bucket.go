package cloud

import (
	"context"
	"io"
)

// Bucket is an object store that can only be read.
type Bucket interface {
	// Get returns [fs.ErrNotExist] for an object that the bucket does not have.
	Get(ctx context.Context, name string) (io.ReadCloser, error)
	// List returns the names that have a prefix.
	List(ctx context.Context, prefix string) ([]string, error)
}
