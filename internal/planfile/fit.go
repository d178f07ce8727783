package planfile

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Misfit names the first part in which some code is not that of the plan, or is "".
// It compares the resources, the variables, the arguments of providers and module calls,
// and which provider each resource goes through.
func (s *Summary) Misfit(tree *tfconfig.Tree) string {
	if len(tree.Faults()) > 0 {
		return "a file with an error"
	}
	return s.misfitOf(s.Root, tree, tree.Root, "", nil)
}

// misfitOf compares one module, and then those that it calls.
func (s *Summary) misfitOf(planned summaryModule, tree *tfconfig.Tree, code *tfconfig.Module, key string, passed aliases) string {
	address := ""
	if key != "" {
		address = "module." + strings.ReplaceAll(key, ".", ".module.")
	}
	if name := firstDifference(planned.names(code), namesIn(code)); name != "" {
		return strings.TrimPrefix(address+"."+name, ".")
	}
	if name := s.misfitProvider(address, code); name != "" {
		return "the provider " + strings.TrimPrefix(address+"."+name, ".")
	}
	passed = passed.withoutOwn(code)
	if name := s.misfitUser(planned, code, passed); name != "" {
		return "the provider of " + strings.TrimPrefix(address+"."+name, ".")
	}
	for _, name := range slices.Sorted(maps.Keys(planned.Calls)) {
		call := code.Named["module."+name]
		if !planned.Calls[name].Expressions.fit(call) {
			return strings.TrimPrefix(address+".module."+name, ".")
		}
		childKey := tfconfig.CallKey(key, call)
		// A module that is not installed is not evaluated either.
		if child := tree.Called(code, childKey, call); child != nil {
			if misfit := s.misfitOf(planned.Calls[name].Module, tree, child, childKey, passed.into(call)); misfit != "" {
				return misfit
			}
		}
	}
	return ""
}

// names lists the module's blocks, as far as they can be compared with some code.
func (m summaryModule) names(code *tfconfig.Module) []string {
	var names []string
	for _, r := range m.Resources {
		// JSON lists a data source inside a check block like any other, and the code does not.
		mayBeInCheck := strings.HasPrefix(r.Address, "data.") && code.Named[r.Address] == nil
		if !mayBeInCheck {
			names = append(names, r.Address)
		}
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
		blocks[localName(b)] = b
	}
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(planned)), slices.Sorted(maps.Keys(blocks))) {
		if !planned[name].fit(cmp.Or(blocks[name], &tfconfig.Block{})) {
			return name
		}
	}
	return ""
}

// misfitUser returns the first resource that goes through a provider of another alias than in the plan, or "".
func (s *Summary) misfitUser(planned summaryModule, code *tfconfig.Module, passed aliases) string {
	for _, r := range planned.Resources {
		provider, isListed := s.Providers[r.ProviderKey]
		block := code.Named[r.Address]
		// A module's entry without settings does not say which of the caller's providers it stands for.
		isPlaceholder := provider.Module != "" && len(provider.Expressions) == 0
		if !isListed || isPlaceholder || block == nil {
			continue
		}
		reference := tfconfig.Words(block.Arguments["provider"].Expr)
		if len(reference) == 0 {
			reference = strings.SplitN(block.Labels[0], "_", 2)[:1]
		}
		if passed.of(reference) != provider.Alias {
			return r.Address
		}
	}
	return ""
}
