package discover

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// explain gives the reason that a source could not be read its name and remedy.
func explain(s Source, err error) error {
	if problem.Remedy(err) != nil {
		return fmt.Errorf("%s: %w", s.Name, err)
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		err = problem.OS(err)
	}
	e := problem.New("%s: %w", s.Name, err)
	switch is := func(target error) bool { return errors.Is(err, target) }; {
	case is(fs.ErrNotExist):
		return e.Try("name a Terraform directory, a state file, or - for standard input")
	case is(tfstate.ErrEmpty) && s.Name == Anonymous:
		return e.Try("check that the command before the pipe succeeds, and that the stack has been applied")
	case is(tfstate.ErrEmpty):
		return e.Try("apply first, or fetch it again: " + backend.Piped(".", "state pull"))
	case is(tfstate.ErrTruncated), is(tfstate.ErrMalformed):
		return e.Try("wait for a running apply to end, or fetch it again: " + backend.Piped(".", "state pull"))
	case is(tfstate.ErrEncrypted):
		return e.Try("in its directory, run: tofu state pull | kubectl tfctx sync -")
	case is(tfstate.ErrBackendRecord):
		dir := "DIR"
		if parent := filepath.Dir(s.Name); filepath.Base(parent) == ".terraform" {
			dir = plain.Shell(filepath.Dir(parent))
		}
		return e.Try("pass the Terraform directory instead: kubectl tfctx sync " + dir)
	case is(tfstate.ErrPlainOutputs):
		return e.Try("add -json: " + backend.Piped(".", "output -json"))
	case is(tfstate.ErrBinaryPlan):
		return e.Run("%s", backend.Piped(".", "show -json "+plain.Shell(s.Name)))
	case is(tfstate.ErrVersion):
		return e.Try("let Terraform read it: " + backend.Piped(".", "output -json"))
	case is(tfstate.ErrSeveral):
		return e.Try("save each in a file of its own, and pass them all")
	case is(tfstate.ErrNotState):
		return e.Try("pass a Terraform directory, or what state pull, output -json or show -json prints")
	default:
		return e.Try("check the file and its permissions")
	}
}
