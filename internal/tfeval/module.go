package tfeval

import (
	"cmp"
	"iter"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// Module is one instance of one.
type Module struct {
	// Code is nil for one that is not installed.
	Code *tfconfig.Module
	// Parent and Call are nil for the root.
	Parent *Module
	Call   *tfconfig.Block
	// Address is as in state, and "" for the root.
	Address string
	// Certain is set when it is known to exist. IsOutline is set when its code
	// only stands in for a well-known module that is not installed.
	Certain, IsOutline bool

	root *Root
	// key is that in modules.json, and caller the scope of the call's arguments.
	key    string
	caller scope
	// values has what has been referred to, and the rest what that has made.
	values    map[string]thunk
	children  map[string][]*Module
	resources map[string][]*Resource
	// blocks has the providers that it configures, and providers the root's implicit ones.
	blocks    []*Provider
	providers map[string]*Provider
}

func (r *Root) newModule(code *tfconfig.Module) *Module {
	return &Module{
		Code: code, root: r,
		values: map[string]thunk{}, children: map[string][]*Module{}, resources: map[string][]*Resource{}, providers: map[string]*Provider{},
	}
}

// qualify returns the address of something in m.
func (m *Module) qualify(address string) string {
	return strings.TrimPrefix(m.Address+"."+address, ".")
}

// Modules yields m and every instance below it.
func (m *Module) Modules() iter.Seq[*Module] {
	return func(yield func(*Module) bool) { m.walk(yield) }
}

func (m *Module) walk(yield func(*Module) bool) bool {
	if !yield(m) {
		return false
	}
	for _, address := range cmp.Or(m.Code, &tfconfig.Module{}).Calls {
		for _, child := range m.Children(address) {
			if !child.walk(yield) {
				return false
			}
		}
	}
	return true
}

// Children returns the instances of one call, such as "module.a".
func (m *Module) Children(address string) []*Module {
	m.lookup(address)
	return m.children[address]
}

// Resources yields the instances, in and below m, whose type is wanted.
func (m *Module) Resources(wanted func(*Module, *tfconfig.Block) bool) iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		for module := range m.Modules() {
			for _, address := range cmp.Or(module.Code, &tfconfig.Module{}).Resources {
				if !wanted(module, module.Code.Named[address]) {
					continue
				}
				for _, r := range module.Instances(address) {
					if !yield(r) {
						return
					}
				}
			}
		}
	}
}

// Instances returns those of one resource, such as "data.aws_vpc.a".
func (m *Module) Instances(address string) []*Resource {
	m.lookup(address)
	return m.resources[address]
}

// Top returns the module that the root calls on the way to m, or the root.
func (m *Module) Top() *Module {
	for m.Parent != nil && m.Parent.Parent != nil {
		m = m.Parent
	}
	return m
}

// Contains reports whether other is m or is below it.
func (m *Module) Contains(other *Module) bool {
	return other != nil && (other == m || m.Contains(other.Parent))
}

// lookup returns what an address refers to.
func (m *Module) lookup(address string) Value {
	if m.values[address] == nil {
		m.values[address] = lazy(m.qualify(address), func() Value { return m.resolve(address) })
	}
	return m.values[address]()
}

func (m *Module) resolve(address string) Value {
	prefix, name, _ := strings.Cut(address, ".")
	if local, ok := m.Code.Locals[name]; ok && prefix == "local" {
		return scope{module: m}.eval(local.Expr)
	}
	switch block := m.Code.Named[address]; {
	case block == nil:
		return blocked(m.qualify(address), "is not declared")
	case prefix == "var":
		return m.variable(name, block)
	case prefix == "output":
		v := scope{module: m}.argument(block, "value")
		return v.with(Trace{Sensitive: isOn(block, "sensitive")})
	case prefix == "module":
		return m.repeat(address, block, func(i instance) Value { return m.call(address, block, i).Outputs() })
	default:
		return m.repeat(address, block, func(i instance) Value { return m.declare(address, block, i).Value() })
	}
}

func (m *Module) call(address string, block *tfconfig.Block, i instance) *Module {
	child := m.root.newModule(nil)
	child.Parent, child.Call, child.Address, child.Certain = m, block, m.qualify(address+i.suffix), m.Certain && i.certain
	child.key, child.caller = strings.TrimPrefix(m.key+"."+block.Labels[0], "."), i.scope
	if child.Code = m.root.source(m.Code, child.key, block); child.Code == nil {
		child.Code = outline(block.Literal("source"))
		child.IsOutline = child.Code != nil
	}
	m.children[address] = append(m.children[address], child)
	return child
}

// source returns the code that a call names, or nil if that is not here.
func (r *Root) source(caller *tfconfig.Module, key string, call *tfconfig.Block) *tfconfig.Module {
	dir := r.installed[key]
	if source := call.Literal("source"); tfconfig.IsLocalSource(source) {
		dir = filepath.Join(caller.Dir, source)
	}
	if strings.Count(key, ".") > maxModuleDepth || r.code[dir] == nil && (dir == "" || !tfconfig.IsModule(dir)) {
		return nil
	}
	return r.load(dir)
}

// Outputs returns an object of them.
func (m *Module) Outputs() Value {
	missing := blocked(m.Address, "is not installed")
	if m.Code == nil {
		missing.Gap.Optional = true
		return missing
	}
	v := Value{kind: object, fields: map[string]thunk{}}
	for address := range m.Code.Named {
		if name, ok := strings.CutPrefix(address, "output."); ok {
			v.fields[name] = func() Value { return m.lookup(address) }
		}
	}
	if m.IsOutline {
		v.kind, v.ask = open, func(name string) Value {
			if output := v.fields[name]; output != nil {
				return output()
			}
			return missing
		}
	}
	return v
}

func isOn(b *tfconfig.Block, name string) bool {
	if expr := b.Arguments[name].Expr; expr != nil {
		on, _ := constant("", expr).truth()
		return on
	}
	return false
}
