// Package check does the job of "kubectl tfctx check": it decides whether an apply
// may go ahead, by the clusters that it would reach from here and now.
//
// It is a guard, so what it cannot tell stops the apply. docs/check.md has the rules.
package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/doctor"
	"github.com/tfctx/kubectl-tfctx/internal/planfile"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// Cause is a kind of reason to stop. Scripts read these words.
type Cause string

// The causes.
const (
	Unexpected      Cause = "unexpected"
	Moved           Cause = "moved"
	ReplacesCluster Cause = "replaces-cluster"
	Miswired        Cause = "miswired"
	Unknown         Cause = "unknown"
)

// Causes lists them all.
func Causes() []Cause { return []Cause{Unexpected, Moved, ReplacesCluster, Miswired, Unknown} }

// Request says what to check.
type Request struct {
	// Stacks open the plan, or each of some directories.
	Stacks   []func() (*stack.Stack, error)
	Contexts *contexts.Set
	// Expect has the patterns of the command line, and Allow the causes that do not stop the apply.
	Expect []string
	Allow  []Cause
}

// Report is the result for one stack. It holds no secret, and none of the stack's code or state.
type Report struct {
	// Root and Env name the stack, and Label is the two together. Pairing says which of its environment's files it was given.
	Root, Env, Label, Pairing string
	Providers                 []Provider
	Problems                  []Problem
	// Unchecked says what could not be seen, though it is no reason to stop.
	Unchecked []string

	// declared has the addresses of all its providers, and named those that its project expects something of.
	declared, named []string
}

// Provider is one that the apply uses.
type Provider struct {
	doctor.Provider

	// Counts is nil without a plan.
	Counts *Counts
	// Note says what could still move it before the apply.
	Note string
}

// Counts says how many objects a plan adds, changes and destroys. A replacement adds one and destroys one.
type Counts struct{ Add, Change, Destroy int }

// Problem is one reason to stop.
type Problem struct {
	Cause Cause
	// Err has the message and the remedy.
	Err error
	// At is the place in the code, if there is one.
	At hcl.Range
	// IsAllowed is set if the user lets it through.
	IsAllowed bool
}

// Stops reports whether any of some reports has a problem that is not allowed.
func Stops(reports []Report) bool {
	return slices.ContainsFunc(reports, func(r Report) bool {
		return slices.ContainsFunc(r.Problems, func(p Problem) bool { return !p.IsAllowed })
	})
}

// Run checks stacks side by side. It fails if one cannot be read, or if an expectation makes no sense.
func Run(ctx context.Context, r Request) ([]Report, error) {
	type outcome struct {
		report Report
		err    error
	}
	// A pool of its own bounds the stacks in memory, as the opener's bounds their reads.
	pool := cloud.NewPool()
	outcomes := cloud.Each(r.Stacks, func(open func() (*stack.Stack, error)) outcome {
		report, err := cloud.Call(ctx, pool, func() (Report, error) { return r.checkStack(ctx, open) })
		return outcome{report: report, err: err}
	})
	var reports []Report
	for _, o := range outcomes {
		if o.err != nil {
			return nil, o.err
		}
		reports = append(reports, o.report)
	}
	return reports, checkProviderNames(r.Expect, reports)
}

// checker has one stack while it is checked.
type checker struct {
	*wiring.Wiring

	contexts *contexts.Set
	// plan is nil for a directory.
	plan *stack.Plan
	// changes has the plan's by their addresses, without those of deposed objects.
	changes map[string]planfile.Change
	// history is the state as the last apply has left it.
	history wiring.History
	uses    []*use
	// usesWithoutBlock can only be listed, since the code has nothing to judge them by.
	usesWithoutBlock []*use
	report           Report
}

func newChecker(w *wiring.Wiring, known *contexts.Set) *checker {
	s := w.Stack
	c := &checker{Wiring: w, contexts: known, plan: s.Plan(), changes: map[string]planfile.Change{}}
	c.report = Report{Root: s.Name, Env: s.Env(), Label: s.Label(), Pairing: s.Pairing()}
	if c.plan == nil {
		c.history = wiring.NewHistory(w.State)
		return c
	}
	c.history = wiring.NewHistory(c.plan.Previous)
	for _, change := range c.plan.Changes {
		if !change.IsDeposed {
			c.changes[change.Address] = change
		}
	}
	return c
}

func (r Request) checkStack(ctx context.Context, open func() (*stack.Stack, error)) (Report, error) {
	s, err := open()
	if err != nil {
		return Report{}, err
	}
	w, err := wiring.New(ctx, s, r.Contexts)
	if err != nil {
		return Report{}, fmt.Errorf("%s: %w", s.Label(), err)
	}
	if faults := w.Faults(); len(faults) > 0 {
		return Report{}, problem.New("%w", faults[0]).Try("mend the file")
	}
	c := newChecker(w, r.Contexts)
	c.findUses()
	expectations, err := c.expectations(r.Expect)
	if err != nil {
		return Report{}, err
	}

	c.checkWiring()
	for _, u := range c.uses {
		c.checkTarget(u, expectations)
		c.checkMove(u)
		c.addProvider(u)
	}
	for _, u := range c.usesWithoutBlock {
		c.addProvider(u)
	}
	c.noteOtherProviders()
	c.checkClusters()
	c.checkGaps()
	for i, p := range c.report.Problems {
		c.report.Problems[i].IsAllowed = slices.Contains(r.Allow, p.Cause)
	}
	return c.report, nil
}

func (c *checker) stop(cause Cause, at hcl.Range, err error) {
	c.report.Problems = append(c.report.Problems, Problem{Cause: cause, Err: err, At: at})
}

func (c *checker) leaveUnchecked(format string, args ...any) {
	c.report.Unchecked = append(c.report.Unchecked, fmt.Sprintf(format, args...))
}

func (c *checker) addProvider(u *use) {
	p := Provider{Provider: doctor.Provider{Address: u.Address, Type: u.Type, At: u.At, UsedBy: u.addresses(), Target: u.target}}
	if c.plan != nil {
		p.Counts = &u.counts
	}
	p.Note = u.note()
	c.report.Providers = append(c.report.Providers, p)
}

// note says what could still move a provider before the apply, or is "".
func (u *use) note() string {
	if u.target.Kind != wiring.FollowsEnvironment {
		return ""
	}
	followsCurrentContext := u.target.UsesContext && !u.Kubeconfig.IsPinned && u.VariableFor(wiring.KubeconfigContext) == ""
	if followsCurrentContext {
		return "it follows " + u.target.Why() + ", so a switch before the apply would move it"
	}
	return "it follows " + u.target.Why() + ", so a change or a switch of that before the apply would move it"
}

// checkGaps stops a directory whose code or state is known only in part. A plan lists all that it does.
func (c *checker) checkGaps() {
	if c.plan != nil {
		if c.plan.Caveat != nil && len(c.report.Providers) > 0 {
			c.leaveUnchecked("%s; only literal providers are known, and --dir names the code", c.plan.Caveat)
		}
		return
	}
	gaps := c.Gaps()
	if c.StateErr != nil && !errors.Is(c.StateErr, stack.ErrUndecided) {
		gaps = append(gaps, c.StateErr)
	}
	if len(c.NotInstalled) > 0 {
		gaps = append(gaps, problem.New("not installed: %s", problem.All(c.NotInstalled)).Run("%s init", c.Stack.Command()))
	}
	if c.Root.Exhausted() {
		gaps = append(gaps, problem.New("it is too large to be evaluated whole").Try("check a saved plan"))
	}
	for _, gap := range gaps {
		c.stop(Unknown, hcl.Range{}, fmt.Errorf("%s: %w", c.Stack.Label(), gap))
	}
}
