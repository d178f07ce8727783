// Package tfeval works out as much of a Terraform root as can be known without
// running anything: values with their origins, and which provider each resource uses.
//
// What it cannot work out is unknown, with the reason, and is never an error:
// try() would turn an error into a confident wrong answer.
package tfeval

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Options are what a root is evaluated with.
type Options struct {
	Workspace string
	// Inputs are -var and -var-file, in order.
	Inputs []Input
	// State may be nil.
	State *tfstate.State
	// Wary leaves unknown the variables that a tfvars file sets which is there, and is not read.
	Wary bool
	// Unit is the Terragrunt directory that the root is run for, if there is one.
	Unit string
}

// Root is a root module, with all that is below it. It is not for concurrent use.
type Root struct {
	*Module

	// Errs has the faults in its files.
	Errs []error

	options   Options
	inputs    map[string]thunk
	state     map[string]tfstate.Value
	installed map[string]string
	code      map[string]*tfconfig.Module
	// These hold a root that is built to be endless to the limits.
	steps, depth, instances int
}

// The limits, each far above real use. Past one, values are unknown.
const (
	maxSteps       = 500_000
	maxDepth       = 2_000
	maxInstances   = 50_000
	maxModuleDepth = 32
	maxText        = 4 << 20
)

// Open reads a root. Its modules are read when they are needed.
func Open(dir string, o Options) *Root {
	r := &Root{options: o, state: map[string]tfstate.Value{}, installed: map[string]string{}, code: map[string]*tfconfig.Module{}}
	r.Module = r.newModule(r.load(dir))
	r.Certain = true
	if o.State != nil {
		for _, resource := range o.State.Resources {
			r.state[resource.Address] = resource.Attributes
		}
	}
	var manifest struct{ Modules []struct{ Key, Dir string } }
	if text, err := files.ReadText(filepath.Join(tfconfig.DataDir(dir), "modules", "modules.json")); err == nil && json.Unmarshal(text, &manifest) == nil {
		for _, m := range manifest.Modules {
			r.installed[m.Key] = files.Under(dir, m.Dir)
		}
	}
	r.readInputs()
	return r
}

func (r *Root) load(dir string) *tfconfig.Module {
	if r.code[dir] == nil {
		r.code[dir] = tfconfig.Load(dir)
		r.Errs = append(r.Errs, r.code[dir].Errs...)
	}
	return r.code[dir]
}

// Versions returns what the lock file and the modules say of providers. For init, a call with no instance counts too.
func (r *Root) Versions() tfconfig.Versions {
	modules, keys := []*tfconfig.Module{r.Code}, []string{""}
	for i := 0; i < len(modules); i++ {
		for _, address := range modules[i].Calls {
			call := modules[i].Named[address]
			key := strings.TrimPrefix(keys[i]+"."+call.Labels[0], ".")
			if code := r.source(modules[i], key, call); code != nil && !slices.Contains(modules, code) {
				modules, keys = append(modules, code), append(keys, key)
			}
		}
	}
	return tfconfig.ReadVersions(modules...)
}

// Exhausted reports whether a limit has been met.
func (r *Root) Exhausted() bool { return r.steps > maxSteps || r.instances > maxInstances }

// lazy returns a thunk that works its value out once. One that needs itself is unknown.
func lazy(reference string, work func() Value) thunk {
	var v Value
	return func() Value {
		if run := work; run != nil {
			work, v = nil, blocked(reference, "depends on itself")
			v = run()
		}
		return v
	}
}

// step runs one step of evaluation, within the limits.
func (r *Root) step(work func() Value) Value {
	if r.steps++; r.steps > maxSteps || r.depth > maxDepth {
		return blocked("the code", "is too large to evaluate")
	}
	r.depth++
	defer func() { r.depth-- }()
	return work()
}

// force works out all of v. The result is a scalar that holds it, whatever its type, or else is not known.
func (r *Root) force(v Value) Value {
	return r.step(func() Value {
		elements, isCollection := v.elements()
		switch {
		case v.kind == open:
			return blocked("a whole resource or module", "is not known")
		case v.kind == null:
			v.kind, v.scalar = scalar, cty.NullVal(cty.DynamicPseudoType)
			return v
		case !isCollection:
			return v
		}
		parts := make([]Value, len(elements))
		for i, e := range elements {
			parts[i] = r.force(e.value())
		}
		whole, known := merged(parts...)
		if !known {
			return whole
		}
		items, fields := make([]cty.Value, len(parts)), map[string]cty.Value{}
		for i, part := range parts {
			items[i], fields[elements[i].key.Text()] = part.scalar, part.scalar
		}
		if whole.kind, whole.scalar = scalar, cty.TupleVal(items); v.kind == object {
			whole.scalar = cty.ObjectVal(fields)
		}
		return whole.with(v.Trace)
	})
}

// merged gathers the traces of some values and, unless all are known, the most telling gap.
func merged(values ...Value) (all Value, known bool) {
	weight := func(v Value) int {
		return slices.Index([]bool{v.IsKnown(), v.Gap.AfterApply, v.kind == unknown, true}, true)
	}
	for _, v := range values {
		if cmp.Less(weight(all), weight(v)) {
			all.kind, all.Gap = v.kind, v.Gap
		}
		all = all.with(v.Trace)
	}
	return all, all.IsKnown()
}
