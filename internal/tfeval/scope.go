package tfeval

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// scope is where an expression stands: in a module, with names such as "each" bound.
type scope struct {
	module *Module
	bound  *binding
	// dialect is nil in Terraform's own language.
	dialect *Dialect
}

// binding is a link in the chain of a scope's names, the innermost first.
type binding struct {
	name  string
	value lazyValue
	outer *binding
}

func (s scope) root() *Root { return s.module.root }

// bind returns a scope that has one more name.
func (s scope) bind(name string, value lazyValue) scope {
	s.bound = &binding{name: name, value: value, outer: s.bound}
	return s
}

// find returns the value of a bound name, or nil.
func (s scope) find(name string) lazyValue {
	for b := s.bound; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}
	return nil
}

// argument evaluates one of a block's arguments. One that is not there is null.
func (s scope) argument(b *tfconfig.Block, name string) Value {
	expr := b.Arguments[name].Expr
	if expr == nil {
		return Value{}
	}
	return s.eval(expr)
}

// later puts off an evaluation until its result is needed.
func (s scope) later(expr hclsyntax.Expression) lazyValue {
	return once("a value", func() Value { return s.eval(expr) })
}

// resolve evaluates a reference, such as module.a.outputs[0].
func (s scope) resolve(reference hcl.Traversal) Value {
	if bound := s.find(reference.RootName()); bound != nil {
		return traverse(bound(), reference[1:])
	}
	if s.dialect != nil {
		return traverse(s.dialect.Name(reference.RootName()), reference[1:])
	}
	if standIn, exists := s.root().inputs.StandIns[reference.RootName()]; exists {
		return traverse(standIn, reference[1:])
	}
	// An address has two words, as in var.name, or three, as in data.type.name.
	names := tfconfig.Names(reference)
	words := 2
	if names[0] == "data" || names[0] == "ephemeral" {
		words = 3
	}
	if len(names) < words {
		return unknownValue(strings.Join(names, "."), "is not a reference")
	}
	return traverse(s.valueAt(strings.Join(names[:words], ".")), reference[words:])
}

func (s scope) valueAt(address string) Value {
	root := s.root()
	switch address {
	case "terraform.workspace", "tofu.workspace":
		if root.inputs.IsWorkspaceUnknown {
			return Unknown(address, "is not known in a root that has not been initialised; pass --workspace")
		}
		return Text(cmp.Or(root.inputs.Workspace, tfconfig.DefaultWorkspace))
	case "path.root":
		return Text(".")
	case "path.cwd":
		return Text(filepath.ToSlash(root.realDir(root.Module)))
	case "path.module":
		fromRoot, _ := filepath.Rel(root.realDir(root.Module), root.realDir(s.module))
		return Text(filepath.ToSlash(fromRoot))
	default:
		return s.module.lookup(address)
	}
}

// traverse follows attributes and indexes.
func traverse(v Value, steps hcl.Traversal) Value {
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = v.attribute(step.Name)
		case hcl.TraverseIndex:
			v = v.index(fromCty(step.Key))
		}
	}
	return v
}
