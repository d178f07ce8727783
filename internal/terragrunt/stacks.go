package terragrunt

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// valuesFile is where a generated unit finds its values.
const valuesFile = "terragrunt.values.hcl"

// generator is one unit or stack block. What it generates is evaluated at the
// place that it would be copied to, which a fresh clone does not have.
type generator struct {
	// dir is that place, and template is what is copied there. It is "" for a remote one.
	dir, template string

	file  *file
	block *tfconfig.Block
	// stackDir is the directory that the file counts as being in.
	stackDir string
	// parent is nil unless that file is itself generated, by a stack block.
	parent *generator
}

// stackContents is what a stack file generates, with the stacks in it.
type stackContents struct {
	units map[string]*generator
	// templates has the directories that are copied.
	templates []string
	faults    []error
}

// maxStackDepth is far above real use, and ends a stack that contains itself.
const maxStackDepth = 8

// maxStackUnits ends stacks that multiply each other.
const maxStackUnits = 10_000

// Stack returns the directories of the units that a directory's stack file
// generates, those of the templates that it copies, and its faults.
func (l *Loader) Stack(dir string) (units, templates []string, faults []error) {
	contents := l.stackIn(dir)
	return slices.Sorted(maps.Keys(contents.units)), contents.templates, contents.faults
}

// IsGeneratedStack reports whether a directory's stack file is a copy that another has made, or can only be used as one.
func (l *Loader) IsGeneratedStack(dir string) bool {
	isCopy := slices.Contains(strings.Split(filepath.ToSlash(dir), "/"), ".terragrunt-stack")
	return isCopy || l.parse(filepath.Join(dir, tfconfig.StackFile)).usesValues
}

func (l *Loader) stackIn(dir string) stackContents {
	contents, _ := l.stacks.Do(dir, func() (stackContents, error) {
		contents := stackContents{units: map[string]*generator{}}
		if path := filepath.Join(dir, tfconfig.StackFile); l.exists(path) {
			l.expand(&contents, l.parse(path), dir, nil, 0)
		}
		return contents, nil
	})
	return contents
}

// generatorOf returns the block that generates a directory, or nil. The outermost
// stack file has the last word, since any other on the way may be an old copy.
func (l *Loader) generatorOf(dir string) *generator {
	var found *generator
	top := l.checkoutOf(dir).top
	for above := filepath.Dir(dir); top != "" && files.IsBelow(top, above); above = filepath.Dir(above) {
		found = cmp.Or(l.stackIn(above).units[dir], found)
	}
	return found
}

// expand adds the units of one stack file.
func (l *Loader) expand(contents *stackContents, f *file, dir string, parent *generator, depth int) {
	u := l.newUnit(dir, func(string) tfeval.Value { return tfeval.Unknown("a dependency", "is not followed from a stack file") })
	u.generator = parent
	c := u.newConfig(f, dir)
	for _, block := range slices.Concat(f.Nested("unit"), f.Nested("stack")) {
		path := c.argument(block, "path")
		if !filepath.IsLocal(path.Text()) || depth > maxStackDepth || len(contents.templates) > maxStackUnits {
			reason := cmp.Or(strings.TrimSpace(path.Gap.String()), "its path leads outside, or there are too many")
			u.addFault(faultAt(block.At, "this %s cannot be placed: %s", block.Type, reason))
			continue
		}
		g := &generator{dir: filepath.Join(dir, ".terragrunt-stack", path.Text()), file: f, block: block, stackDir: dir, parent: parent}
		if c.argument(block, "no_dot_terragrunt_stack").IsTrue() {
			g.dir = filepath.Join(dir, path.Text())
		}
		g.template = u.templateDir(c.argument(block, "source").Text(), f)
		contents.templates = append(contents.templates, g.template)

		nested := filepath.Join(cmp.Or(g.template, g.dir), tfconfig.StackFile)
		switch {
		case block.Type == "unit":
			contents.units[g.dir] = g
		case l.exists(nested):
			l.expand(contents, l.parse(nested), g.dir, g, depth+1)
		default:
			// Its units are not known. It stands for them, so that it is named as not checked.
			g.template = ""
			contents.units[g.dir] = g
		}
	}
	contents.faults = append(contents.faults, u.faults...)
}

// templateDir returns the folder that a block's source names, or "" unless that is in the repository.
func (u *Unit) templateDir(source string, f *file) string {
	if source == "" || !u.isLocal(source) {
		return ""
	}
	dir, _ := u.localDir(source)
	if dir == "" && !filepath.IsAbs(source) {
		// In a generated stack, the path may start where the file is written.
		dir, _ = u.localDir(filepath.Join(filepath.Dir(f.path), source))
	}
	return dir
}

// valuesIn returns those of the files in a directory: what a stack gives it, or else what is written beside them.
func (u *Unit) valuesIn(dir string) tfeval.Value {
	for g := u.generator; g != nil; g = g.parent {
		if g.dir == dir {
			return tfeval.Merge(u.newConfig(g.file, g.stackDir).argument(g.block, "values"))
		}
	}
	const reason = "are given only by a stack"
	path := filepath.Join(dir, valuesFile)
	switch {
	case u.loader.exists(path) && u.MayRead(path):
		f := u.loader.parse(path)
		return u.newConfig(f, dir).scope.Block(f.Block)
	case dir == u.Dir:
		// The unit may be the template of a stack in another repository.
		return tfeval.Unknown("values", reason)
	default:
		return tfeval.Failure("values", reason)
	}
}
