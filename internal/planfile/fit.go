package planfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Misfit names the first part in which some code is not that of the plan, or is "".
// It compares the resources, the variables, and the arguments of providers and module calls.
func (s *Summary) Misfit(tree *tfconfig.Tree) string {
	if len(tree.Faults()) > 0 {
		return "a file with an error"
	}
	return s.misfitOf(s.Root, tree, tree.Root, "")
}

func (s *Summary) misfitOf(planned summaryModule, tree *tfconfig.Tree, code *tfconfig.Module, key string) string {
	address := ""
	if key != "" {
		address = "module." + strings.ReplaceAll(key, ".", ".module.")
	}
	if name := cmp.Or(firstDifference(planned.names(), namesIn(code)), s.misfitProvider(address, code)); name != "" {
		return strings.TrimPrefix(address+"."+name, ".")
	}
	for _, name := range slices.Sorted(maps.Keys(planned.Calls)) {
		call := code.Named["module."+name]
		if !planned.Calls[name].Expressions.fit(call) {
			return strings.TrimPrefix(address+".module."+name, ".")
		}
		childKey := tfconfig.CallKey(key, call)
		// A module that is not installed is not evaluated either.
		if child := tree.Called(code, childKey, call); child != nil {
			if misfit := s.misfitOf(planned.Calls[name].Module, tree, child, childKey); misfit != "" {
				return misfit
			}
		}
	}
	return ""
}

func (m summaryModule) names() []string {
	var names []string
	for _, r := range m.Resources {
		names = append(names, r.Address)
	}
	for name := range m.Variables {
		names = append(names, "var."+name)
	}
	for name := range m.Calls {
		names = append(names, "module."+name)
	}
	return slices.DeleteFunc(names, isEphemeral)
}

func namesIn(code *tfconfig.Module) []string {
	isLeftOut := func(address string) bool { return strings.HasPrefix(address, "output.") || isEphemeral(address) }
	return slices.DeleteFunc(slices.Collect(maps.Keys(code.Named)), isLeftOut)
}

// isEphemeral reports whether an address is of a kind that only some versions list.
func isEphemeral(address string) bool { return strings.HasPrefix(address, "ephemeral.") }

// firstDifference returns a name that only one of two lists has, or "".
func firstDifference(a, b []string) string {
	slices.Sort(a)
	slices.Sort(b)
	a = slices.Compact(a)
	b = slices.Compact(b)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return min(a[i], b[i])
		}
	}
	rest := slices.Concat(a[min(len(a), len(b)):], b[min(len(a), len(b)):])
	return cmp.Or(rest...)
}

// misfitProvider compares those of one module. The code's lack of a block equals an empty one.
func (s *Summary) misfitProvider(module string, code *tfconfig.Module) string {
	planned := map[string]expressions{}
	for _, p := range s.Providers {
		if p.Module == module {
			planned[strings.TrimSuffix(p.Name+"."+p.Alias, ".")] = p.Expressions
		}
	}
	blocks := map[string]*tfconfig.Block{}
	for _, b := range code.Providers {
		blocks[strings.TrimSuffix(b.Labels[0]+"."+b.Literal("alias"), ".")] = b
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(planned)), slices.Sorted(maps.Keys(blocks))) {
		if !planned[name].fit(cmp.Or(blocks[name], &tfconfig.Block{})) {
			return "the provider " + name
		}
	}
	return ""
}

// fit reports whether a block has the same arguments, constants and references.
func (e expressions) fit(b *tfconfig.Block) bool {
	// Terraform reads these itself, and lists them elsewhere.
	own := []string{"alias", "count", "depends_on", "for_each", "providers", "source", "version"}
	for name, argument := range b.Arguments {
		isOwn := slices.Contains(own, name) && e[name] == nil
		if _, isBlock := e.nested(name); !isOwn && !isBlock && (e[name] == nil || !e.argument(name).fits(argument)) {
			return false
		}
	}
	for _, nested := range b.Blocks {
		if e[nested.Type] == nil && nested.Type != "dynamic" {
			return false
		}
	}
	for name := range e {
		// In a file of JSON, a nested block looks like an argument.
		planned, isBlock := e.nested(name)
		if !b.Has(name) && (!isBlock || !slices.EqualFunc(planned, b.Nested(name), expressions.fit)) {
			return false
		}
	}
	return true
}

func (e expression) fits(argument tfconfig.Argument) bool {
	const words = 2
	var planned, inCode []string
	for _, reference := range e.References {
		names := strings.Split(BlockAddress(reference), ".")
		planned = append(planned, strings.Join(names[:min(len(names), words)], "."))
	}
	for _, reference := range argument.Expr.Variables() {
		names := tfconfig.Names(reference)
		inCode = append(inCode, strings.Join(names[:min(len(names), words)], "."))
	}
	if firstDifference(planned, inCode) != "" {
		return false
	}
	value, isConstant := tfconfig.Constant(argument.Expr)
	if e.Constant == nil || !isConstant {
		return e.Constant == nil
	}
	return value.IsNull() && string(e.Constant) == "null" || jsonValue(e.Constant).RawEquals(value)
}
