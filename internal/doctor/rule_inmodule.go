package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

func providerInModule(w *wiring) []Finding {
	if w.Module.Parent == nil {
		return nil
	}
	f := Finding{
		Severity: Note, Terraform: "Provider configuration not present (once the module is removed)",
		Message: fmt.Sprintf("%s configures its own %s provider, so its call can have no count, for_each or depends_on.", w.Module.Address, w.Type),
		Advice:  "Remove the block from the module, and pass one in from the root.",
	}
	for m := w.Module; m.Parent != nil; m = m.Parent {
		if i := slices.IndexFunc(repeaters(), m.Call.Has); i >= 0 {
			f.Severity, f.Terraform = Error, "Module is incompatible with count, for_each, and depends_on"
			f.Message = fmt.Sprintf("The module %s has %s, and so cannot hold the block of a %s provider.", m.Call.Labels[0], repeaters()[i], w.Type)
		}
	}
	top := w.Module.Top()
	if f.Fix = w.root.supply(top, w.cluster, w.Type); isLiteral(w.Block) {
		whole, _ := w.code()
		alias := w.root.newAlias(top, w.Type)
		whole.remove("alias")
		whole.head, whole.body = "provider "+quote(w.Type), slices.Insert(whole.body, 0, &code{name: "alias", value: quote(alias)})
		f.Fix = strings.Join([]string{whole.String(), passing(top, map[string]string{w.Type: w.Type + "." + alias})}, "\n")
	}
	return []Finding{f}
}

func repeaters() []string { return []string{"count", "for_each", "depends_on"} }

func isLiteral(b *tfconfig.Block) bool {
	for _, argument := range b.Arguments {
		if len(argument.Expr.Variables()) > 0 {
			return false
		}
	}
	return !slices.ContainsFunc(b.Blocks, func(nested *tfconfig.Block) bool { return !isLiteral(nested) })
}
