package stack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// HasCode reports whether a directory holds Terraform code, or is a Terragrunt unit.
func HasCode(dir string) bool { return NewOpener(cloud.NewPool(), 0).hasCode(dir) }

func (o *Opener) hasCode(dir string) bool {
	return tfconfig.IsModule(files.Disk{}, dir) || o.units().IsUnit(files.RealPath(dir))
}

// Location names one stack: a directory, and one of its environments or "".
type Location struct {
	Dir, Env string

	// workspace is set for an upstream stack that is read in another than its default one.
	workspace string
}

// OpenAt opens the stack at a location.
func (o *Opener) OpenAt(l Location, r Request) *Stack {
	r.Env = l.Env
	return o.Open(l.Dir, r)
}

// Search says which stacks the user means by a directory.
type Search struct {
	// Recursive takes every root and unit below it, and each environment of a root that has not been given one.
	Recursive bool
	// AllEnvs takes each environment, even of a root that has been initialised.
	AllEnvs bool
}

// Find returns, in order and each once, the stacks that some directories stand
// for. It is an error if one of them gives none.
func (o *Opener) Find(named []string, search Search, r Request) ([]Location, error) {
	var all []Location
	for _, dir := range named {
		found, errs := o.FindIn(dir, search, r)
		if len(errs) > 0 {
			return nil, errs[0]
		}
		all = append(all, found...)
	}
	slices.SortFunc(all, func(a, b Location) int { return cmp.Or(cmp.Compare(a.Dir, b.Dir), cmp.Compare(a.Env, b.Env)) })
	return slices.Compact(all), nil
}

// FindIn is like [Opener.Find] for one directory, and goes on past the folders that cannot be read.
func (o *Opener) FindIn(top string, search Search, r Request) ([]Location, []error) {
	if !search.Recursive {
		if !o.hasCode(top) {
			return nil, []error{problem.New("%s has no Terraform files", top).Try("name a Terraform directory, or look below it with --recursive")}
		}
		if _, err := o.Open(top, r).Chosen(); err != nil {
			return nil, []error{fmt.Errorf("%s: %w", top, err)}
		}
		return o.locationsIn(top, search, r), nil
	}

	dirs, errs := o.Roots(top)
	byDir := cloud.Each(dirs, func(dir string) []Location { return o.locationsIn(dir, search, r) })
	found := slices.Concat(byDir...)
	switch {
	case len(found) > 0 || len(errs) > 0:
		return found, errs
	case len(dirs) == 0:
		return nil, []error{problem.New("%s has no Terraform files, in or below it", top).Try("name the top of a checkout")}
	}
	var names []string
	for _, dir := range dirs {
		names = append(names, o.Open(dir, r).EnvironmentNames()...)
	}
	slices.Sort(names)
	remedy := "its roots have " + cmp.Or(strings.Join(slices.Compact(names), ", "), "none")
	return nil, []error{problem.New("no root in %s has an environment %.80q", top, r.Env).Try(remedy)}
}

// locationsIn returns the stacks of one directory. Among many roots, one that lacks the request's environment has none.
func (o *Opener) locationsIn(dir string, search Search, r Request) []Location {
	s := o.Open(dir, r)
	switch {
	case r.Env != "" && search.Recursive && !slices.Contains(s.EnvironmentNames(), r.Env):
		return nil
	case r.Env != "":
		return []Location{{Dir: dir, Env: r.Env}}
	}
	wantsEach := search.AllEnvs || search.Recursive && s.isFresh()
	if !wantsEach || len(s.EnvironmentNames()) == 0 {
		return []Location{{Dir: dir}}
	}
	var all []Location
	for _, name := range s.EnvironmentNames() {
		all = append(all, Location{Dir: dir, Env: name})
	}
	return all
}
