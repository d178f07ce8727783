package terragrunt

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// This file has the functions that give paths, or read what is at one.

const outsideRepository = "is outside the repository, and is not read"

func pathValue(path string) tfeval.Value { return tfeval.Text(filepath.ToSlash(filepath.Clean(path))) }

func relativePath(from, to string) tfeval.Value {
	// Both are absolute, so there is a way.
	path, _ := filepath.Rel(from, to)
	return pathValue(path)
}

// locate returns where a file is on the disk, and whether it may be read. For a
// unit that a stack has yet to generate, its own files are those of its template.
func (u *Unit) locate(path string) (onDisk string, isAllowed bool) {
	onDisk = path
	for g := u.generator; g != nil; g = g.parent {
		rest, _ := filepath.Rel(g.dir, path)
		if inTemplate := filepath.Join(g.template, rest); g.template != "" && filepath.IsLocal(rest) && u.loader.exists(inTemplate) {
			onDisk = inTemplate
			break
		}
	}
	return onDisk, files.IsBelow(u.checkout.top, u.loader.realPath(onDisk))
}

func (c *config) repositoryPath(function string) tfeval.Value {
	checkout := c.unit.checkout
	switch {
	case !checkout.isRepository:
		return tfeval.Unknown(function+"()", "needs a Git repository")
	case function == "get_path_from_repo_root":
		return relativePath(checkout.top, c.dir)
	case function == "get_path_to_repo_root":
		return relativePath(c.dir, checkout.top)
	default:
		return pathValue(checkout.top)
	}
}

// includePath evaluates the three functions that relate a unit to a file which it includes.
func (c *config) includePath(function, label string) tfeval.Value {
	included := c.home
	if c.includer == nil {
		includes := c.loadIncludes()
		i := slices.IndexFunc(includes, func(other include) bool { return other.label == label || len(includes) == 1 })
		switch {
		case i >= 0:
			included = includes[i].home
		case c.unit.blindSpot.Reason != "":
			return tfeval.Unknown(c.unit.blindSpot.Reference, c.unit.blindSpot.Reason)
		case len(includes) > 0:
			return tfeval.Failure(function+"()", "must name one of the includes")
		}
	}
	switch function {
	case "path_relative_to_include":
		return relativePath(included, c.dir)
	case "path_relative_from_include":
		return relativePath(c.dir, included)
	default:
		return pathValue(included)
	}
}

func (c *config) findInParentFolders(name string, fallback []tfeval.Value) tfeval.Value {
	for dir := c.dir; dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		path := filepath.Join(dir, name)
		if name == "" {
			path = tfconfig.UnitPath(dir)
		}
		if onDisk, _ := c.unit.locate(path); c.unit.loader.exists(onDisk) {
			return pathValue(path)
		}
	}
	if len(fallback) > 0 {
		return fallback[0]
	}
	return tfeval.Failure(fmt.Sprintf("find_in_parent_folders(%q)", name), "finds nothing")
}

func (c *config) fileExists(name string, _ []tfeval.Value) tfeval.Value {
	onDisk, isAllowed := c.unit.locate(files.Under(c.home, name))
	if !isAllowed {
		return tfeval.Unknown(filepath.Base(name), outsideRepository)
	}
	return tfeval.Bool(c.unit.loader.exists(onDisk))
}

func (c *config) readFile(name string, _ []tfeval.Value) tfeval.Value {
	onDisk, isAllowed := c.unit.locate(files.Under(c.home, name))
	if !isAllowed || strings.HasPrefix(name, "~") {
		return tfeval.Unknown(filepath.Base(name), outsideRepository)
	}
	text, err := c.unit.loader.readText(onDisk)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return tfeval.Failure(filepath.Base(name), "does not exist")
	case err != nil:
		return tfeval.Unknown(filepath.Base(name), "cannot be read")
	default:
		return tfeval.FileText(text)
	}
}

// reading names a file that is read, for the unit or for a stack that generates it.
type reading struct{ path, originalDir string }

// readConfig evaluates another file, which has its own folder for its directory.
func (c *config) readConfig(name string, fallback []tfeval.Value) tfeval.Value {
	u := c.unit
	path := filepath.Clean(files.Under(c.dir, name))
	if tfconfig.IsUnit(path) {
		path = tfconfig.UnitPath(path)
	}
	onDisk, isAllowed := u.locate(path)
	switch {
	case !u.loader.exists(onDisk) && len(fallback) > 0:
		return fallback[0]
	case !isAllowed:
		return tfeval.Unknown(filepath.Base(name), outsideRepository)
	case !u.loader.exists(onDisk):
		return tfeval.Failure(filepath.Base(name), "does not exist")
	}
	f := u.loader.parse(onDisk)
	key := reading{path: path, originalDir: c.originalDir}
	if u.read[key] == nil {
		u.read[key] = u.newConfig(f, filepath.Dir(path))
		u.read[key].originalDir = c.originalDir
	}
	if f.fault != nil {
		return tfeval.Unknown(filepath.Base(name), "has an error")
	}
	return u.read[key].asObject()
}

// readVariableFile gives a tfvars file as JSON.
func (c *config) readVariableFile(name string, _ []tfeval.Value) tfeval.Value {
	onDisk, isAllowed := c.unit.locate(files.Under(c.dir, name))
	switch {
	case !isAllowed:
		return tfeval.Unknown(filepath.Base(name), outsideRepository)
	case !c.unit.loader.exists(onDisk):
		return tfeval.Failure(filepath.Base(name), "does not exist")
	}
	f := c.unit.loader.parse(onDisk)
	variables := map[string]cty.Value{}
	for variable, argument := range f.Arguments {
		value, isConstant := tfconfig.Constant(argument.Expr)
		if !isConstant {
			return tfeval.Unknown(filepath.Base(name), "has a value that is not a literal")
		}
		variables[variable] = value
	}
	text, err := ctyjson.SimpleJSONValue{Value: cty.ObjectVal(variables)}.MarshalJSON()
	if err != nil || f.fault != nil {
		return tfeval.Unknown(filepath.Base(name), "cannot be read")
	}
	return tfeval.FileText(string(text))
}
