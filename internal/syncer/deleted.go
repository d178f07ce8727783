package syncer

import (
	"errors"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
)

// deletedStates warns of the contexts whose stack or workspace a search should
// have found, and has not. That proves nothing of their clusters, so they stay.
func deletedStates(wanted settings.Source, result Result) []error {
	if !wanted.Recursive && !wanted.AllWorkspaces {
		return nil
	}
	search := newFinishedSearch(wanted, result.Sources)
	names := map[string][]string{}
	// Another state offers these contexts a new build, with advice that keeps their names and logins.
	isContested := map[string]bool{}
	for _, change := range result.Changes {
		if change.Action == plan.Skipped {
			isContested[change.Context] = true
		}
	}
	for _, c := range contexts.New(result.Config).Ours() {
		if isContested[c.Name] {
			continue
		}
		for _, claim := range c.Mark.Claims {
			if place := search.deletedPlace(claim); place != "" {
				names[place] = append(names[place], c.Name)
			}
		}
	}
	var warnings []error
	for _, place := range slices.Sorted(maps.Keys(names)) {
		warnings = append(warnings, problem.New("%s is no longer there, and was the source of %s", place, problem.All(names[place])).
			Try("if it is gone for good, run: kubectl tfctx forget "+plain.Shell(place)))
	}
	return warnings
}

// finishedSearch is what a search has found.
type finishedSearch struct {
	settings.Source

	// tops are the real paths of the directories that were named.
	tops []string
	// hasState has the keys of the states that exist, or may.
	hasState map[string]bool
	// hasFailed has the directories in which a state could not be read, and isUnapplied the keys that have none.
	hasFailed, isUnapplied map[string]bool
}

func newFinishedSearch(wanted settings.Source, sources []source.Source) finishedSearch {
	f := finishedSearch{Source: wanted, hasState: map[string]bool{}, hasFailed: map[string]bool{}, isUnapplied: map[string]bool{}}
	for _, path := range wanted.Paths {
		f.tops = append(f.tops, files.RealPath(path))
	}
	for _, read := range sources {
		switch {
		case read.IsUnapplied || errors.Is(read.Err, stack.ErrNoState):
			f.isUnapplied[read.Key()] = true
		case read.Err != nil:
			f.hasFailed[read.Dir] = true
		default:
			f.hasState[read.Key()] = true
			f.hasState[read.ShortKey] = true
		}
	}
	return f
}

// deletedPlace returns the directory or the state of a claim if that has been deleted, or else "".
func (f finishedSearch) deletedPlace(claim mark.Claim) string {
	wasSearched := slices.ContainsFunc(f.tops, func(top string) bool {
		return claim.Dir == top || f.Recursive && files.IsBelow(top, claim.Dir)
	})
	switch {
	case claim.Workspace == "" || !wasSearched || f.hasState[claim.Key] || f.hasFailed[claim.Dir]:
		return ""
	case f.isUnapplied[claim.Key]:
		return claim.Key
	case !stack.HasCode(claim.Dir) && !files.Exists(claim.Key):
		return claim.Dir
	case !f.AllWorkspaces:
		return ""
	}
	// A state that the directory has under other backend settings was not looked for.
	searched := stack.NewOpener(cloud.NewPool(), 0).Open(claim.Dir, stack.Request{BackendConfig: f.BackendConfig, Offline: true})
	if searched.MadeInAnyWorkspace(claim) == same.No {
		return ""
	}
	return claim.Key
}
