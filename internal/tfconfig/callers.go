package tfconfig

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// CallsIn counts, for each directory by its real path, the module blocks below top that name it as their source.
func CallsIn(top string) map[string]int {
	calls := map[string]int{}
	// A folder that cannot be listed is passed over, as Terraform could not run it either.
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, _ error) error {
		if entry == nil || !entry.IsDir() {
			return nil
		}
		if path != top && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		for _, source := range localSources(path) {
			calls[files.RealPath(filepath.Join(path, source))]++
		}
		return nil
	})
	return calls
}
