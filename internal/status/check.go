// Package status asks the live systems, read-only, whether Terraform, kubectl
// and the cloud mean the same cluster. It sends credentials only to the servers of
// the user's contexts, and to those that the user trusts. What it could not check is said so, and never counts as agreement.
package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tunnel"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Request says what to check.
type Request struct {
	Contexts *contexts.Set
	// Current is the name of kubectl's context, or "".
	Current string
	// Dir is the directory of the stack to hold against that context, or "".
	Dir   string
	Stack stack.Request
	// FindDefects returns what is sure to keep the stack's providers from working.
	FindDefects func(*wiring.Wiring) []wiring.Defect

	// Tunnels opens the ports that contexts need. The caller closes it.
	Tunnels *tunnel.Manager

	// NoCloud leaves the clouds' APIs unasked.
	NoCloud bool
	// AllContexts looks in every context for the objects that are missing.
	AllContexts bool
	// Principal is who is signed in to the AWS console, if that is not the caller.
	Principal string

	// Timeout is for each thing that is asked, and Pool bounds and counts those.
	Timeout time.Duration
	Pool    *cloud.Pool
}

// checker holds one check while it runs.
type checker struct {
	Request

	report *Report
	// probes has, by name, the contexts that the report is about.
	probes map[string]*Probe
	// terraform is how Terraform is run for the stack, and variableFlags are its flags.
	terraform, variableFlags string

	eks    *aws.Client
	clouds map[cluster.Platform]cloud.Client
	// logins bounds the login programs that run at once.
	logins *cloud.Pool
	// hungPrograms has the error of each login program that has timed out.
	hungPrograms sync.Map
}

const maxLogins = 8

func newChecker(r Request) *checker {
	c := &checker{Request: r, report: newReport(r.Current), probes: map[string]*Probe{}, logins: r.Pool.Narrowed(maxLogins)}
	c.connectClouds()
	return c
}

// CheckAll probes every context, side by side.
func CheckAll(ctx context.Context, r Request) *Report {
	c := newChecker(r)
	c.eks.Quiet = true
	probes := cloud.Each(r.Contexts.All(), func(each *contexts.Context) *Probe {
		return c.probe(ctx, each, probeOptions{isOneOfMany: true, isLastUse: true})
	})
	reachable := 0
	for _, p := range probes {
		c.report.addProbe(p)
		if p.Reachable {
			reachable++
		}
	}
	agreement := ""
	if reachable > 0 {
		agreement = fmt.Sprintf("%d of %d contexts can be reached", reachable, len(probes))
	}
	c.report.conclude(agreement)
	return c.report
}

// Check holds a stack, if the request has one, against kubectl's context and the cloud.
func Check(ctx context.Context, r Request) *Report {
	c := newChecker(r)
	w := c.readStack(ctx)
	if w == nil {
		c.probeContexts(ctx)
		c.checkConsoles(ctx)
		c.report.conclude(c.agreement(comparison{}))
		return c.report
	}

	c.addParties(w)
	c.probeContexts(ctx)
	c.report.Objects = objectsOf(w, c.report.Providers)
	c.tryProviders(ctx)
	c.askCloudsOfParties(ctx)
	c.locateObjects(ctx)
	c.reportOutdatedParties()
	compared := c.compareWithKubectl()
	c.checkConsoles(ctx)

	// If Terraform has a cluster to agree on, that kubectl works is not enough.
	terraformHasSay := len(c.report.Providers) > 0 || len(w.Faults()) > 0 || len(w.Gaps()) > 0
	switch {
	case slices.ContainsFunc(c.report.Providers, func(p Party) bool { return p.isInDoubt }):
		c.report.conclude("")
	case len(c.Contexts.All()) == 0:
		c.report.conclude(c.agreementWithoutKubectl())
	case terraformHasSay && !compared.agrees:
		c.report.conclude("")
	default:
		c.report.conclude(c.agreement(compared))
	}
	return c.report
}

// readStack returns nil if there is no stack, or if its code is not there.
func (c *checker) readStack(ctx context.Context) *wiring.Wiring {
	if c.Dir == "" {
		return nil
	}
	c.Stack.KeepsType = mayBeObject
	opener := stack.NewOpener(c.Pool, c.Timeout)
	opener.Log = verbose.From(ctx)
	opener.KeepStates()
	s := opener.Open(c.Dir, c.Stack)
	c.terraform = s.Command()
	c.variableFlags = s.VariableFlags()
	w, err := wiring.New(ctx, s, c.Contexts)
	if err == nil {
		err = w.StateErr
	}
	// That no environment has been chosen is among the wiring's gaps.
	if err != nil && !errors.Is(err, stack.ErrUndecided) {
		c.report.addUnchecked(fmt.Errorf("the state of %w", err))
	}
	return w
}

// probeContexts probes the context of each of Terraform's clusters, and kubectl's.
func (c *checker) probeContexts(ctx context.Context) {
	var names []string
	for _, party := range c.report.Providers {
		names = append(names, party.Context)
	}
	var wanted []*contexts.Context
	for _, name := range append(names, c.Current) {
		if named := c.Contexts.Named(name); name != "" && !slices.Contains(wanted, named) {
			wanted = append(wanted, named)
		}
	}
	probes := cloud.Each(wanted, func(each *contexts.Context) *Probe { return c.probe(ctx, each, probeOptions{}) })
	for _, p := range probes {
		c.report.addProbe(p)
		c.probes[p.Context] = p
	}
}

// checkConsoles checks the console's access to each EKS cluster that the cloud has described.
func (c *checker) checkConsoles(ctx context.Context) {
	checked := false
	for _, p := range c.report.Contexts {
		if p.Platform == cluster.EKS && (p.Cloud.State == Matches || p.Cloud.State == Differs) {
			c.checkConsole(ctx, p)
			checked = true
		}
	}
	if c.Principal != "" && !checked {
		c.report.addUnchecked(errors.New("--console-principal: no EKS cluster has answered"))
	}
}

// haveOneCluster reports whether the kubeconfig shows that two contexts are of one cluster.
func (c *checker) haveOneCluster(a, b string) bool {
	return a == b || same.Cluster(c.Contexts.Named(a).Facts(), c.Contexts.Named(b).Facts()) == same.Yes
}
