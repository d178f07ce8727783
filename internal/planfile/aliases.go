package planfile

import (
	"maps"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// aliases has the providers that a module is passed. The key is the name inside
// the module, and the value is the alias of the block that configures it.
type aliases map[string]string

// of returns the alias of the block behind a reference, such as the words of kubernetes.hub.
func (a aliases) of(reference []string) string {
	if alias, isPassed := a[strings.Join(reference, ".")]; isPassed {
		return alias
	}
	if len(reference) > 1 {
		return reference[1]
	}
	return ""
}

// into returns what a call hands on to its module, which inherits the providers that the call does not name.
func (a aliases) into(call *tfconfig.Block) aliases {
	inner := aliases{}
	for name, alias := range a {
		if !strings.Contains(name, ".") {
			inner[name] = alias
		}
	}
	for _, pair := range tfconfig.Pairs(call.Arguments["providers"].Expr) {
		name := strings.Join(tfconfig.Words(pair.KeyExpr), ".")
		inner[name] = a.of(tfconfig.Words(pair.ValueExpr))
	}
	return inner
}

// withoutOwn leaves out the providers that a module configures itself.
func (a aliases) withoutOwn(code *tfconfig.Module) aliases {
	rest := maps.Clone(a)
	for _, b := range code.Providers {
		isConfigured := len(b.Blocks) > 0 || len(b.Arguments) > 0 && !b.Has("alias")
		if isConfigured {
			delete(rest, localName(b))
		}
	}
	return rest
}

func localName(provider *tfconfig.Block) string {
	return strings.TrimSuffix(provider.Labels[0]+"."+provider.Literal("alias"), ".")
}
