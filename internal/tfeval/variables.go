package tfeval

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Input is a variable's name and value, or else a file of them.
type Input struct{ Name, Value, File string }

// readInputs goes from the weakest to the strongest.
func (r *Root) readInputs() {
	r.inputs = map[string]thunk{}
	if r.options.Unit != "" {
		r.readUnit()
	}
	var inputs []Input
	for _, variable := range os.Environ() {
		if rest, ok := strings.CutPrefix(variable, "TF_VAR_"); ok {
			name, value, _ := strings.Cut(rest, "=")
			inputs = append(inputs, Input{Name: name, Value: value})
		}
	}
	entries, _ := os.ReadDir(r.Code.Dir) // it has just been listed
	for _, suffix := range []string{"terraform.tfvars", ".auto.tfvars"} {
		for _, e := range entries {
			if name := strings.TrimSuffix(e.Name(), ".json"); name == suffix || suffix[0] == '.' && strings.HasSuffix(name, suffix) {
				inputs = append(inputs, Input{File: filepath.Join(r.Code.Dir, e.Name())})
			}
		}
	}
	for _, input := range append(inputs, r.options.Inputs...) {
		if input.File == "" {
			r.inputs[input.Name] = func() Value { return r.parseInput(input) }
			continue
		}
		body, err := tfconfig.Parse(input.File)
		if err != nil {
			r.Errs = append(r.Errs, err)
		}
		attributes, _ := body.JustAttributes()
		for name, attribute := range attributes {
			r.inputs[name] = func() Value { return constant("var."+name, attribute.Expr) }
		}
	}
	if r.options.Wary {
		r.doubtInputs(inputs)
	}
}

func (r *Root) doubtInputs(read []Input) {
	for _, pattern := range []string{"*.tfvars", "*/*.tfvars"} {
		names, _ := fs.Glob(os.DirFS(r.Code.Dir), pattern)
		for _, name := range names {
			path := filepath.Join(r.Code.Dir, name)
			if slices.Contains(read, Input{File: path}) {
				continue
			}
			body, _ := tfconfig.Parse(path) // what cannot be read sets nothing
			attributes, _ := body.JustAttributes()
			for variable := range attributes {
				r.inputs[variable] = ready(blocked("var."+variable, "may be set by "+name))
			}
		}
	}
}

// readUnit takes a Terragrunt unit's literal inputs. Any other variable may be
// set by what the unit includes or works out, so its default says nothing.
func (r *Root) readUnit() {
	body, _ := tfconfig.Parse(filepath.Join(r.options.Unit, "terragrunt.hcl")) // what is broken is unknown
	attributes, _ := body.JustAttributes()
	var pairs []hcl.KeyValuePair
	whole := len(tfconfig.BlocksIn(body, "include"))+len(tfconfig.BlocksIn(body, "include", "name")) == 0
	if inputs := attributes["inputs"]; inputs != nil {
		var diagnostics hcl.Diagnostics
		pairs, diagnostics = hcl.ExprMap(inputs.Expr)
		whole = whole && !diagnostics.HasErrors()
	}
	for address := range r.Code.Named {
		if name, ok := strings.CutPrefix(address, "var."); ok && !whole {
			r.inputs[name] = ready(undecided(blocked(address, "may be set by Terragrunt")))
		}
	}
	for _, pair := range pairs {
		name := constant("", pair.Key).Text()
		r.inputs[name] = func() Value { return constant("var."+name, pair.Value) }
	}
}

func constant(reference string, expr hcl.Expression) Value {
	value, ok := tfconfig.Constant(expr)
	if !ok {
		return blocked(reference, "is not given as a literal")
	}
	return fromCty(value)
}

// parseInput takes text as it is, unless the variable's type is not a primitive one.
func (r *Root) parseInput(input Input) Value {
	if t, _, declared := typeOf(r.Code.Named["var."+input.Name]); !declared || t.IsPrimitiveType() {
		return Text(input.Value)
	}
	expr, diagnostics := hclsyntax.ParseExpression([]byte(input.Value), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return blocked("var."+input.Name, "is not given as a literal")
	}
	return constant("var."+input.Name, expr)
}

func typeOf(variable *tfconfig.Block) (t cty.Type, defaults *typeexpr.Defaults, declared bool) {
	if !variable.Has("type") {
		return cty.DynamicPseudoType, nil, false
	}
	expr := tfconfig.Bare(variable.Arguments["type"].Expr)
	if !tfconfig.IsQuick(expr) {
		return cty.DynamicPseudoType, nil, true
	}
	t, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expr)
	if diagnostics.HasErrors() {
		return cty.DynamicPseudoType, nil, true
	}
	return t, defaults, true
}

func (m *Module) variable(name string, block *tfconfig.Block) Value {
	var v Value
	given := true
	switch {
	case m.IsOutline && name == beforeEKS18:
		_, ref, _ := strings.Cut(m.Call.Literal("source"), "ref=")
		v = boolean(tfconfig.Below(cmp.Or(m.Call.Literal("version"), ref), 18))
	case m.Call.Has(name):
		v = m.caller.argument(m.Call, name)
	case m.Call == nil && m.root.inputs[name] != nil:
		v = m.root.inputs[name]()
	default:
		given = false
	}
	if !given || v.IsNull() && block.Has("nullable") && !isOn(block, "nullable") {
		if v = blocked(m.qualify("var."+name), "has no value"); block.Has("default") {
			v = scope{module: m}.argument(block, "default")
		}
	}
	t, defaults, _ := typeOf(block)
	return conform(v, t, defaults).with(Trace{Sensitive: isOn(block, "sensitive")})
}

// conform converts a value to a type, and fills in its optional attributes.
func conform(v Value, t cty.Type, defaults *typeexpr.Defaults) Value {
	if defaults == nil {
		defaults = &typeexpr.Defaults{}
	}
	switch {
	case t.IsPrimitiveType():
		if converted, ok := v.as(t); ok {
			v.scalar = converted
		}
	case v.isSequence() && (t.IsListType() || t.IsSetType()):
		v.kind, v.items = list, slices.Clone(v.items)
		for i, item := range v.items {
			v.items[i] = func() Value { return conform(item(), t.ElementType(), defaults.Children[""]) }
		}
		if t.IsSetType() {
			return toSet(v)
		}
	case v.kind == object && t.IsMapType():
		v.fields = maps.Clone(v.fields)
		for name, field := range v.fields {
			v.fields[name] = func() Value { return conform(field(), t.ElementType(), defaults.Children[""]) }
		}
	case v.kind == object && t.IsObjectType():
		given := Value{kind: object, fields: v.fields}
		v.fields = map[string]thunk{}
		for name, fieldType := range t.AttributeTypes() {
			v.fields[name] = func() Value {
				field := given.Get(name)
				if fallback, ok := defaults.DefaultValues[name]; ok && field.IsNull() {
					field = fromCty(fallback)
				}
				return conform(field, fieldType, defaults.Children[name])
			}
		}
	}
	return v
}

// LacksInput reports whether one of the root's variables has no value.
func (r *Root) LacksInput() bool {
	for address, block := range r.Code.Named {
		if block.Type == "variable" && !block.Has("default") && r.inputs[strings.TrimPrefix(address, "var.")] == nil {
			return true
		}
	}
	return false
}
