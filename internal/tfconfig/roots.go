package tfconfig

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/files"
)

// DefaultWorkspace is the workspace of a directory that has selected none.
const DefaultWorkspace = "default"

// UnitFile is the file that makes a directory a Terragrunt unit.
const UnitFile = "terragrunt.hcl"

// StackFile is the file that has Terragrunt generate units from templates.
const StackFile = "terragrunt.stack.hcl"

// IsUnit reports whether dir is run by Terragrunt.
func IsUnit(dir string) bool { return files.Exists(UnitPath(dir)) }

// UnitPath returns that of a unit's file, which may be written in JSON.
func UnitPath(dir string) string {
	path := filepath.Join(dir, UnitFile)
	if files.Exists(path + ".json") {
		return path + ".json"
	}
	return path
}

// BackendBlocks returns a module's backend, cloud and state_store blocks.
func BackendBlocks(dir string) (blocks hcl.Blocks) {
	for _, terraform := range Blocks(dir, "terraform") {
		blocks = append(blocks, backendBlocksIn(terraform.Body)...)
	}
	return blocks
}

func backendBlocksIn(terraform hcl.Body) hcl.Blocks {
	content, _, _ := terraform.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "backend", LabelNames: []string{"type"}},
		{Type: "state_store", LabelNames: []string{"type"}},
		{Type: "cloud"},
	}})
	return content.Blocks
}

// NeedsTofu reports whether a module has what only OpenTofu can run.
func NeedsTofu(dir string) bool {
	return files.Exists(filepath.Join(dir, ".opentofu-version")) || slices.ContainsFunc(codeFiles(files.Disk{}, dir), isTofu) ||
		slices.ContainsFunc(Blocks(dir, "terraform"), func(b *hcl.Block) bool { return len(BlocksIn(b.Body, "encryption")) > 0 })
}

// Roots returns the root modules and Terragrunt units at and below top, the directories
// that have a stack file, and the errors of the folders that cannot be listed. A link may be a root, but is not
// searched, so no loop is entered and nothing leads out of the tree.
func Roots(top string) (roots, stacks []string, errs []error) {
	var modules, units []string
	called := map[string]bool{}
	// The separator makes the walk enter a top that is itself a link.
	_ = filepath.WalkDir(top+string(filepath.Separator), func(path string, e fs.DirEntry, err error) error {
		if err != nil {
			errs = append(errs, err)
			return nil
		}
		path = filepath.Clean(path)
		if e.Name() == StackFile {
			stacks = append(stacks, filepath.Dir(path))
		}
		if !e.IsDir() && e.Type() != fs.ModeSymlink {
			return nil
		}
		hidden := path != filepath.Clean(top) && (strings.HasPrefix(e.Name(), ".") && e.Name() != ".terragrunt-stack" || e.Name() == "node_modules")
		switch {
		case hidden && e.IsDir():
			return fs.SkipDir
		case hidden:
		case IsUnit(path):
			units = append(units, path)
		case IsModule(files.Disk{}, path):
			modules = append(modules, path)
		}
		return nil
	})
	for _, dir := range slices.Concat(modules, units) {
		for _, source := range localSources(dir) {
			called[files.RealPath(filepath.Join(dir, source))] = true
		}
	}

	hasUnitsBelow := ancestorsOf(units)
	for _, unit := range units {
		// One that has no code, and units below it, is what those include.
		if !hasUnitsBelow[unit] || IsModule(files.Disk{}, unit) || files.Exists(filepath.Join(unit, ".terragrunt-cache")) {
			roots = append(roots, unit)
		}
	}
	for _, dir := range modules {
		rest, _ := filepath.Rel(top, dir)
		isChild := called[files.RealPath(dir)] || slices.Contains(strings.Split(filepath.ToSlash(rest), "/"), "modules")
		if !isChild || HasState(dir) {
			roots = append(roots, dir)
		}
	}
	return distinct(roots), stacks, errs
}

// ancestorsOf returns every directory above one of some clean paths.
func ancestorsOf(paths []string) map[string]bool {
	ancestors := map[string]bool{}
	for _, path := range paths {
		// Above ".." lies what its name does not tell.
		for filepath.Dir(path) != path && filepath.Base(path) != ".." {
			path = filepath.Dir(path)
			ancestors[path] = true
		}
	}
	return ancestors
}

// localSources returns the relative paths that a module's calls name.
func localSources(dir string) (sources []string) {
	for _, block := range Blocks(dir, "module", "name") {
		if source := Literal(block.Body, "source"); IsLocalSource(source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// IsLocalSource reports whether a module's source is a directory of the same checkout.
func IsLocalSource(source string) bool {
	return strings.HasPrefix(source, "./") || strings.HasPrefix(source, "../") || source == "." || source == ".."
}

// HasState reports whether a module keeps a state of its own. The empty backend
// block of a module for Terragrunt does not count.
func HasState(dir string) bool {
	return files.Exists(filepath.Join(dir, "terraform.tfstate")) || files.Exists(filepath.Join(dir, "terraform.tfstate.d")) ||
		files.Exists(filepath.Join(DataDir(dir), "terraform.tfstate")) ||
		slices.ContainsFunc(BackendBlocks(dir), func(b *hcl.Block) bool {
			attributes, _ := b.Body.JustAttributes()
			return len(attributes) > 0 || b.Type == "cloud"
		})
}

// distinct sorts directories, and drops a link to one that is there by its own name.
func distinct(dirs []string) []string {
	slices.Sort(dirs)
	chosen := map[string]string{}
	for _, dir := range dirs {
		if info, err := os.Lstat(dir); chosen[files.RealPath(dir)] == "" || err == nil && info.IsDir() {
			chosen[files.RealPath(dir)] = dir
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return chosen[files.RealPath(dir)] != dir })
}
