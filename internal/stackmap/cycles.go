package stackmap

import (
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
)

// reportCycles gives an error to each stack that reads its own outputs by way of others.
func (m *Map) reportCycles() {
	search := cycleSearch{byRef: map[Ref]*Stack{}, isDone: map[*Stack]bool{}}
	for _, s := range m.Stacks {
		search.byRef[s.Ref()] = s
	}
	for _, s := range m.Stacks {
		search.visit(s)
	}
}

type cycleSearch struct {
	byRef  map[Ref]*Stack
	isDone map[*Stack]bool
	// way has the stacks that have led to the one being visited.
	way []*Stack
}

func (c *cycleSearch) visit(s *Stack) {
	if s == nil || c.isDone[s] {
		return
	}
	if i := slices.Index(c.way, s); i >= 0 {
		reportCycle(c.way[i:])
		return
	}
	c.way = append(c.way, s)
	for _, other := range s.DependsOn {
		c.visit(c.byRef[other])
	}
	c.way = c.way[:len(c.way)-1]
	c.isDone[s] = true
}

func reportCycle(cycle []*Stack) {
	var names []string
	for _, s := range cycle {
		names = append(names, s.Ref().String())
	}
	err := problem.New("these stacks read each other in a cycle: %s -> %s", strings.Join(names, " -> "), names[0]).
		Try("none of them can be applied first; move what one needs of another into a stack of its own")
	for _, s := range cycle {
		// A cycle of units has been reported at its dependency block.
		if len(s.errs) == 0 {
			s.fail(err)
		}
	}
}
