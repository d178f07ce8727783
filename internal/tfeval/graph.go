package tfeval

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// This file follows references as Terraform does when it puts the steps of an apply
// in order. A reference counts whether or not its value is ever used.

// vertex is something that a module instance declares. Without an address it is
// the module's start, which all that is in the module waits for.
type vertex struct {
	module  *Module
	address string
}

func (r *Resource) vertex() vertex { return vertex{module: r.Module, address: r.Block.Address()} }

// Order tells what comes after any of some resources, even indirectly.
type Order struct {
	// isAfter starts with those resources, and gains each vertex that has been searched.
	isAfter map[vertex]bool
}

// After returns the order that starts with some resources.
func After(first ...*Resource) Order {
	o := Order{isAfter: map[vertex]bool{}}
	for _, r := range first {
		o.isAfter[r.vertex()] = true
	}
	return o
}

// Includes reports whether a resource waits for one of the first, or is one of them.
func (o Order) Includes(r *Resource) bool { return o.includes(r.vertex()) }

func (o Order) includes(v vertex) bool {
	if isAfter, isSearched := o.isAfter[v]; isSearched {
		return isAfter
	}
	// This ends a cycle.
	o.isAfter[v] = false
	o.isAfter[v] = slices.ContainsFunc(v.waitsFor(), o.includes)
	return o.isAfter[v]
}

// WouldWaitInCircle reports whether any of some of m's resources and calls waits for another, which so cannot wait for them.
func (m *Module) WouldWaitInCircle(address string, awaited []string) bool {
	o := Order{isAfter: map[vertex]bool{{module: m, address: address}: true}}
	// All that is in a module waits for its start.
	for _, child := range m.instancesOfCall(address) {
		o.isAfter[vertex{module: child}] = true
	}
	return slices.ContainsFunc(awaited, func(other string) bool { return o.includes(vertex{module: m, address: other}) })
}

// waitsFor returns what has to be done just before v.
func (v vertex) waitsFor() []vertex {
	m := v.module
	if v.address == "" {
		return m.awaitedByStart()
	}
	before := append(v.madeOf(), vertex{module: m})
	block := m.Code.Named[v.address]
	switch {
	case block == nil || block.Type == "variable":
	case block.Type == "output":
		before = append(before, m.referredToBy(block)...)
	case block.Type == "module":
		before = slices.Concat(before, m.referredToBy(block), m.contentsOfCall(v.address))
	default:
		before = slices.Concat(before, m.referredToBy(block), m.awaitedByProvider(v.address))
	}
	return before
}

// madeOf returns what the value of a local, a variable or an output refers to.
func (v vertex) madeOf() []vertex {
	m := v.module
	prefix, name, _ := strings.Cut(v.address, ".")
	switch {
	case prefix == "local":
		return m.referredToIn(m.Code.Locals[name])
	case prefix == "var" && !m.IsRoot():
		return m.Parent.referredToIn(m.Call.Arguments[name])
	case prefix == "output":
		return m.referredToIn(m.Code.Named[v.address].Arguments["value"])
	default:
		return nil
	}
}

func (m *Module) awaitedByStart() []vertex {
	if m.IsRoot() {
		return nil
	}
	before := []vertex{{module: m.Parent}}
	for _, name := range []string{"count", "for_each", "depends_on"} {
		before = append(before, m.Parent.referredToIn(m.Call.Arguments[name])...)
	}
	return before
}

func (m *Module) awaitedByProvider(address string) []vertex {
	instances := m.instancesOfResource(address)
	if len(instances) == 0 {
		return nil
	}
	p := instances[0].Provider()
	if p == nil || p.Block == nil {
		return nil
	}
	return p.Module.referredToBy(p.Block)
}

// contentsOfCall returns the resources and the calls in each instance of a call.
func (m *Module) contentsOfCall(address string) []vertex {
	var contents []vertex
	for _, child := range m.instancesOfCall(address) {
		if child.Code == nil {
			continue
		}
		for _, inner := range slices.Concat(child.Code.Resources, child.Code.Calls) {
			contents = append(contents, vertex{module: child, address: inner})
		}
	}
	return contents
}

func (m *Module) referredToBy(b *tfconfig.Block) []vertex {
	references := referencesIn(b)
	// JSON and old code have the items of depends_on in quotes.
	for _, item := range tfconfig.Items(b.Arguments["depends_on"].Expr) {
		references = append(references, tfconfig.Words(item))
	}
	return m.verticesOf(references)
}

func (m *Module) referredToIn(argument tfconfig.Argument) []vertex {
	if argument.Expr == nil {
		return nil
	}
	return m.referredToBy(&tfconfig.Block{Arguments: map[string]tfconfig.Argument{"depends_on": argument}})
}

func (m *Module) verticesOf(references [][]string) []vertex {
	var all []vertex
	for _, words := range references {
		switch {
		case len(words) < 2:
		case len(words) > 2 && words[0] == "module":
			all = append(all, m.outputsOf("module."+words[1], words[2])...)
		case len(words) > 2 && (words[0] == "data" || words[0] == "ephemeral"):
			all = append(all, vertex{module: m, address: strings.Join(words[:3], ".")})
		default:
			all = append(all, vertex{module: m, address: strings.Join(words[:2], ".")})
		}
	}
	return all
}

// outputsOf returns one output of each instance of a call. If that cannot be seen, the whole call stands for it.
func (m *Module) outputsOf(call, name string) []vertex {
	var outputs []vertex
	for _, child := range m.instancesOfCall(call) {
		if child.Code != nil && child.Code.Named["output."+name] != nil {
			outputs = append(outputs, vertex{module: child, address: "output." + name})
		}
	}
	if len(outputs) == 0 {
		return []vertex{{module: m, address: call}}
	}
	return outputs
}
