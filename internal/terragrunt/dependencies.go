package terragrunt

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// dependency is the blocks of one label, from the weakest to the strongest.
type dependency []dependencyBlock

type dependencyBlock struct {
	*tfconfig.Block

	in *config
}

// argument returns the strongest block's, as a deep merge gives it.
func (d dependency) argument(name string) tfeval.Value {
	for _, block := range slices.Backward(d) {
		if block.Has(name) {
			return block.in.argument(block.Block, name)
		}
	}
	return tfeval.Value{}
}

// dependencies returns, by label, those that c's expressions can refer to.
func (c *config) dependencies() map[string]dependency {
	all := map[string]dependency{}
	add := func(from *config, keepsWeaker func(label string) bool) {
		for _, block := range from.file.Nested("dependency") {
			label := labelOf(block)
			if !keepsWeaker(label) {
				all[label] = nil
			}
			all[label] = append(all[label], dependencyBlock{Block: block, in: from})
		}
	}
	// An include that is not merged still sees its own.
	add(c, func(string) bool { return false })
	isDeep := map[string]bool{}
	for _, layer := range c.top().layers() {
		add(layer.config, func(label string) bool { return isDeep[label] })
		for _, block := range layer.file.Nested("dependency") {
			isDeep[labelOf(block)] = layer.strategy == deep
		}
	}
	return all
}

// dirOf returns the directory of the unit that a config_path names, or "" if that is not known.
func (c *config) dirOf(configPath tfeval.Value) string {
	if configPath.Text() == "" {
		return ""
	}
	path := files.Under(c.dir, configPath.Text())
	if strings.HasSuffix(path, ".hcl") || strings.HasSuffix(path, ".hcl.json") {
		path = filepath.Dir(path)
	}
	return c.unit.loader.realPath(path)
}

func (c *config) dependencyObject() tfeval.Value {
	byLabel := map[string]func() tfeval.Value{}
	for label, d := range c.dependencies() {
		byLabel[label] = func() tfeval.Value {
			return tfeval.Object(map[string]func() tfeval.Value{
				"config_path": func() tfeval.Value { return d.argument("config_path") },
				"outputs":     func() tfeval.Value { return c.outputsOf(label, d) },
				"inputs":      func() tfeval.Value { return tfeval.Unknown("dependency."+label+".inputs", "are not evaluated") },
			})
		}
	}
	if gap := c.unit.blindSpot; gap.Reason != "" {
		return tfeval.Merge(tfeval.Unknown(gap.Reference, gap.Reason), tfeval.Object(byLabel))
	}
	return tfeval.Object(byLabel)
}

// outputsOf never gives mock_outputs. They may look real, and say nothing of any cluster.
func (c *config) outputsOf(label string, d dependency) tfeval.Value {
	reference := "dependency." + label
	configPath := d.argument("config_path")
	dir := c.dirOf(configPath)
	enabled := d.argument("enabled")
	skipped := d.argument("skip_outputs")
	switch {
	case dir == "":
		return tfeval.Unknown(reference, "has a config_path that is not known")
	case !enabled.IsKnown() || !skipped.IsKnown():
		return tfeval.Unknown(reference, "may be switched off")
	case skipped.IsTrue() || !enabled.IsNull() && !enabled.IsTrue():
		return tfeval.Unknown(reference, "is switched off, and has only mock outputs")
	case c.unit.checkout.isRepository && !files.IsBelow(c.unit.checkout.top, dir):
		return tfeval.Unknown(reference, outsideRepository)
	default:
		return c.unit.outputsOf(dir)
	}
}

// Dependency is a unit that must be applied before another.
type Dependency struct {
	Dir string
	// At is the block that names it.
	At hcl.Range
}

// Dependencies returns the units that the dependency and dependencies blocks are known to name, each once.
func (u *Unit) Dependencies() []Dependency {
	c := u.config
	var all []Dependency
	add := func(configPath tfeval.Value, at hcl.Range) {
		dir := c.dirOf(configPath)
		if dir != "" && !slices.ContainsFunc(all, func(other Dependency) bool { return other.Dir == dir }) {
			all = append(all, Dependency{Dir: dir, At: at})
		}
	}
	byLabel := c.dependencies()
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		d := byLabel[label]
		if d.argument("enabled").Text() != "false" {
			add(d.argument("config_path"), d[len(d)-1].At)
		}
	}
	for _, layer := range c.layers() {
		for _, block := range layer.file.Nested("dependencies") {
			for _, path := range layer.argument(block, "paths").Items() {
				add(path, block.At)
			}
		}
	}
	return all
}
