package terragrunt

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// config is one file as it is evaluated for one unit.
type config struct {
	unit *Unit
	file *file
	// dir is what get_terragrunt_dir gives. For an included file, that is the includer's directory.
	dir string
	// home is the directory that the file counts as being in.
	home string
	// originalDir is that of the unit or the stack file for which it is evaluated.
	originalDir string
	// includer is nil unless the file is included.
	includer *config

	scope  tfeval.Scope
	locals tfeval.Value
	// values is what a stack gives its unit.
	values func() tfeval.Value
	// includes is nil until they have been loaded.
	includes []include
}

// include is one include block, with the file that it names.
type include struct {
	*config

	label, strategy string
}

// The merge strategies, beside the default one.
const (
	deep    = "deep"
	noMerge = "no_merge"
)

func (u *Unit) newConfig(f *file, dir string) *config {
	c := &config{unit: u, file: f, dir: dir, home: dir, originalDir: dir}
	c.scope = u.evaluator.Scope(tfeval.Dialect{Name: c.name, Call: c.call})
	locals := map[string]func() tfeval.Value{}
	for name, local := range f.locals {
		locals[name] = tfeval.Once("local."+name, func() tfeval.Value { return c.scope.Eval(local.Expr) })
	}
	c.locals = tfeval.Object(locals)
	c.values = tfeval.Once("values", func() tfeval.Value { return u.valuesIn(dir) })
	u.addFault(f.fault)
	return c
}

// top returns the file that includes c, or else c.
func (c *config) top() *config { return cmp.Or(c.includer, c) }

// name resolves the first word of a reference.
func (c *config) name(word string) tfeval.Value {
	switch word {
	case "local":
		return c.locals
	case "dependency":
		return c.dependencyObject()
	case "include":
		return c.exposedIncludes()
	case "feature":
		return c.features()
	case "values":
		return c.top().values()
	default:
		return tfeval.Unknown(word, "is not evaluated")
	}
}

// loadIncludes returns the files that c includes. Only one level is allowed.
func (c *config) loadIncludes() []include {
	if c.includes != nil {
		return c.includes
	}
	c.includes = []include{}
	for _, block := range c.file.Nested("include") {
		if c.includer != nil {
			c.unit.addFault(faultAt(block.At, "an included file cannot include another"))
			break
		}
		if included := c.loadInclude(block); included != nil {
			strategy := c.argument(block, "merge_strategy").Text()
			c.includes = append(c.includes, include{config: included, label: labelOf(block), strategy: strategy})
		}
	}
	return c.includes
}

func (c *config) loadInclude(block *tfconfig.Block) *config {
	u := c.unit
	given := c.argument(block, "path")
	if given.IsFailure() || given.IsEmpty() {
		u.addFault(faultAt(block.At, "its include has no path: %s", cmp.Or(strings.TrimSpace(given.Gap.String()), "it is empty")))
		return nil
	}
	path := files.Under(c.dir, given.Text())
	onDisk, isAllowed := u.locate(path)
	switch {
	case !given.IsKnown():
		u.blindSpot = given.Gap
		return nil
	case !isAllowed:
		u.blindSpot = tfeval.Gap{Reference: "an included file", Reason: outsideRepository}
		return nil
	case !u.loader.exists(onDisk):
		u.addFault(faultAt(block.At, "the file that it includes does not exist"))
		return nil
	}
	included := u.newConfig(u.loader.parse(onDisk), c.dir)
	included.home = filepath.Dir(path)
	included.originalDir = c.originalDir
	included.includer = c
	return included
}

// layers returns the files whose settings count, from the weakest to the strongest.
func (c *config) layers() []include {
	isLeftOut := func(i include) bool { return i.strategy == noMerge }
	return append(slices.DeleteFunc(slices.Clone(c.loadIncludes()), isLeftOut), include{config: c})
}

func (c *config) argument(b *tfconfig.Block, name string) tfeval.Value {
	return c.scope.Eval(b.Arguments[name].Expr)
}

// setting is a value, with the place at which it is written.
type setting struct {
	tfeval.Value

	at hcl.Range
}

// strongest returns a part of the file that is replaced whole. It may be written as a block or as an attribute.
func (c *config) strongest(name string) setting {
	for _, layer := range slices.Backward(c.layers()) {
		if blocks := layer.file.Nested(name); len(blocks) > 0 {
			return setting{Value: layer.scope.Block(blocks[0]), at: blocks[0].At}
		}
		if argument, isThere := layer.file.Arguments[name]; isThere {
			return setting{Value: layer.scope.Eval(argument.Expr), at: argument.At}
		}
	}
	return setting{}
}

// inputs returns the file's, over those of its includes.
func (c *config) inputs() tfeval.Value {
	var merged tfeval.Value
	for _, layer := range slices.Backward(c.layers()) {
		own := layer.argument(layer.file.Block, "inputs")
		if layer.strategy == deep {
			merged = tfeval.DeepMerge(own, merged)
		} else {
			merged = tfeval.Merge(own, merged)
		}
	}
	return merged
}

// asObject returns the file as an exposed include and read_terragrunt_config give it.
func (c *config) asObject() tfeval.Value {
	locals := func() tfeval.Value { return c.locals }
	if filepath.Base(c.file.path) == tfconfig.StackFile {
		blocks := tfeval.Unknown("a block of another stack", "is not evaluated")
		return tfeval.Merge(blocks, tfeval.Object(map[string]func() tfeval.Value{"local": locals}))
	}
	fields := map[string]func() tfeval.Value{
		"locals":     locals,
		"inputs":     tfeval.Once("inputs", c.inputs),
		"dependency": c.dependencyObject,
		"feature":    c.features,
		"generate":   c.generateObject,
	}
	for _, name := range []string{"iam_role", "download_dir", "terraform_binary", "terraform_version_constraint", "terragrunt_version_constraint"} {
		fields[name] = func() tfeval.Value { return c.settingOr(name, tfeval.Text("")) }
	}
	for _, name := range []string{"terraform", "remote_state", "dependencies", "exclude", "prevent_destroy", "skip"} {
		fields[name] = func() tfeval.Value { return c.settingOr(name, tfeval.Failure(name, "is not set")) }
	}
	return tfeval.Object(fields)
}

// settingOr returns a part of the file, or what Terragrunt gives for one that is missing.
func (c *config) settingOr(name string, missing tfeval.Value) tfeval.Value {
	given := c.strongest(name)
	switch {
	case !given.IsNull():
		return given.Value
	case c.unit.blindSpot.Reason != "":
		return tfeval.Unknown(c.unit.blindSpot.Reference, c.unit.blindSpot.Reason)
	default:
		return missing
	}
}

func (c *config) exposedIncludes() tfeval.Value {
	includes := c.loadIncludes()
	if c.unit.blindSpot.Reason != "" {
		return tfeval.Unknown(c.unit.blindSpot.Reference, c.unit.blindSpot.Reason)
	}
	byLabel := map[string]func() tfeval.Value{}
	for _, included := range includes {
		if included.label == "" && len(includes) == 1 {
			return included.asObject()
		}
		byLabel[included.label] = included.asObject
	}
	return tfeval.Object(byLabel)
}

// features returns each feature flag with its default, unless TG_FEATURE sets it.
func (c *config) features() tfeval.Value {
	given, _ := c.unit.loader.LookupEnv("TG_FEATURE")
	byName := map[string]func() tfeval.Value{}
	// An included file keeps its own default, even if the unit has another.
	for _, layer := range append(c.top().layers(), include{config: c}) {
		for _, block := range layer.file.Nested("feature") {
			value := func() tfeval.Value { return layer.argument(block, "default") }
			if strings.Contains(","+given, ","+labelOf(block)+"=") {
				value = func() tfeval.Value { return tfeval.Unknown("feature."+labelOf(block), "is set by TG_FEATURE") }
			}
			byName[labelOf(block)] = func() tfeval.Value { return tfeval.Object(map[string]func() tfeval.Value{"value": value}) }
		}
	}
	return tfeval.Object(byName)
}
