// Package discover reads the sources named on a command line, side by side.
package discover

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Anonymous is the key of input from a pipe that has no lineage. It stands for
// whatever was piped in, so it is never known to be the same source twice.
const Anonymous = "stdin"

// PipeKey is the key of a state that came through a pipe.
func PipeKey(lineage string) string {
	if lineage == "" {
		return Anonymous
	}
	return Anonymous + ":" + lineage
}

// IsPipe reports whether a key is that of input from a pipe.
func IsPipe(key string) bool { return key == Anonymous || strings.HasPrefix(key, Anonymous+":") }

// Source is the scan of one argument.
type Source struct {
	cluster.Scan

	// Name is the argument, for messages.
	Name string
	// Dir is the real path of the Terraform directory, if there is one.
	// Workspace is set when the state was found through it.
	Dir, Workspace string
	// IsCloud is set for a cloud's API.
	IsCloud bool
}

// Reader reads directories, files and "-".
type Reader struct {
	Stdin  io.Reader
	Getenv func(string) string
}

// Read scans each path. A source that is named twice is returned once.
func (r Reader) Read(ctx context.Context, paths []string) ([]Source, error) {
	var sources []Source
	for i, path := range paths {
		if !slices.Contains(paths[:i], path) {
			sources = append(sources, Source{Name: path})
		}
	}

	done := make(chan struct{})
	go func() {
		defer close(done)
		var readers sync.WaitGroup
		slots := make(chan struct{}, max(runtime.NumCPU(), 4))
		for i := range sources {
			slots <- struct{}{}
			readers.Go(func() {
				defer func() { <-slots }()
				r.read(&sources[i])
			})
		}
		readers.Wait()
	}()
	// A read from a pipe cannot be interrupted, only left behind.
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case <-done:
	}

	seen := map[string]bool{}
	return slices.DeleteFunc(sources, func(s Source) bool {
		repeated := seen[s.Source.Key]
		seen[s.Source.Key] = s.Status == cluster.Complete
		return repeated
	}), nil
}

func (r Reader) read(s *Source) {
	var err error
	if s.Name == "-" {
		s.Name = Anonymous
		err = s.scan(r.Stdin, "")
	} else {
		err = r.readPath(s)
	}
	if err != nil {
		s.Err = explain(*s, err)
	}
}

func (r Reader) readPath(s *Source) error {
	path := s.Name
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	key := ""
	switch {
	case info.IsDir():
		l, err := backend.Locate(path, r.Getenv)
		if err != nil {
			return err
		}
		s.Dir, s.Workspace, path, key = RealPath(path), l.Workspace, l.Path, RealPath(l.Path)
	case info.Mode().IsRegular():
		key = RealPath(path)
		if dir := filepath.Dir(key); tfconfig.IsModule(dir) {
			s.Dir = dir
		}
	}

	f, err := os.Open(path)
	if err == nil {
		defer f.Close()
		err = s.scan(f, key)
	}
	if err != nil && info.IsDir() {
		s.Name = path
	}
	return err
}

// scan reads a state. Without a key it came through a pipe, which may carry
// something else next time, so what it lacks proves nothing.
func (s *Source) scan(r io.Reader, key string) error {
	state, err := tfstate.Read(r, platform.Wants)
	if err != nil {
		return err
	}
	if key != "" {
		s.Scan = platform.Scan(state, key)
		return nil
	}
	s.Scan = platform.Scan(state, PipeKey(state.Lineage))
	s.Status = cluster.Partial
	return nil
}

// RealPath returns the path by which a local source is keyed. Of one that no
// longer exists, it resolves the part that does.
func RealPath(path string) string {
	abs, err := filepath.Abs(path)
	if err != nil {
		return path
	}
	if resolved, err := filepath.EvalSymlinks(abs); err == nil {
		return resolved
	}
	if dir := filepath.Dir(abs); dir != abs {
		return filepath.Join(RealPath(dir), filepath.Base(abs))
	}
	return abs
}
