package doctor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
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
		mend:      func(x *patch) { x.moveBlockToRoot(p) },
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

// moveBlockToRoot moves a module's provider block as it is written, and passes it back in.
func (x *patch) moveBlockToRoot(p *wiring.Provider) {
	m := p.Module
	s := p.Wiring.Stack
	dir := files.RealPath(m.Code.Dir)
	root := p.Wiring.Root.Code
	switch {
	case !hasOnlyLiterals(p.Block) || !m.Parent.IsRoot() || p.Alias != "" || p.Name != p.Type || len(p.Users) == 0:
		x.leave("choose how the root gets the values that the module's block has")
	case !files.IsBelow(s.Dir, dir) || s.CallsOf(dir) > 1 || tfconfig.HasState(dir):
		x.leave("others may use the module too, and each would have to pass it a provider")
	case copyBlock(p.Block).hasSecret():
		x.leave(writesSecret)
	case p.Source != "" && p.Source != cmp.Or(root.Required[p.Name].Source, tfconfig.ImpliedSource(p.Type)):
		x.leave("add the provider's source to the root's required_providers first")
	}
	from := x.openBlock(p.Block)
	if x.manual != "" {
		return
	}
	removal, text := from.Cut(spanOfBlock(p.Block))
	alias := freeAlias(p.Wiring, m, p.Type)
	head, body, isSpread := strings.Cut(strings.ReplaceAll(text, "\r\n", "\n"), from.Text(hcledit.SpanOf(p.Block.At))+" {\n")
	place := x.placeForProvider(p.Users[0])
	to := x.openBlock(place)
	if !isSpread || to == nil || secretInComment().MatchString(strings.Join(hcledit.Comments(text), "\n")) {
		x.leave(notWrittenOut)
		return
	}
	indent := body[:len(body)-len(strings.TrimLeft(body, " \t"))]
	moved := head + "provider " + quote(p.Type) + " {\n" + indent + "alias = " + quote(alias) + "\n\n" + body
	x.add(removal, to.AddVerbatimAfter(spanOfBlock(place), moved))
	x.passProvider(m, p.Type, p.Type+"."+alias)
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
