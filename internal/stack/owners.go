package stack

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/terragrunt"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// OwnersOf returns the address of the state that a terraform_remote_state block
// names, and the stacks of this checkout that have that state. Copies of one folder
// may be several. The address is "" if it is not known.
func (s *Stack) OwnersOf(upstream tfeval.Upstream) (string, []Location) {
	b, err := s.backendOf(upstream, backend.Access{AWSProfile: s.request.AWSProfile, OnlyAddress: true})
	if err != nil || s.Kind == Memory {
		return "", nil
	}
	top := s.opener.topAround(s.Dir)
	byAddress, _ := s.opener.upstreams.owners.Do(top, func() (map[string][]Location, error) { return s.opener.indexStates(top), nil })

	address := shortKey(b, upstream.Workspace)
	if owners := byAddress[address]; len(owners) > 0 {
		return address, owners
	}
	// No file lists a root's workspaces, so it is found by its default one.
	if upstream.Workspace != tfconfig.DefaultWorkspace {
		return address, s.opener.inWorkspace(byAddress[shortKey(b, tfconfig.DefaultWorkspace)], upstream.Workspace)
	}
	// The key may itself spell out where S3 keeps a workspace's state.
	bucket, rest, hasWorkspace := strings.Cut(address, "/env:/")
	if !hasWorkspace {
		return address, nil
	}
	workspace, key, _ := strings.Cut(rest, "/")
	return address, s.opener.inWorkspace(byAddress[bucket+"/"+key], workspace)
}

// inWorkspace returns those of some stacks that may be applied in a workspace. An
// environment that has only var files is taken for no workspace but that of its own name.
func (o *Opener) inWorkspace(stacks []Location, workspace string) []Location {
	var found []Location
	for _, l := range stacks {
		// A stack that has an address has no error here.
		chosen, _ := o.OpenAt(l, Request{Offline: true}).Chosen()
		if l.Env == "" || l.Env == workspace || chosen.HasOwnBackend() {
			l.workspace = workspace
			found = append(found, l)
		}
	}
	return found
}

// shortKey leaves out an endpoint from the user's AWS settings, since the two stacks may name different profiles.
func shortKey(b *backend.Backend, workspace string) string {
	return cmp.Or(b.ShortKey(workspace), b.Key(workspace))
}

// topAround returns the tree in which a stack's upstreams are looked for: its Git
// repository or, without one, the directory two levels up.
func (o *Opener) topAround(dir string) string {
	if top := files.RepositoryOf(dir); top != "" {
		return top
	}
	isTooWide := func(path string) bool { return files.IsTooWide(path) || path == files.RealPath(os.TempDir()) }
	if here := files.RealPath("."); here != dir && files.IsBelow(here, dir) && !isTooWide(here) {
		return here
	}
	const levels = 2
	for range levels {
		if !isTooWide(filepath.Dir(dir)) {
			dir = filepath.Dir(dir)
		}
	}
	return dir
}

// indexStates returns the stacks in a tree by the addresses of their states.
func (o *Opener) indexStates(top string) map[string][]Location {
	// A folder that cannot be read has no stack to find.
	dirs, _ := o.Roots(top)
	byAddress := map[string][]Location{}
	for _, dir := range dirs {
		for _, l := range o.locationsIn(dir, Search{AllEnvs: true}, Request{Offline: true}) {
			s := o.Open(l.Dir, Request{Env: l.Env, Offline: true})
			if b, err := s.backend(); err == nil {
				address := shortKey(b, s.Workspace())
				byAddress[address] = append(byAddress[address], l)
				if s.mayBeAppliedWithoutEnv() {
					byAddress[address] = append(byAddress[address], Location{Dir: l.Dir})
				}
			}
		}
	}
	return byAddress
}

// Dependencies returns the directories of the units that a unit names. They are real paths.
func (s *Stack) Dependencies() []string {
	if !s.isUnit {
		return nil
	}
	var dirs []string
	for _, d := range s.opener.dependenciesOf(s.Dir) {
		dirs = append(dirs, d.Dir)
	}
	return dirs
}

func (o *Opener) dependenciesOf(dir string) []terragrunt.Dependency {
	all, _ := o.upstreams.dependencies.Do(dir, func() ([]terragrunt.Dependency, error) {
		if !o.units().IsUnit(dir) {
			return nil, nil
		}
		return o.bareUnit(dir).Dependencies(), nil
	})
	return all
}

// dependencyCycle returns a fault if a unit depends on itself, however indirectly.
func (o *Opener) dependencyCycle(start string) error {
	search := cycleSearch{opener: o, start: start, visited: map[string]bool{}}
	search.visit(start, nil)
	if search.cycle == nil {
		return nil
	}
	names := []string{filepath.Base(start)}
	for _, d := range search.cycle {
		names = append(names, filepath.Base(d.Dir))
	}
	at := search.cycle[0].At
	return tfconfig.SyntaxError{Path: at.Filename, Line: at.Start.Line, Summary: "the units depend on each other in a cycle: " + strings.Join(names, " -> ")}
}

// cycleSearch looks for a way from a unit back to itself.
type cycleSearch struct {
	opener  *Opener
	start   string
	visited map[string]bool
	cycle   []terragrunt.Dependency
}

// visit reports whether no cycle at all can be reached from a unit, which later searches need not find out again.
func (c *cycleSearch) visit(dir string, way []terragrunt.Dependency) bool {
	acyclic := &c.opener.upstreams.acyclic
	if _, isKnown := acyclic.Load(dir); isKnown {
		return true
	}
	if dir == c.start && len(way) > 0 && c.cycle == nil {
		c.cycle = slices.Clone(way)
	}
	if c.visited[dir] {
		return false
	}
	c.visited[dir] = true
	isAcyclic := true
	for _, d := range c.opener.dependenciesOf(dir) {
		isAcyclic = c.visit(d.Dir, append(way, d)) && isAcyclic
	}
	if isAcyclic {
		acyclic.Store(dir, true)
	}
	return isAcyclic
}
