package doctor

import (
	"fmt"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func providerInModule(p *wiring.Provider) []Finding {
	if p.Module.IsRoot() {
		return nil
	}
	f := Finding{
		Severity:  Note,
		Message:   fmt.Sprintf("%s configures its own %s provider, so its call can have no count, for_each or depends_on.", p.Module.Address, p.Type),
		Terraform: "Provider configuration not present (once the module is removed)",
		Advice:    "Remove the block from the module, and pass one in from the root.",
		Fix:       moveToRoot(p),
	}
	// If several calls are at fault, the outermost is named.
	for m := p.Module; !m.IsRoot(); m = m.Parent {
		if argument := incompatibleArgument(m.Call); argument != "" {
			f.Severity = Error
			f.Message = fmt.Sprintf("The module %s has %s, and so cannot hold the block of a %s provider.", m.Call.Labels[0], argument, p.Type)
			f.Terraform = "Module is incompatible with count, for_each, and depends_on"
		}
	}
	return []Finding{f}
}

// incompatibleArgument returns the argument of a call that rules out provider blocks in its module, or "".
func incompatibleArgument(call *tfconfig.Block) string {
	for _, argument := range []string{"count", "for_each", "depends_on"} {
		if call.Has(argument) {
			return argument
		}
	}
	return ""
}

// moveToRoot returns a provider block for the root, and the call that passes it in.
func moveToRoot(p *wiring.Provider) string {
	top := p.Module.Top()
	if !hasOnlyLiterals(p.Block) {
		return supplyProvider(p.Wiring, top, p.Cluster, p.Type)
	}
	// A block that refers to nothing means the same in the root.
	alias := freeAlias(p.Wiring, top, p.Type)
	block := codeOf(p).block
	block.header = "provider " + quote(p.Type)
	block.remove("alias")
	block.children = slices.Insert(block.children, 0, &node{name: "alias", value: quote(alias)})
	return block.String() + "\n" + callPassing(top, p.Type, p.Type+"."+alias)
}

func hasOnlyLiterals(b *tfconfig.Block) bool {
	for _, argument := range b.Arguments {
		if len(argument.Expr.Variables()) > 0 {
			return false
		}
	}
	for _, nested := range b.Blocks {
		if !hasOnlyLiterals(nested) {
			return false
		}
	}
	return true
}
