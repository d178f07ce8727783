package stack

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// ErrNoState is wrapped by the error about a workspace that is missing, or was never applied.
var ErrNoState = errors.New("no state")

// NeedsProgram reports whether an error is about a state that only Terraform itself can read.
func NeedsProgram(err error) bool {
	return errors.Is(err, backend.ErrUnsupported) || errors.Is(err, tfstate.ErrEncrypted)
}

// noStateError says that the stack has no state, and names the workspaces that do.
func (s *Stack) noStateError(ctx context.Context, b *backend.Backend) error {
	if s.Kind == URL {
		return problem.New("there is %w there, or this login may not see it", ErrNoState).Try("check the address")
	}
	workspace := s.Workspace()
	others, err := b.Workspaces(ctx)
	if err != nil {
		return problem.New("its workspace %q cannot be found: %w", workspace, err)
	}
	others = slices.DeleteFunc(others, func(name string) bool { return name == workspace })
	if len(others) == 0 {
		// The backend was opened from this directory, so there is no error.
		dir, _ := s.workdir()
		return problem.New("its workspace %q has %w yet", workspace, ErrNoState).Run("%s", dir.Command("apply"))
	}
	const most = 20
	if len(others) > most {
		others = append(others[:most], "another")
	}
	return problem.New("its workspace %q has %w", workspace, ErrNoState).Try("apply first, or pass --workspace with " + problem.Choices(others))
}

// Explain gives the reason that the stack's state could not be read a remedy,
// unless it has one.
func (s *Stack) Explain(err error) error {
	if problem.Remedy(err) != nil {
		return err
	}
	// The message will name the file already.
	if _, isPathError := errors.AsType[*fs.PathError](err); isPathError {
		err = problem.OS(err)
	}
	address, _ := s.Address()
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return problem.New("%w", err).Try("name a Terraform directory, a state file or its URL, or - for standard input")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return problem.New("the reply is cut short").Try("try again")
	case IsURL(address) && !errors.Is(err, tfstate.ErrEncrypted):
		return problem.New("%w", cloud.Brief(err)).Try("try again; if it lasts, check that the address is that of a state")
	default:
		return problem.New("%w", err).Try(s.remedyForContent(err))
	}
}

// remedyForContent says what to do about a file or a pipe that holds no usable state.
func (s *Stack) remedyForContent(err error) string {
	switch {
	case errors.Is(err, tfstate.ErrEmpty) && s.location == stdinPath:
		return "check that the command before the pipe succeeds, and that the stack has been applied"
	case errors.Is(err, tfstate.ErrEmpty):
		return "apply first, or fetch it again: " + workdir.PipedSync("state pull")
	case errors.Is(err, tfstate.ErrTruncated), errors.Is(err, tfstate.ErrMalformed):
		return "wait for a running apply to end, or fetch it again: " + workdir.PipedSync("state pull")
	case errors.Is(err, tfstate.ErrEncrypted):
		return "in its directory, run: kubectl tfctx sync --cli"
	case errors.Is(err, tfstate.ErrBackendRecord):
		return "pass the Terraform directory instead: kubectl tfctx sync " + dirOfRecord(s.Name)
	case errors.Is(err, tfstate.ErrPlainOutputs):
		return "add -json: " + workdir.PipedSync("output -json")
	case errors.Is(err, tfstate.ErrBinaryPlan):
		return "run: " + workdir.PipedSync("show -json "+plain.Shell(s.Name))
	case errors.Is(err, tfstate.ErrVersion):
		return "let Terraform read it: " + workdir.PipedSync("output -json")
	case errors.Is(err, tfstate.ErrTooLarge):
		return "if it is a state with few outputs, pass those alone: " + workdir.PipedSync("output -json")
	case errors.Is(err, tfstate.ErrSeveral):
		return "save each in a file of its own, and pass them all"
	case errors.Is(err, tfstate.ErrNotState):
		return "pass a Terraform directory, or what state pull, output -json or show -json prints"
	default:
		return "check the file and its permissions"
	}
}

// dirOfRecord returns the directory that a backend record belongs to, as a word of a command.
func dirOfRecord(path string) string {
	dataDir := filepath.Dir(path)
	if filepath.Base(dataDir) != ".terraform" {
		return "DIR"
	}
	return plain.Shell(filepath.Dir(dataDir))
}
