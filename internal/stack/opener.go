package stack

import (
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/environments"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/terragrunt"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Opener opens the stacks of one run. They share its logins, and a state that
// several of them name is scanned once. It is safe for concurrent use.
type Opener struct {
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Environment starts as that of this process.
	Environment Environment
	// Log, if it is set, is told of the files and states that are read.
	Log *verbose.Log

	// timeout is for each remote state.
	timeout time.Duration
	// reads bounds the states that are read at once, and programs those that Terraform fetches.
	reads, programs *cloud.Pool

	logins      backend.Logins
	scans       cloud.Memo[string, sharedScan]
	calls       cloud.Memo[string, map[string]int]
	bodies      keptBodies
	kubeconfigs cloud.Memo[string, Kubeconfig]

	units        func() *terragrunt.Loader
	parsed       tfconfig.Cache
	environments environments.Finder
	upstreams    upstreamMemory
}

const maxPrograms = 4

// NewOpener returns an opener whose reads count as calls of a pool, and give
// each remote state some time to arrive.
func NewOpener(pool *cloud.Pool, timeout time.Duration) *Opener {
	o := &Opener{Environment: CurrentEnvironment(), timeout: timeout, reads: pool, programs: pool.Narrowed(maxPrograms)}
	o.units = sync.OnceValue(func() *terragrunt.Loader {
		return &terragrunt.Loader{LookupEnv: o.Environment.lookUp, Home: o.Environment.Home, Log: o.Log}
	})
	return o
}

// OpenOffline opens one stack for a command that asks nothing of the network.
func OpenOffline(log *verbose.Log, location string) *Stack { return OpenOfflineIn(log, location, "") }

// OpenOfflineIn is like [OpenOffline], for one of a root's environments.
func OpenOfflineIn(log *verbose.Log, location, env string) *Stack {
	o := NewOpener(cloud.NewPool(), 0)
	o.Log = log
	return o.Open(location, Request{Env: env, Offline: true})
}

const stdinPath = "-"

// Open returns the stack at a directory, a file, a URL, or "-" for standard
// input. It does not fail: each part of the stack has its own error.
func (o *Opener) Open(location string, r Request) *Stack {
	s := o.newStack(location, kindOf(location), r)
	// A unit that a Terragrunt stack generates need not be on the disk.
	isMissing := s.Kind == File && !files.Exists(location)
	if isMissing && o.units().IsUnit(files.RealPath(location)) {
		s.Kind = Directory
	}

	s.codeDir = location
	switch {
	case s.Kind == Directory:
		s.Dir = files.RealPath(location)
		s.isUnit = tfconfig.IsUnit(location) || isMissing
	case s.Kind == File && !isMissing:
		s.codeDir = filepath.Dir(files.RealPath(location))
		if tfconfig.IsModule(s.codeFiles, s.codeDir) {
			s.Dir = s.codeDir
			s.isUnit = tfconfig.IsUnit(s.Dir)
		}
	case s.Kind == URL:
		s.Name = backend.Redact(location)
	case location == stdinPath:
		s.Name = source.Stdin
	}
	return s
}

// OpenInMemory returns a stack whose code is in a directory of some files that
// need not be on the disk. Its state may be nil.
func (o *Opener) OpenInMemory(reader files.Reader, dir string, state *tfstate.State, r Request) *Stack {
	s := o.newStack(dir, Memory, r)
	s.Dir = reader.RealPath(dir)
	s.codeFiles = reader
	s.heldState = state
	s.codeDir = dir
	return s
}

func (o *Opener) newStack(location string, kind Kind, r Request) *Stack {
	s := &Stack{Name: location, Kind: kind, opener: o, request: r, location: location, codeFiles: files.Disk{}}
	if r.Files != nil {
		s.codeFiles = r.Files
	}
	s.backend = sync.OnceValues(s.openBackend)
	s.workdir = sync.OnceValues(s.findWorkdir)
	s.unit = sync.OnceValue(s.loadBareUnit)
	s.environments = sync.OnceValue(s.findEnvironments)
	s.chosen = sync.OnceValues(s.chooseEnvironment)
	s.place = sync.OnceValue(s.digestPlace)
	s.code = sync.OnceValue(s.assembleBare)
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
