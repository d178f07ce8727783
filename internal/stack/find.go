package stack

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// HasCode reports whether a directory holds Terraform code, or is a Terragrunt unit.
func HasCode(dir string) bool { return tfconfig.IsModule(files.Disk{}, dir) || tfconfig.IsUnit(dir) }

// FindDirs returns, in order and each once, the directories of the stacks that
// the user means: those that are named or, if recursive, all at and below them.
// It is an error if one of the named directories gives none.
func FindDirs(named []string, recursive bool) ([]string, error) {
	var all []string
	for _, dir := range named {
		var found []string
		var unreadable []error
		if recursive {
			found, unreadable = tfconfig.Roots(dir)
		} else if HasCode(dir) {
			found = []string{dir}
		}
		if len(unreadable) > 0 {
			return nil, problem.New("%w", unreadable[0]).Try("name a directory that can be read")
		}
		if len(found) == 0 {
			return nil, problem.New("%s has no Terraform files", dir).Try("name a Terraform directory, or look below it with --recursive")
		}
		all = append(all, found...)
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}
