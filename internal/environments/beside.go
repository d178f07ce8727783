package environments

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// neighbourhood is a directory that has roots in it or below it, and perhaps their files too.
type neighbourhood struct {
	dir string
	// isModule is set if it has code itself, which its files are then likely to be for.
	isModule bool
	// folders has the names of all its folders, and files the candidates in those that are named for environments.
	folders map[string]bool
	files   []string
	// looseFiles has the candidates that are in no folder.
	looseFiles []string
	roots      func() rootCount
}

// rootCount counts the roots that have a backend block. A partial one leaves its state's name to a file.
type rootCount struct{ all, partial int }

func (f *Finder) neighbourhood(dir string) *neighbourhood {
	n, _ := f.neighbourhoods.Do(dir, func() (*neighbourhood, error) { return newNeighbourhood(dir), nil })
	return n
}

func newNeighbourhood(dir string) *neighbourhood {
	n := &neighbourhood{dir: dir, isModule: tfconfig.IsModule(files.Disk{}, dir), folders: map[string]bool{}}
	for _, entry := range (files.Disk{}).List(dir) {
		name := entry.Name()
		switch {
		case entry.IsDir():
			n.folders[name] = true
			if isFolderOfFiles(name) {
				n.files = candidates(dir, name, 1, n.files)
			}
		case hasLikelyExtension(name) && !strings.HasPrefix(name, "."):
			n.looseFiles = append(n.looseFiles, name)
		}
	}
	n.roots = sync.OnceValue(n.countRoots)
	return n
}

// isFolderOfFiles reports whether a folder has a name such as backends, environments or env-dev.
func isFolderOfFiles(name string) bool {
	words := wordsOf(name)
	return len(words) > 0 && isFiller(words[0]) && (nameIn(name, "") == "" || isUsualName(name))
}

func (n *neighbourhood) countRoots() rootCount {
	var count rootCount
	for name := range n.folders {
		blocks := tfconfig.BackendBlocks(filepath.Join(n.dir, name))
		if len(blocks) == 0 {
			continue
		}
		count.all++
		if tfconfig.Literal(blocks[0].Body, "key")+tfconfig.Literal(blocks[0].Body, "prefix") == "" {
			count.partial++
		}
	}
	return count
}

// filesAround returns a root's files that are outside it.
func (f *Finder) filesAround(r root) []file {
	parent := filepath.Dir(r.dir)
	if r.dir == r.repository || files.IsTooWide(parent) {
		return nil
	}
	siblings := f.neighbourhood(parent)
	all := r.filesBeside(siblings)
	if r.repository == "" {
		return all
	}

	all = append(all, r.looseFiles(siblings)...)
	const levels = 2
	dir := parent
	for range levels {
		if dir == r.repository {
			break
		}
		dir = filepath.Dir(dir)
		all = append(all, r.filesAbove(f.neighbourhood(dir), siblings)...)
	}
	return all
}

// filesBeside returns a root's files in the folders next to it, such as ../backends.
func (r root) filesBeside(n *neighbourhood) []file {
	own := filepath.Base(r.dir)
	var all []file
	for _, name := range n.files {
		namesRoot := r.isNamedIn(name)
		if n.isOfOtherRoot(name, own) || n.isModule && !namesRoot {
			continue
		}
		found, isOne := r.classify(filepath.Join(n.dir, name), name)
		// A root that is itself named for an environment has no use for another's files.
		if !isOne || isUsualName(own) && longName(found.name()) != longName(own) && !r.lacksOnlyWhatIsShared(found) {
			continue
		}
		if found.isBackend && found.namesState() && !namesRoot {
			if r.namesState() && n.roots().partial > 0 {
				continue
			}
			found.isAmbiguous = n.roots().partial > 1 || r.namesState() && n.roots().all > 1
		}
		all = append(all, found)
	}
	return all
}

// isNamedIn reports whether a path has the root's name in it. A name such as "terraform" is in too many to count.
func (r root) isNamedIn(path string) bool {
	own := filepath.Base(r.dir)
	return !isFiller(own) && mentions(path, own)
}

func (r root) namesState() bool { return r.code.Backend.Has("key") || r.code.Backend.Has("prefix") }

// namesStateAndStore reports whether the root's backend block needs no file to say where its state is.
func (r root) namesStateAndStore() bool {
	b := r.code.Backend
	hasStore := b.Has("bucket") || b.Has("storage_account_name") && b.Has("container_name")
	return r.namesState() && hasStore || b.Has("path") || b.Has("address") || b.Has("organization") && b.Has("workspaces")
}

// isOfOtherRoot reports whether a file's path has the name of another root in it.
func (n *neighbourhood) isOfOtherRoot(name, own string) bool {
	segments := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(`/\.`, r) })
	if slices.Contains(segments, own) {
		return false
	}
	return slices.ContainsFunc(slices.Concat(segments, wordsOf(name)), func(word string) bool {
		return word != own && !isFiller(word) && n.folders[word] && tfconfig.IsModule(files.Disk{}, filepath.Join(n.dir, word))
	})
}
