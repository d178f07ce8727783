package stack

import (
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/workdir"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Opener opens the stacks of one run. They share its logins, and a state that
// several of them name is scanned once. It is safe for concurrent use.
type Opener struct {
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Environment starts as that of this process.
	Environment Environment

	// timeout is for each remote state.
	timeout time.Duration
	// reads bounds the states that are read at once, and programs those that Terraform fetches.
	reads, programs *cloud.Pool

	logins      backend.Logins
	scans       cloud.Memo[string, sharedScan]
	upstreams   cloud.Memo[string, tfstate.Value]
	kubeconfigs cloud.Memo[string, Kubeconfig]
}

const maxPrograms = 4

// NewOpener returns an opener whose reads count as calls of a pool, and give
// each remote state some time to arrive.
func NewOpener(pool *cloud.Pool, timeout time.Duration) *Opener {
	return &Opener{Environment: CurrentEnvironment(), timeout: timeout, reads: pool, programs: pool.Narrowed(maxPrograms)}
}

// OpenOffline opens one stack for a command that asks nothing of the network.
func OpenOffline(location string) *Stack {
	return NewOpener(cloud.NewPool(), 0).Open(location, Request{Offline: true})
}

const stdinPath = "-"

// Open returns the stack at a directory, a file, a URL, or "-" for standard
// input. It does not fail: each part of the stack has its own error.
func (o *Opener) Open(location string, r Request) *Stack {
	s := o.newStack(location, kindOf(location), r)
	codeDir := location
	switch {
	case s.Kind == Directory:
		s.Dir = files.RealPath(location)
	case s.Kind == File && files.Exists(location):
		codeDir = filepath.Dir(files.RealPath(location))
		if tfconfig.IsModule(s.codeFiles, codeDir) {
			s.Dir = codeDir
		}
	case s.Kind == URL:
		s.Name = backend.Redact(location)
	case location == stdinPath:
		s.Name = source.Stdin
	}
	s.workdir = sync.OnceValues(func() (workdir.Dir, error) { return workdir.Find(codeDir) })
	return s
}

// OpenInMemory returns a stack whose code is in a directory of some files that
// need not be on the disk. Its state may be nil.
func (o *Opener) OpenInMemory(reader files.Reader, dir string, state *tfstate.State, r Request) *Stack {
	s := o.newStack(dir, Memory, r)
	s.Dir = reader.RealPath(dir)
	s.codeFiles = reader
	s.heldState = state
	s.workdir = func() (workdir.Dir, error) { return workdir.Dir{Named: dir, Path: dir}, nil }
	return s
}

func (o *Opener) newStack(location string, kind Kind, r Request) *Stack {
	s := &Stack{Name: location, Kind: kind, opener: o, request: r, location: location, codeFiles: files.Disk{}}
	s.backend = sync.OnceValues(s.openBackend)
	s.code = sync.OnceValue(s.parseCode)
	s.variables = sync.OnceValue(s.readVariables)
	return s
}

func kindOf(location string) Kind {
	if location == stdinPath {
		return Pipe
	}
	if IsURL(location) {
		return URL
	}
	info, err := os.Stat(location)
	switch {
	case err != nil || info.Mode().IsRegular():
		// Reading a path that is not there says why.
		return File
	case info.IsDir():
		return Directory
	default:
		return Pipe
	}
}

// IsURL reports whether an argument, or a source's key, is an address and not a path.
func IsURL(text string) bool { return backend.IsURL(text) }

// PublicOverrides returns those of some --backend-config items that a mark may remember.
func PublicOverrides(overrides []string, dir string) []string {
	return backend.PublicOverrides(overrides, dir)
}
