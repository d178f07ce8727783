package discover

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// fail records why s could not be read.
func fail(s *source.Source, err error) {
	name := s.Name
	switch key := s.Source.Key; {
	case s.Dir == "" || key == "" || errors.Is(err, backend.ErrNoState) || needsProgram(err):
	case backend.IsURL(key):
		name += " (" + key + ")"
	case problem.Remedy(err) == nil:
		name = key
	}
	s.Status, s.Cause = cluster.Failed, explain(s, err)
	s.Err = fmt.Errorf("%s: %w", name, s.Cause)
}

// explain gives the reason that a source could not be read its remedy.
func explain(s *source.Source, err error) error {
	if s.IsRemembered && errors.Is(err, backend.ErrNoState) {
		return problem.New("%w", err).Try("if it is gone for good, run: kubectl tfctx forget " + plain.Shell(s.Source.Key))
	}
	if problem.Remedy(err) != nil {
		return err
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		err = problem.OS(err)
	}
	e := problem.New("%w", err)
	switch is := func(target error) bool { return errors.Is(err, target) }; {
	case needsProgram(err) && s.IsRemembered:
		return e.Run("kubectl tfctx sync --all --cli")
	case needsProgram(err) && s.Dir != "":
		return e.Run("kubectl tfctx sync --cli %s", arguments(s))
	case is(fs.ErrNotExist) && s.IsRemembered:
		return e.Try("if it is gone for good, run: kubectl tfctx forget " + plain.Shell(s.Name))
	case is(fs.ErrNotExist):
		return e.Try("name a Terraform directory, a state file or its URL, or - for standard input")
	case is(io.ErrUnexpectedEOF):
		return problem.New("the reply is cut short").Try("try again")
	case backend.IsURL(s.Source.Key) && !is(tfstate.ErrEncrypted):
		return problem.New("%w", cloud.Brief(err)).Try("try again; if it lasts, check that the address is that of a state")
	case is(tfstate.ErrEmpty) && s.Name == source.Stdin:
		return e.Try("check that the command before the pipe succeeds, and that the stack has been applied")
	case is(tfstate.ErrEmpty):
		return e.Try("apply first, or fetch it again: " + backend.Piped("state pull"))
	case is(tfstate.ErrTruncated), is(tfstate.ErrMalformed):
		return e.Try("wait for a running apply to end, or fetch it again: " + backend.Piped("state pull"))
	case is(tfstate.ErrEncrypted):
		return e.Try("in its directory, run: kubectl tfctx sync --cli")
	case is(tfstate.ErrBackendRecord):
		dir := "DIR"
		if parent := filepath.Dir(s.Name); filepath.Base(parent) == ".terraform" {
			dir = plain.Shell(filepath.Dir(parent))
		}
		return e.Try("pass the Terraform directory instead: kubectl tfctx sync " + dir)
	case is(tfstate.ErrPlainOutputs):
		return e.Try("add -json: " + backend.Piped("output -json"))
	case is(tfstate.ErrBinaryPlan):
		return e.Run("%s", backend.Piped("show -json "+plain.Shell(s.Name)))
	case is(tfstate.ErrVersion):
		return e.Try("let Terraform read it: " + backend.Piped("output -json"))
	case is(tfstate.ErrTooLarge):
		return e.Try("if it is a state, pass its outputs alone: " + backend.Piped("output -json"))
	case is(tfstate.ErrSeveral):
		return e.Try("save each in a file of its own, and pass them all")
	case is(tfstate.ErrNotState):
		return e.Try("pass a Terraform directory, or what state pull, output -json or show -json prints")
	default:
		return e.Try("check the file and its permissions")
	}
}

// arguments are those that name s's directory and workspace.
func arguments(s *source.Source) string {
	dir := s.Dir
	if here, err := filepath.Rel(files.RealPath("."), dir); err == nil && filepath.IsLocal(here) {
		dir = here
	}
	if s.Workspace == "" || s.Workspace == backend.Workspace(s.Dir) {
		return plain.Shell(dir)
	}
	return plain.Shell(dir) + " --workspace " + plain.Shell(s.Workspace)
}
