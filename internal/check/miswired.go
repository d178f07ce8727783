package check

import (
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/planfile"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// checkWiring reports those of doctor's errors that send requests to the wrong place.
// The others make Terraform fail by itself, or do harm only in some later plan.
func (c *checker) checkWiring() {
	byProvider := map[*wiring.Provider]*use{}
	for _, u := range c.uses {
		byProvider[u.Provider] = u
	}
	for _, f := range doctor.FindingsOf(c.Wiring, "no-provider-config", "shared-provider", "split-providers", "mismatched-cluster", "deferred-provider-config") {
		u := byProvider[f.Provider()]
		if u == nil || !c.misdirects(f, u) {
			continue
		}
		at := hcl.Range{Filename: f.File, Start: hcl.Pos{Line: f.Line}}
		c.stop(Miswired, at, problem.New("%s [%s]", strings.TrimSuffix(f.Message, "."), f.Rule).
			Try(f.Advice, "kubectl tfctx doctor shows the fix, and the comment # tfctx:ignore "+f.Rule+" accepts the code as it is"))
	}
}

func (c *checker) misdirects(f doctor.Finding, u *use) bool {
	switch {
	case f.Severity != doctor.Error:
		return false
	case f.Rule == "no-provider-config":
		// The environment may configure it after all.
		return u.target.Kind == wiring.Unconfigured
	case f.Rule == "deferred-provider-config":
		// That is how a first apply works, and does harm only once there are objects to refresh.
		return len(u.objects) > 0 && c.isPutOff(u)
	default:
		return c.plan == nil || u.counts != Counts{}
	}
}

// isPutOff reports whether the plan was made without the data source that gives a provider its host.
func (c *checker) isPutOff(u *use) bool {
	for _, origin := range u.Given(wiring.Host).Origins {
		if c.changes[origin.Address].Action == planfile.Defer {
			return true
		}
	}
	return false
}
