// Package backend finds and fetches the state of a Terraform directory or URL.
// It only reads, takes no lock, and starts Terraform only when it is asked to.
package backend

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// ErrNoState is wrapped by the error about a workspace that is missing or was never applied.
var ErrNoState = errors.New("no state")

// Request is what the user says of how to read.
type Request struct {
	// Workspace replaces the selected one.
	Workspace     string
	AllWorkspaces bool
	// Config holds KEY=VALUE pairs and files, as for "terraform init -backend-config".
	Config []string
	// Profile is for an S3 backend that names no credentials.
	Profile string
	// Trusted are the hosts that may be sent the user's credentials when a checkout names them.
	Trusted []string
}

// Logins is shared by all that one run reads. The zero Logins is ready.
type Logins struct {
	aws    aws.Logins
	azure  azure.Logins
	google google.Logins
	hcp    cloud.Memo[string, hcpHost]
}

// store is one kind of backend.
type store interface {
	// key says what a workspace's state is. It holds no secret, and may be ""
	// where only the state's lineage can tell.
	key(workspace string) string
	// open returns [fs.ErrNotExist] for a workspace that has no state.
	open(ctx context.Context, workspace string) (io.ReadCloser, error)
	workspaces(ctx context.Context) ([]string, error)
}

// Backend is where a directory or a URL keeps its states.
type Backend struct {
	// Type is Terraform's name for it, such as "s3".
	Type string
	// Selected is the workspace to read, unless all are wanted. A URL has none.
	Selected string
	// Doubt says why this may no longer be where the states are.
	Doubt error
	// Profile is the AWS profile that it is read with, unless it names its own.
	// Trusted has the hosts that it needs to be trusted.
	Profile string
	Trusted []string
	// Settings are those, none secret, that it takes to read a state by its key alone.
	Settings []string

	store store
	// apply is the command that makes a first state.
	apply string
}

// Open returns the backend of a directory. It asks nothing of the network.
func (l *Logins) Open(dir string, r Request) (*Backend, error) {
	w, err := findWorkdir(dir)
	if err != nil {
		return nil, err
	}
	s, doubt, err := w.settings(r.Config)
	if err != nil {
		return nil, err
	}
	b := &Backend{Type: s.kind, Doubt: doubt, apply: w.command("apply")}
	if b.Selected, err = w.workspace(r); err != nil {
		return nil, err
	}
	if s.kind == Local {
		b.store, err = newLocal(w, s)
		return b, err
	}
	s.dir = w.dir
	if err := l.connect(b, s, r); err != nil {
		// What is missing may only have been lost to a slip in the file.
		if faults := tfconfig.Load(w.dir).Errs; len(faults) > 0 {
			return nil, problem.New("%w", faults[0]).Try("mend the file")
		}
		return nil, err
	}
	return b, nil
}

// Local is the type of the backend that keeps state in files.
const Local = "local"

// ErrUnsupported is wrapped by the error about a backend that only Terraform can read.
var ErrUnsupported = errors.New("is not read directly")

func (l *Logins) connect(b *Backend, s settings, r Request) (err error) {
	t := &trust{hosts: r.Trusted}
	for key, value := range s.values {
		if (isPlace(key) || key == objectKey) && key != "address" && strings.Contains(value.text, "?") {
			return problem.New("its backend's %s has a ?, and so could pass for another source", key).Try("pipe it in: " + Piped("state pull"))
		}
		if isIdentity(key) {
			b.Settings = append(b.Settings, key+"="+value.text)
		}
	}
	slices.Sort(b.Settings)
	switch s.kind {
	case "s3":
		b.store, b.Profile, err = l.newS3(s, t, r.Profile)
	case "gcs":
		b.store, err = l.newGCS(s, t)
	case "azurerm":
		b.store, err = l.newAzureRM(s)
	case "http":
		b.store, err = newHTTP(s, t)
	case "cloud", "remote":
		b.store, err = l.newHCP(s, t)
	default:
		err = problem.New("its %.40s backend %w", s.kind, ErrUnsupported)
	}
	b.Trusted = t.used
	return err
}

// Key says what a workspace's state is, however it was reached. It is "" for a
// state that is known only by its lineage.
func (b *Backend) Key(workspace string) string { return b.store.key(workspace) }

// Workspaces lists those that may have a state.
func (b *Backend) Workspaces(ctx context.Context) ([]string, error) {
	names, err := b.store.workspaces(ctx)
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !isWorkspace(name) }), err
}

// Read opens a workspace's state.
func (b *Backend) Read(ctx context.Context, workspace string) (io.ReadCloser, error) {
	state, err := b.store.open(ctx, workspace)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, b.NoState(ctx, workspace)
	}
	return state, err
}

// NoState is the error about a workspace that has none. It names those that do.
func (b *Backend) NoState(ctx context.Context, workspace string) error {
	if b.Selected == "" {
		return problem.New("there is %w there, or this login may not see it", ErrNoState).Try("check the address")
	}
	others, err := b.Workspaces(ctx)
	if err != nil {
		return problem.New("its workspace %q cannot be found: %w", workspace, err)
	}
	if others = slices.DeleteFunc(others, func(name string) bool { return name == workspace }); len(others) == 0 {
		return problem.New("its workspace %q has %w yet", workspace, ErrNoState).Run("%s", b.apply)
	}
	const most = 20
	if len(others) > most {
		others = append(others[:most], "another")
	}
	return problem.New("its workspace %q has %w", workspace, ErrNoState).Try("apply first, or pass --workspace with " + problem.Choices(others))
}

func isWorkspace(name string) bool {
	return name != "" && name != "." && name != ".." && !strings.ContainsAny(name, `/\?`)
}

func firstEnv(names ...string) (value string) {
	for _, name := range names {
		value = cmp.Or(value, os.Getenv(name))
	}
	return value
}
