package environments

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// This file is about the files that are further from a root than the folders beside it.
// Less speaks for their being the root's, so fewer of them are taken.

// looseFiles returns a root's files in the directory that it is in, such as ../prod.tfvars and ../backend.hcl.
func (r root) looseFiles(n *neighbourhood) []file {
	if n.isModule {
		return nil
	}
	var all []file
	for _, name := range n.looseFiles {
		found, isOne := r.classify(filepath.Join(n.dir, name), name)
		if !isOne || n.isOfOtherRoot(name, filepath.Base(r.dir)) || r.isOfOtherEnvironment(found, n.dir) {
			continue
		}
		switch {
		case !found.isBackend:
			found.isUncertain = !isUsualName(found.name())
			all = append(all, found)
		case r.lacksAllOf(found) && !found.namesState():
			all = append(all, found)
		}
	}
	return all
}

// filesAbove returns a root's files in and below a directory that is two or more levels up.
func (r root) filesAbove(n, siblings *neighbourhood) []file {
	var all []file
	for _, name := range slices.Concat(n.looseFiles, n.files) {
		path := filepath.Join(n.dir, name)
		namesRoot := r.isNamedIn(name)
		// The folder that leads to the root has been searched already.
		folder, _, _ := strings.Cut(name, string(filepath.Separator))
		isSeen := files.IsBelow(filepath.Join(n.dir, folder), r.dir)
		isOfOtherRoot := n.isModule || siblings.isOfOtherRoot(name, filepath.Base(r.dir))
		if isSeen || isOfOtherRoot && !namesRoot {
			continue
		}
		found, isOne := r.classify(path, name)
		if !isOne || r.isOfOtherEnvironment(found, n.dir) {
			continue
		}
		switch {
		case namesRoot && isUsualName(found.name()) || r.lacksOnlyWhatIsShared(found):
			all = append(all, found)
		case !found.isBackend && isUsualName(found.name()):
			found.isUncertain = true
			all = append(all, found)
		}
	}
	return all
}

// isOfOtherEnvironment reports whether the folders from a directory down to the
// root are named for one environment, and a file for another.
func (r root) isOfOtherEnvironment(f file, dir string) bool {
	// The root is below the directory.
	way, _ := filepath.Rel(dir, r.dir)
	return isUsualName(way) && isUsualName(f.name()) && !mentions(way, f.name())
}

// lacksOnlyWhatIsShared reports whether the root's backend block names its state,
// and a file of no environment has the rest, such as the bucket.
func (r root) lacksOnlyWhatIsShared(f file) bool {
	return f.isBackend && f.name() == "" && r.namesState() && !f.namesState() && r.lacksAllOf(f)
}

// lacksAllOf reports whether a backend file says where states are, and overrides no such setting of the root's block.
func (r root) lacksAllOf(f file) bool {
	isOverriding := func(key string) bool { return isPlaceKey(key) && r.code.Backend.Has(key) }
	return slices.ContainsFunc(f.keys, isPlaceKey) && !slices.ContainsFunc(f.keys, isOverriding)
}
