package environments

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// This file is about the files that have a name, and yet are no environment.

// setPartsAside drops each group, such as that of sizes.tfvars, which sets other
// variables than dev, prod and the like do. No file says which of those it goes with.
func setPartsAside(groups map[string]*group, shared *group) {
	var usual []file
	for name, g := range groups {
		if isUsualName(name) {
			usual = slices.Concat(usual, g.variables, g.examples)
		}
	}
	if len(usual) == 0 {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		g := groups[name]
		isPart := !isUsualName(name) && !g.hasBackend() && !setSameKey(g.all(), usual)
		if isPart {
			shared.addUncertain(g.all())
			delete(groups, name)
		}
	}
}

// takeLayers returns, for each group, the files that it gets from the folders above its
// own, as envs/prod/eu does from envs/prod. It drops a group that is only such a layer.
func takeLayers(groups map[string]*group) map[string][]file {
	layers := map[string][]file{}
	// A folder's name sorts before those of the folders in it, so the outermost layer is first.
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		outer := groups[name]
		inner := groupsBelow(outer, groups)
		isLayer := len(inner) > 0 && !isEnvironmentToo(outer, inner)
		for innerName, g := range inner {
			if isLayer {
				layers[innerName] = append(layers[innerName], outer.all()...)
			} else {
				g.addUncertain(outer.variables)
			}
		}
		if isLayer {
			delete(groups, name)
		}
	}
	return layers
}

// groupsBelow returns, by name, the groups that have a file in a folder below a group's own.
func groupsBelow(outer *group, groups map[string]*group) map[string]*group {
	below := map[string]*group{}
	for name, g := range groups {
		if g == outer {
			continue
		}
		for _, f := range outer.all() {
			if slices.ContainsFunc(g.all(), f.isAbove) {
				below[name] = g
			}
		}
	}
	return below
}

// isAbove reports whether a file is in an environment's folder, and another is deeper in that folder.
func (f file) isAbove(other file) bool {
	isDeeper := f.folder != "" && other.folder != f.folder
	return isDeeper && files.IsBelow(filepath.Dir(f.path), other.path)
}

// isEnvironmentToo reports whether a folder that has environments below it can also be applied by itself.
func isEnvironmentToo(outer *group, inner map[string]*group) bool {
	if slices.ContainsFunc(outer.backends, file.namesState) {
		return true
	}
	for _, g := range inner {
		if !g.hasBackend() && setSameKey(outer.variables, g.variables) {
			return true
		}
	}
	return false
}

// setSameKey reports whether any of some files sets a key that any of some others does.
func setSameKey(some, others []file) bool {
	for _, f := range some {
		if slices.ContainsFunc(others, func(other file) bool { return sharedKey(f, other) != "" }) {
			return true
		}
	}
	return false
}
