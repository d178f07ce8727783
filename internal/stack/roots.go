package stack

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Roots returns the directories of the roots and the units at and below top, with
// those that Terragrunt's stacks would generate. The errors are of folders that
// cannot be listed, and of stack files.
func (o *Opener) Roots(top string) ([]string, []error) {
	dirs, stackDirs, unreadable := tfconfig.Roots(top)
	var errs []error
	for _, err := range unreadable {
		errs = append(errs, problem.New("%w", err).Try("check the folder and its permissions"))
	}
	realDirs := map[string]string{}
	for _, dir := range dirs {
		realDirs[files.RealPath(dir)] = dir
	}

	templates := map[string]bool{}
	for _, dir := range stackDirs {
		_, copied, _ := o.units().Stack(files.RealPath(dir))
		for _, template := range copied {
			templates[template] = true
		}
	}
	for _, dir := range stackDirs {
		// A stack that another copies, or a copy of one, is evaluated with that other.
		if templates[files.RealPath(dir)] || o.units().IsGeneratedStack(files.RealPath(dir)) {
			continue
		}
		units, _, faults := o.units().Stack(files.RealPath(dir))
		for _, unit := range units {
			fromStack, _ := filepath.Rel(files.RealPath(dir), unit)
			realDirs[unit] = filepath.Join(dir, fromStack)
		}
		for _, fault := range faults {
			errs = append(errs, problem.New("%w", shownFault(top, fault)).Try("mend the file"))
		}
	}
	for template := range templates {
		delete(realDirs, template)
	}
	o.dropPartsOfUnits(realDirs)
	return slices.Sorted(maps.Values(realDirs)), errs
}

// dropPartsOfUnits removes, from directories by their real paths, those that only serve units: as a source, an include or a template.
func (o *Opener) dropPartsOfUnits(dirs map[string]string) {
	units := slices.DeleteFunc(slices.Collect(maps.Keys(dirs)), func(dir string) bool {
		return tfconfig.IsModule(files.Disk{}, dir) && !tfconfig.IsUnit(dir)
	})
	byUnit := cloud.Each(units, func(dir string) []string {
		unit := o.bareUnit(dir)
		if unit.IsTemplate() {
			return []string{dir}
		}
		var parts []string
		if source := unit.Source().Dir; source != dir {
			parts = append(parts, source)
		}
		for _, path := range unit.Includes() {
			if path == tfconfig.UnitPath(filepath.Dir(path)) {
				parts = append(parts, filepath.Dir(path))
			}
		}
		return parts
	})
	parts := slices.Concat(byUnit...)
	slices.Sort(parts)
	for _, dir := range slices.Compact(parts) {
		// One that has been run on its own is a stack too.
		if dirs[dir] != "" && !tfconfig.HasState(dir) && !files.Exists(filepath.Join(dir, ".terragrunt-cache")) {
			delete(dirs, dir)
		}
	}
}
