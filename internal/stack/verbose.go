package stack

import (
	"cmp"
	"errors"
	"io/fs"
	"strings"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

// recordState logs a state that has been read. The stack's name stands in for an address that is not known.
func (s *Stack) recordState(started time.Time, address string, err error) {
	if IsURL(address) {
		address, _, _ = strings.Cut(address, "?")
	}
	if errors.Is(err, ErrNoState) {
		err = fs.ErrNotExist
	}
	s.opener.Log.Record(verbose.State, started, cmp.Or(address, s.Name), verbose.Outcome(err))
}

// recordBackend logs the type of the stack's backend, and the files beside the code that its settings are from.
func (s *Stack) recordBackend(started time.Time, config backend.Config) {
	if log := s.opener.Log; log != nil {
		log.RecordOnce(verbose.Backend, started, s.Label(), "type "+config.Type, verbose.Labelled("with", strings.Join(config.Files(), " and ")))
	}
}

// newTree is [tfconfig.NewTree], with the opener's log.
func (s *Stack) newTree(reader files.Reader, dir, dataDir string) *tfconfig.Tree {
	return tfconfig.NewTreeOf(tfconfig.Layout{Files: reader, Dir: dir, DataDir: dataDir, InitDir: dir, Log: s.opener.Log})
}
