package tfeval

import (
	"iter"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Module is one instance of a module.
type Module struct {
	// Code is nil for a module that is not installed.
	Code *tfconfig.Module
	// Parent and Call are nil for the root.
	Parent *Module
	Call   *tfconfig.Block
	// Address is as in state, and is "" for the root.
	Address string
	// Certain is set when the instance is known to exist.
	Certain bool
	// IsOutline is set when its code only stands in for a well-known module that is not installed.
	IsOutline bool

	root *Root
	// key is the one by which init knows the call.
	key string
	// caller is the scope of the call's arguments.
	caller scope

	// values has, by address, everything that has been referred to so far.
	values map[string]lazyValue
	// children and resources have the instances that working out those values has made.
	children  map[string][]*Module
	resources map[string][]*Resource

	// configured has the providers that the module has blocks for, once they have been read.
	configured []*Provider
	// implied has, by address, the providers that the root uses without a block.
	implied map[string]*Provider
}

func (r *Root) newModule(code *tfconfig.Module) *Module {
	return &Module{
		Code:      code,
		root:      r,
		values:    map[string]lazyValue{},
		children:  map[string][]*Module{},
		resources: map[string][]*Resource{},
		implied:   map[string]*Provider{},
	}
}

// IsRoot reports whether m is the root module.
func (m *Module) IsRoot() bool { return m.Parent == nil }

func (m *Module) scope() scope { return scope{module: m} }

// qualify returns the full address of something in m.
func (m *Module) qualify(address string) string {
	return strings.TrimPrefix(m.Address+"."+address, ".")
}

// Modules yields m and every instance below it.
func (m *Module) Modules() iter.Seq[*Module] {
	return func(yield func(*Module) bool) { m.walk(yield) }
}

// walk returns false once yield has asked it to stop.
func (m *Module) walk(yield func(*Module) bool) bool {
	if !yield(m) {
		return false
	}
	if m.Code == nil {
		return true
	}
	for _, address := range m.Code.Calls {
		for _, child := range m.instancesOfCall(address) {
			if !child.walk(yield) {
				return false
			}
		}
	}
	return true
}

// Resources yields the instances, in and below m, of the blocks that are wanted.
// The other blocks are not evaluated.
func (m *Module) Resources(wanted func(*Module, *tfconfig.Block) bool) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		for module := range m.Modules() {
			for _, r := range module.ownResources(wanted) {
				if !yield(r) {
					return
				}
			}
		}
	}
}

func (m *Module) ownResources(wanted func(*Module, *tfconfig.Block) bool) []*Resource {
	if m.Code == nil {
		return nil
	}
	var all []*Resource
	for _, address := range m.Code.Resources {
		if wanted(m, m.Code.Named[address]) {
			all = append(all, m.instancesOfResource(address)...)
		}
	}
	return all
}

// instancesOfCall returns the instances of one call, such as "module.a".
func (m *Module) instancesOfCall(address string) []*Module {
	m.lookup(address)
	return m.children[address]
}

// instancesOfResource returns the instances of one resource, such as "data.aws_vpc.a".
func (m *Module) instancesOfResource(address string) []*Resource {
	m.lookup(address)
	return m.resources[address]
}

// Top returns the module that the root calls on the way to m, or else the root.
func (m *Module) Top() *Module {
	for !m.IsRoot() && !m.Parent.IsRoot() {
		m = m.Parent
	}
	return m
}

// Contains reports whether other is m, or is below it.
func (m *Module) Contains(other *Module) bool {
	return other != nil && (other == m || m.Contains(other.Parent))
}

// lookup returns what an address refers to, and works it out only once.
func (m *Module) lookup(address string) Value {
	if m.values[address] == nil {
		m.values[address] = once(m.qualify(address), func() Value { return m.evaluate(address) })
	}
	return m.values[address]()
}

func (m *Module) evaluate(address string) Value {
	prefix, name, _ := strings.Cut(address, ".")
	if local, exists := m.Code.Locals[name]; exists && prefix == "local" {
		return m.scope().eval(local.Expr)
	}
	block := m.Code.Named[address]
	if block == nil && prefix == "var" && m.IsRoot() && m.root.inputs.IsPartial {
		// The declaration is in the code that is missing.
		block = &tfconfig.Block{}
	}
	if block == nil {
		return unknownValue(m.qualify(address), "is not declared")
	}
	switch prefix {
	case "var":
		return m.variable(name, block)
	case "output":
		return m.scope().argument(block, "value").with(Trace{Sensitive: isTrue(block, "sensitive")})
	case "module":
		return m.repeat(address, block, func(i instance) Value { return m.addChild(address, block, i).Outputs() })
	default:
		return m.repeat(address, block, func(i instance) Value { return m.addResource(address, block, i).Value() })
	}
}

// addChild makes one instance of a module call.
func (m *Module) addChild(address string, call *tfconfig.Block, i instance) *Module {
	key := tfconfig.CallKey(m.key, call)
	child := m.root.newModule(m.root.inputs.Code.Called(m.Code, key, call))
	child.Parent = m
	child.Call = call
	child.Address = m.qualify(address + i.suffix)
	child.Certain = m.Certain && i.certain
	child.key = key
	child.caller = i.scope
	if child.Code == nil {
		child.Code = outlineOf(call.Literal("source"))
		child.IsOutline = child.Code != nil
	}
	m.children[address] = append(m.children[address], child)
	return child
}

// Outputs returns the module's outputs as an object.
func (m *Module) Outputs() Value {
	notInstalled := unknownValue(m.Address, "is not installed")
	if m.Code == nil {
		return undecided(notInstalled)
	}
	outputs := emptyObject()
	for address := range m.Code.Named {
		if name, isOutput := strings.CutPrefix(address, "output."); isOutput {
			outputs.fields[name] = func() Value { return m.lookup(address) }
		}
	}
	if !m.IsOutline {
		return outputs
	}
	return m.outlineOutputs(outputs.fields, notInstalled)
}

// isTrue reports whether a block has an argument that is the literal true.
func isTrue(b *tfconfig.Block, name string) bool {
	expr := b.Arguments[name].Expr
	if expr == nil {
		return false
	}
	value, _ := constant(name, expr).asBool()
	return value
}
