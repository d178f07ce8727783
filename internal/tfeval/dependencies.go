package tfeval

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// WaitsFor returns the managed resource or the module whose pending changes put
// off the read of a data source, or "". Terraform counts the references that are
// written in the block itself, and the depends_on of the block and of its callers.
func (r *Resource) WaitsFor() string {
	if !r.IsDataSource() {
		return ""
	}
	for _, words := range referencesIn(r.Block) {
		// A reference to a module's output waits only for that output.
		if words[0] == "module" {
			continue
		}
		if address := r.Module.managedAddress(words); address != "" {
			return address
		}
	}
	block := r.Block
	for m := r.Module; m != nil; m = m.Parent {
		for _, item := range tfconfig.Items(block.Arguments["depends_on"].Expr) {
			if address := m.managedAddress(tfconfig.Words(item)); address != "" {
				return address
			}
		}
		block = m.Call
	}
	return ""
}

// managedAddress returns the full address that a reference starts with, if a
// managed resource is sure to be at or below that address. Otherwise it returns "".
func (m *Module) managedAddress(words []string) string {
	if len(words) < 2 {
		return ""
	}
	address := words[0] + "." + words[1]
	if !m.surelyManages(address) {
		return ""
	}
	return m.qualify(address)
}

func (m *Module) surelyManages(address string) bool {
	block := m.Code.Named[address]
	if block == nil {
		return false
	}
	isManaged := func(_ *Module, b *tfconfig.Block) bool { return b.Type == "resource" }
	if isManaged(m, block) {
		return slices.ContainsFunc(m.instancesOfResource(address), func(r *Resource) bool { return r.Certain })
	}
	if block.Type != "module" {
		return false
	}
	for _, child := range m.instancesOfCall(address) {
		for r := range child.Resources(isManaged) {
			if r.Certain {
				return true
			}
		}
	}
	return false
}

// referencesIn returns the names of each reference in a block, in order.
func referencesIn(b *tfconfig.Block) [][]string {
	var all [][]string
	for name, argument := range b.Arguments {
		if name == "provider" {
			continue
		}
		for _, traversal := range argument.Expr.Variables() {
			all = append(all, tfconfig.Names(traversal))
		}
	}
	for _, nested := range b.Blocks {
		if nested.Type != "lifecycle" {
			all = append(all, referencesIn(nested)...)
		}
	}
	slices.SortFunc(all, slices.Compare)
	return all
}
