package environments

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// neighbourhood is a directory that has roots in it, and perhaps folders of their files too.
type neighbourhood struct {
	// folders has the names of all its folders, and files the candidates in those that are named for environments.
	folders map[string]bool
	files   []string
	// partialRoots counts the roots whose backend blocks leave their state's name to a file.
	partialRoots func() int
}

func newNeighbourhood(dir string) *neighbourhood {
	n := &neighbourhood{folders: map[string]bool{}}
	for _, entry := range (files.Disk{}).List(dir) {
		if !entry.IsDir() {
			continue
		}
		n.folders[entry.Name()] = true
		words := wordsOf(entry.Name())
		if len(words) > 0 && isFiller(words[0]) && (nameIn(entry.Name(), "") == "" || isUsualName(entry.Name())) {
			n.files = candidates(dir, entry.Name(), 1, n.files)
		}
	}
	n.partialRoots = sync.OnceValue(func() int {
		count := 0
		for name := range n.folders {
			blocks := tfconfig.BackendBlocks(filepath.Join(dir, name))
			if len(blocks) > 0 && tfconfig.Literal(blocks[0].Body, "key")+tfconfig.Literal(blocks[0].Body, "prefix") == "" {
				count++
			}
		}
		return count
	})
	return n
}

// filesBeside returns a root's files in the folders next to it, such as ../backends.
func (f *Finder) filesBeside(r root) []file {
	parent := filepath.Dir(r.dir)
	if files.Exists(filepath.Join(r.dir, ".git")) || files.IsTooWide(parent) {
		return nil
	}
	n, _ := f.neighbourhoods.Do(parent, func() (*neighbourhood, error) { return newNeighbourhood(parent), nil })
	own := filepath.Base(r.dir)

	var all []file
	for _, name := range n.files {
		if n.isOfOtherRoot(name, parent, own) {
			continue
		}
		found, isOne := r.classify(filepath.Join(parent, name), name)
		// A root that is itself named for an environment has no use for another's files.
		if !isOne || isUsualName(own) && found.name() != own {
			continue
		}
		namesState := slices.Contains(found.keys, "key") || slices.Contains(found.keys, "prefix")
		namesRoot := strings.Contains(name, own)
		if found.isBackend && namesState && !namesRoot {
			hasOwnState := r.code.Backend.Has("key") || r.code.Backend.Has("prefix")
			if hasOwnState && n.partialRoots() > 0 {
				continue
			}
			found.isAmbiguous = n.partialRoots() > 1
		}
		all = append(all, found)
	}
	return all
}

// isOfOtherRoot reports whether a file's path has the name of another root in it.
func (n *neighbourhood) isOfOtherRoot(name, parent, own string) bool {
	segments := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(`/\.`, r) })
	if slices.Contains(segments, own) {
		return false
	}
	return slices.ContainsFunc(slices.Concat(segments, wordsOf(name)), func(word string) bool {
		return word != own && !isFiller(word) && n.folders[word] && tfconfig.IsModule(files.Disk{}, filepath.Join(parent, word))
	})
}
