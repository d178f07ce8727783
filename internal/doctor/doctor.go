// Package doctor says, from code alone, what will go wrong between a stack and
// its clusters. A false error is worse than a missed one, so a rule fires only on
// what is known. docs/doctor.md has a section for each rule.
package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// Request says which stacks to examine, and how.
type Request struct {
	// Opener opens each of the locations as Stack says.
	Opener    *stack.Opener
	Locations []stack.Location
	Stack     stack.Request
	Contexts  *contexts.Set
	// Named has the directories that the user gave. Edits stay within these and the stacks' repositories.
	Named []string
	// Context, if it is set, is the user's answer where a fix needs a cluster to be chosen.
	Context string
}

// Diagnosis is the result for one stack. It keeps none of the stack's code or
// state, so that a whole repository fits in memory.
type Diagnosis struct {
	stack.Location

	// Label names the stack, and Pairing says which of its environment's files it was given.
	Label, Pairing string
	// IsUnit is set for a Terragrunt unit, whose findings may be in files that others share.
	IsUnit    bool
	Providers []Provider
	Findings  []Finding
	// NotChecked says which parts could not be looked at.
	NotChecked []string
	// Unknown says which providers in use have a target that is not known.
	Unknown []string
	// Err says why the stack was examined without its state, or not at all.
	Err error
	// Silenced counts the findings that have been left out.
	Silenced Silenced

	// realDir is the stack's directory as an absolute path without links.
	realDir string
	// codeDirs has the directory of each of its modules.
	codeDirs []string
	// errorsByRule counts the errors before any setting or baseline has changed them.
	errorsByRule map[string]int
	// hasSyntaxError stays set when a baseline takes the finding out.
	hasSyntaxError bool
}

// Silenced counts findings by what has silenced them. Its JSON is read by scripts.
type Silenced struct {
	BySettings int `json:"settings"`
	ByBaseline int `json:"baseline"`
	ByComments int `json:"comments"`
}

// Add adds the counts of another stack.
func (s *Silenced) Add(other Silenced) {
	s.BySettings += other.BySettings
	s.ByBaseline += other.ByBaseline
	s.ByComments += other.ByComments
}

// Unchecked returns all that keeps the diagnosis from being whole.
func (d Diagnosis) Unchecked() []string {
	all := slices.Concat(d.NotChecked, d.Unknown)
	if d.Err != nil {
		all = append(all, d.Err.Error())
	}
	if d.hasSyntaxError {
		all = append(all, "its providers are not checked until its files can be read")
	}
	return all
}

// Provider is what a diagnosis says of one provider.
type Provider struct {
	Address, Type string
	At            hcl.Range
	// UsedBy has the addresses of its resources.
	UsedBy []string
	Target wiring.Target
}

// Run examines stacks side by side, and returns their diagnoses in order. It
// fails only if it is interrupted.
func Run(ctx context.Context, r Request) ([]Diagnosis, error) {
	r.Opener.KeepStates()
	// A pool of its own bounds the stacks in memory. Sharing the opener's would
	// deadlock, since an examination waits for a read.
	examinations := cloud.NewPool()
	all := cloud.Each(r.Locations, func(l stack.Location) Diagnosis {
		d, _ := cloud.Call(ctx, examinations, func() (Diagnosis, error) {
			return r.diagnose(ctx, l), nil
		})
		return d
	})
	return all, context.Cause(ctx)
}

func (r Request) diagnose(ctx context.Context, l stack.Location) Diagnosis {
	s := r.Opener.OpenAt(l, r.Stack)
	d := Diagnosis{
		Location: stack.Location{Dir: s.Name, Env: s.Env()},
		Label:    s.Label(),
		Pairing:  s.Pairing(),
		IsUnit:   s.IsUnit(),
		realDir:  s.Dir,
	}
	w, err := wiring.New(ctx, s, r.Contexts)
	if err != nil {
		d.Err = fmt.Errorf("%s: %w", s.Label(), err)
		return d
	}
	d.Findings, d.Silenced.ByComments = findingsBy(Rules(), w)
	d.errorsByRule = countByRule(d.Findings, Error)
	editor := newEditor(w, r)
	for i := range d.Findings {
		editor.addEdits(&d.Findings[i])
	}
	for _, m := range w.Code.Modules() {
		d.codeDirs = append(d.codeDirs, m.Dir)
	}
	d.hasSyntaxError = len(w.Faults()) > 0
	if !errors.Is(w.StateErr, stack.ErrUndecided) {
		d.Err = w.StateErr
	}
	for _, p := range w.Providers {
		d.Providers = append(d.Providers, Provider{Address: p.Address, Type: p.Type, At: p.At, UsedBy: userAddresses(p), Target: p.Target})
		if !p.MayBeUsed() {
			continue
		}
		if p.Target.Kind == wiring.Unknown {
			d.Unknown = append(d.Unknown, fmt.Sprintf("the cluster of %s is not known: %s", p.Address, p.Target.Why()))
		}
		if doubt := p.CopyDoubt(); doubt != nil {
			d.NotChecked = append(d.NotChecked, doubt.Error())
		}
	}
	for _, gap := range w.Gaps() {
		d.NotChecked = append(d.NotChecked, "not checked: "+problem.InOneLine(gap))
	}
	if len(w.NotInstalled) > 0 {
		d.NotChecked = append(d.NotChecked, "not installed, and so not checked: "+problem.All(w.NotInstalled))
	}
	if w.Root.Exhausted() {
		d.NotChecked = append(d.NotChecked, "it is too large, and was checked only in part")
	}
	return d
}

func userAddresses(p *wiring.Provider) []string {
	addresses := make([]string, len(p.Users))
	for i, user := range p.Users {
		addresses[i] = user.Address
	}
	return addresses
}
