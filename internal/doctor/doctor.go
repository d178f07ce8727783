// Package doctor says, from code alone, what will go wrong between a stack and
// its clusters. A false error is worse than a missed one, so a rule fires only on
// what is known. docs/doctor.md has a section for each rule.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// Request says which stacks to examine, and how.
type Request struct {
	Dirs  []string
	Stack stack.Request
	// Timeout is for each remote state.
	Timeout  time.Duration
	Contexts *contexts.Set
}

// Diagnosis is the result for one stack. It keeps none of the stack's code or
// state, so that a whole repository fits in memory.
type Diagnosis struct {
	Dir       string
	Providers []Provider
	Findings  []Finding
	// NotChecked says which parts could not be looked at.
	NotChecked []string
	// Unknown says which providers in use have a target that is not known.
	Unknown []string
	// StateErr says why the stack was examined without its state.
	StateErr error
}

// Unchecked returns all that keeps the diagnosis from being whole.
func (d Diagnosis) Unchecked() []string {
	all := slices.Concat(d.NotChecked, d.Unknown)
	if d.StateErr != nil {
		all = append(all, "its state cannot be read: "+d.StateErr.Error())
	}
	if slices.ContainsFunc(d.Findings, func(f Finding) bool { return f.Rule == "syntax" }) {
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
	stacks := stack.NewOpener(cloud.NewPool(), r.Timeout)
	// A pool of its own bounds the stacks in memory. Sharing the opener's would
	// deadlock, since an examination waits for a read.
	examinations := cloud.NewPool()
	all := cloud.Each(r.Dirs, func(dir string) Diagnosis {
		d, _ := cloud.Call(ctx, examinations, func() (Diagnosis, error) {
			return diagnose(ctx, stacks.Open(dir, r.Stack), r.Contexts), nil
		})
		return d
	})
	return all, context.Cause(ctx)
}

func diagnose(ctx context.Context, s *stack.Stack, known *contexts.Set) Diagnosis {
	w, err := wiring.New(ctx, s, known)
	if err != nil {
		return Diagnosis{Dir: s.Name, NotChecked: []string{fmt.Sprint("not checked: ", err)}}
	}
	d := Diagnosis{Dir: s.Name, Findings: Findings(w), StateErr: w.StateErr}
	for _, p := range w.Providers {
		d.Providers = append(d.Providers, Provider{Address: p.Address, Type: p.Type, At: p.At, UsedBy: userAddresses(p), Target: p.Target})
		if len(p.Users) == 0 {
			continue
		}
		if p.Target.Kind == wiring.Unknown {
			d.Unknown = append(d.Unknown, fmt.Sprintf("the cluster of %s is not known: %s", p.Address, p.Target.Why()))
		}
		if doubt := p.CopyDoubt(); doubt != nil {
			d.NotChecked = append(d.NotChecked, doubt.Error())
		}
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
