// Package backend fetches Terraform state from wherever a backend keeps it. It
// only reads, takes no lock, and starts Terraform only when it is asked to.
//
// A backend is opened from a [Config], whoever has produced that: a directory's
// code and records, or a URL.
package backend

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// Local is the type of the backend that keeps state in files.
const Local = "local"

// ErrUnsupported is wrapped by the error about a backend that only Terraform can read.
var ErrUnsupported = errors.New("is not read directly")

// Backend is where a directory or a URL keeps its states.
type Backend struct {
	// Type is Terraform's name for it, such as "s3".
	Type string
	// Doubt says why this may no longer be where the states are.
	Doubt error
	// Profile is the AWS profile that it is read with, unless it names its own.
	Profile string
	// Trusted has the hosts that it could not be read without trusting.
	Trusted []string
	// Settings are those, none secret, that it takes to read a state by its key alone.
	Settings []string

	store store
}

// store is one type of backend. Each has a file, and a case in [Logins.Open].
type store interface {
	// key says what a workspace's state is. It holds no secret, and may be ""
	// where only the state's lineage can tell.
	key(workspace string) string
	// open returns [fs.ErrNotExist] for a workspace that has no state.
	open(ctx context.Context, workspace string) (io.ReadCloser, error)
	workspaces(ctx context.Context) ([]string, error)
}

// Logins is shared by all the backends that one run reads. The zero Logins is ready.
type Logins struct {
	aws    aws.Logins
	azure  azure.Logins
	google google.Logins
	hcp    cloud.Memo[string, hcpHost]
}

// Access is what the user says of their own credentials.
type Access struct {
	// AWSProfile is for an S3 backend that names no credentials.
	AWSProfile string
	// TrustedHosts may be sent the user's credentials when a checkout names them.
	TrustedHosts []string
	// OnlyAddress is set for a backend that is never read unless it is local, and so needs no trust.
	OnlyAddress bool
}

// Open returns the backend that a config describes. It asks nothing of the network.
func (l *Logins) Open(c Config, access Access) (*Backend, error) {
	b := &Backend{Type: c.Type, Doubt: c.doubt}
	if c.Type != Local {
		if err := c.checkPlace(); err != nil {
			return nil, err
		}
		b.Settings = c.identitySettings()
	}

	t := &trust{hosts: access.TrustedHosts, admitsAll: access.OnlyAddress, isAlwaysNeeded: c.isEvaluated}
	var err error
	switch c.Type {
	case Local:
		b.store, err = newLocal(c)
	case "s3":
		b.store, b.Profile, err = l.newS3(c, t, access.AWSProfile)
	case "gcs":
		b.store, err = l.newGCS(c, t)
	case "azurerm":
		b.store, err = l.newAzureRM(c, t)
	case "http":
		b.store, err = newHTTP(c, t)
	case "cloud", "remote":
		b.store, err = l.newHCP(c, t)
	default:
		err = problem.New("its %.40s backend %w", c.Type, ErrUnsupported)
	}
	if err != nil {
		return nil, err
	}
	b.Trusted = t.used
	return b, nil
}

// Key says what a workspace's state is, however it was reached. It is "" for a
// state that is known only by its lineage. A URL's one state has the workspace "".
func (b *Backend) Key(workspace string) string { return b.store.key(workspace) }

// ShortKey returns a key without the endpoint that the user's AWS settings add to
// it, as the first release stored it. It is "" if they add none.
func (b *Backend) ShortKey(workspace string) string {
	inBucket, isBucket := b.store.(bucket)
	if !isBucket || !inBucket.hasConfiguredEndpoint {
		return ""
	}
	inBucket.endpoint = nil
	return inBucket.key(workspace)
}

// Workspaces lists those that may have a state.
func (b *Backend) Workspaces(ctx context.Context) ([]string, error) {
	names, err := b.store.workspaces(ctx)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !IsWorkspaceName(name) }), err
}

// Read opens a workspace's state. It returns [fs.ErrNotExist] if there is none.
func (b *Backend) Read(ctx context.Context, workspace string) (io.ReadCloser, error) {
	return b.store.open(ctx, workspace)
}

// IsWorkspaceName reports whether a name is safe as a part of a path or a URL.
func IsWorkspaceName(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, `/\?`)
}

func firstEnv(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, os.Getenv(name))
	}
	return value
}
