package wiring

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// Route is how a provider finds its cluster.
type Route int

// The routes.
const (
	// BySettings goes by the row's arguments, variables and kubeconfig.
	BySettings Route = iota
	// ByCurrentContext goes by the row's kubeconfig, and ignores its arguments and their variables.
	ByCurrentContext
	// NoCluster needs none.
	NoCluster
	// Untold goes to a cluster that neither the code nor this machine shows.
	Untold
)

// Mode is an argument, at the top of a provider's block, that chooses its route.
type Mode struct {
	Name string
	// IsText is set if any text switches the mode on. Otherwise it takes true.
	IsText bool
	Route  Route
	// Reason goes after the name, to say why the route is untold.
	Reason string
}

// NeedsCluster reports whether the provider, as it is set up, may talk to a cluster.
func (p *Provider) NeedsCluster() bool {
	if p.Obstacle != (tfeval.Gap{}) || p.mayHaveUnseenBlock() {
		return true
	}
	isLeftEmpty := p.Spec.MayBeLeftEmpty && p.Block != nil && p.Settings.IsEmpty() && len(p.Users) == 0
	return p.Mode.Route != NoCluster && !isLeftEmpty
}

// chooseMode finds the provider's mode, and takes from its copy of the row what does not count in that mode.
func (p *Provider) chooseMode() {
	p.Obstacle = p.checkPublisher()
	if p.Obstacle == (tfeval.Gap{}) {
		p.Mode, p.Obstacle = p.findMode()
	}
	switch {
	case p.Obstacle != tfeval.Gap{}:
		p.Spec = Spec{Type: p.Spec.Type, ManagesOtherClusters: p.Spec.ManagesOtherClusters}
		p.Settings = tfeval.Value{}
	case p.Mode.Route == ByCurrentContext:
		p.Spec.Arguments = nil
		p.Settings = tfeval.Value{}
	}
}

// findMode returns the mode that is on, or else a gap that says why the route is not known.
func (p *Provider) findMode() (Mode, tfeval.Gap) {
	candidates := slices.DeleteFunc(slices.Clone(p.Spec.Modes), func(m Mode) bool { return m.isOff(p.Config.Get(m.Name)) })
	if len(candidates) == 0 {
		return Mode{Route: p.Spec.DefaultRoute}, tfeval.Gap{}
	}
	mode := candidates[0]
	value := p.Config.Get(mode.Name)
	// A text that is not known still counts, unless the block has another mode to choose instead.
	isOn := value.IsKnown() || mode.IsText && value.IsSet() && len(candidates) == 1
	switch {
	case mode.Route == Untold:
		return mode, tfeval.Gap{Reference: mode.Name, Reason: mode.Reason}
	case isOn || mode.Route == NoCluster:
		return mode, tfeval.Gap{}
	default:
		return Mode{}, value.Gap
	}
}

func (m Mode) isOff(value tfeval.Value) bool {
	return value.IsEmpty() || !m.IsText && value.IsKnown() && !value.IsTrue()
}
