package tfeval

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// SwitchedOffCluster returns the address of a cluster, or of the module that has
// it, which a provider's block reads though it has no instance. Otherwise it returns "".
func (p *Provider) SwitchedOffCluster() string {
	if p.Block == nil {
		return ""
	}
	waiting := p.Module.referredToBy(p.Block)
	seen := map[vertex]bool{}
	for i := 0; i < len(waiting); i++ {
		v := waiting[i]
		if seen[v] {
			continue
		}
		seen[v] = true
		if v.isSwitchedOffCluster() {
			return v.module.qualify(v.address)
		}
		waiting = append(waiting, v.madeOf()...)
		block := v.module.Code.Named[v.address]
		if block != nil && block.Type == "data" {
			waiting = append(waiting, v.module.referredToIn(block.Arguments["name"])...)
		}
		if block != nil && block.Type == "module" {
			waiting = append(waiting, v.module.contentsOfCall(v.address)...)
		}
	}
	return ""
}

func (v vertex) isSwitchedOffCluster() bool {
	m := v.module
	block := m.Code.Named[v.address]
	if !block.Has("count") && !block.Has("for_each") || m.root.Exhausted() {
		return false
	}
	if block.Type == "module" {
		return len(m.instancesOfCall(v.address)) == 0 && m.callsCluster(block)
	}
	return isClusterBlock(m, block) && len(m.instancesOfResource(v.address)) == 0
}

// callsCluster reports whether the code that a call names, or some below that, has a cluster.
func (m *Module) callsCluster(call *tfconfig.Block) bool {
	seen := map[*tfconfig.Module]bool{}
	var hasCluster func(caller *tfconfig.Module, callerKey string, call *tfconfig.Block) bool
	hasCluster = func(caller *tfconfig.Module, callerKey string, call *tfconfig.Block) bool {
		key := tfconfig.CallKey(callerKey, call)
		code := m.root.inputs.Code.Called(caller, key, call)
		if code == nil {
			code = outlineOf(call.Literal("source"))
		}
		if code == nil || seen[code] {
			return false
		}
		seen[code] = true
		isCluster := func(address string) bool { return isClusterBlock(m, code.Named[address]) }
		leadsToCluster := func(address string) bool { return hasCluster(code, key, code.Named[address]) }
		return slices.ContainsFunc(code.Resources, isCluster) || slices.ContainsFunc(code.Calls, leadsToCluster)
	}
	return hasCluster(m.Code, m.key, call)
}
