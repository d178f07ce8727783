package syncer

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

// failure returns the source of a stack that could not be read. The key is that
// of its state, if the reading got as far as asking a backend for it.
func (j job) failure(s *stack.Stack, key string, err error) source.Source {
	read := j.newSource(s.Label())
	read.Source.Key = key
	read.Dir = s.Dir
	return failed(read, placeOfFailure(s, key, err), j.withRemedy(s, key, err))
}

func failed(read source.Source, place string, cause error) source.Source {
	read.Cause = cause
	read.Err = fmt.Errorf("%s: %w", place, cause)
	return read
}

// placeOfFailure names a directory's state too, if the fault is in that state.
func placeOfFailure(s *stack.Stack, key string, err error) string {
	isAboutState := key != "" && !errors.Is(err, stack.ErrNoState) && !stack.NeedsProgram(err)
	switch {
	case s.Kind != stack.Directory || !isAboutState:
		return s.Label()
	case stack.IsURL(key):
		return s.Label() + " (" + key + ")"
	case problem.Remedy(err) == nil:
		return key
	default:
		return s.Label()
	}
}

// withRemedy adds the remedies that are sync's own, and leaves the rest to the stack.
func (j job) withRemedy(s *stack.Stack, key string, err error) error {
	const forget = "if it is gone for good, run: kubectl tfctx forget "
	switch {
	case j.isRemembered() && errors.Is(err, stack.ErrNoState):
		return problem.New("%w", err).Try(forget + plain.Shell(key))
	case errors.Is(err, stack.ErrUndecided):
		return problem.New("%w", err).Try(problem.Remedy(err)[0] + ", or take each with --all-envs")
	case problem.Remedy(err) != nil:
		return err
	case j.isRemembered() && errors.Is(err, fs.ErrNotExist):
		return problem.New("%w", s.Explain(err)).Try(forget + plain.Shell(s.Name))
	case j.isRemembered() && stack.NeedsProgram(err):
		return problem.New("%w", err).Run("kubectl tfctx sync --all --cli")
	case s.Dir != "" && stack.NeedsProgram(err):
		return problem.New("%w", err).Run("kubectl tfctx sync --cli %s", argumentsFor(s))
	default:
		return s.Explain(err)
	}
}

// argumentsFor returns the arguments that name a stack's directory and workspace.
func argumentsFor(s *stack.Stack) string {
	dir := s.Dir
	if fromHere, err := filepath.Rel(files.RealPath("."), dir); err == nil && filepath.IsLocal(fromHere) {
		dir = fromHere
	}
	if s.Workspace() == s.SelectedWorkspace() {
		return plain.Shell(dir)
	}
	return plain.Shell(dir) + " --workspace " + plain.Shell(s.Workspace())
}
