// Package hclgen does the job of "kubectl tfctx hcl". It gathers what is known of
// each context's cluster, from the kubeconfig and from the stack that the code is
// for, and has pkg/snippet write the HCL.
package hclgen

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// Output is the kind of code to write.
type Output int

// The outputs. The last two belong to the variables style.
const (
	ProviderBlocks Output = iota
	VariableValues
	OutputBlocks
)

// Request says what to write.
type Request struct {
	snippet.Options

	Contexts *contexts.Set
	// Names are those of the contexts to write code for.
	Names  []string
	Output Output
	// Stack is the directory that the code is for.
	Stack *stack.Stack
	// HelmVersion is "2" or "3", or "" for the one that the directory gets.
	HelmVersion string
	// Auth is the kind of login program, or "" for each context's own.
	Auth string

	// KubeconfigPaths are the files that the contexts were read from, and Home is the user's.
	KubeconfigPaths []string
	Home            string
}

// Result is the code, with what the user should know of it.
type Result struct {
	// Code is nil if every context was refused.
	Code     []byte
	Notes    []string
	Warnings []error
	// Refusals say why some contexts have no code.
	Refusals []error
}

// generator holds one request while it is served.
type generator struct {
	Request

	code *tfconfig.Tree
	// scan has the clusters in the stack's state. It has failed if that is not in a local file.
	scan cluster.Scan
	// wiring is worked out only if the code is to refer to a resource.
	wiring func() (*wiring.Wiring, error)

	result Result
}

// Generate writes the code for some contexts.
func Generate(ctx context.Context, r Request) (Result, error) {
	s := r.Stack
	g := &generator{Request: r}
	// A unit's own files will do if the rest of its code is not there, and a mark if its state is not.
	g.code, _ = s.Code()
	g.scan, _ = s.Scan(ctx)
	g.wiring = sync.OnceValues(func() (*wiring.Wiring, error) { return wiring.New(ctx, s, r.Contexts) })

	var targets []snippet.Target
	for _, name := range r.Names {
		t, err := g.targetFor(r.Contexts.Named(name))
		if err != nil {
			g.result.Refusals = append(g.result.Refusals, err)
			continue
		}
		targets = append(targets, t)
	}

	code, err := g.write(targets)
	g.result.Code = code
	// An error that joins several has one for each context that was refused.
	if refusals, isJoined := err.(interface{ Unwrap() []error }); isJoined {
		g.result.Refusals = append(g.result.Refusals, refusals.Unwrap()...)
		return g.result, nil
	}
	return g.result, err
}

func (g *generator) targetFor(c *contexts.Context) (snippet.Target, error) {
	t, err := g.describe(c)
	if err != nil {
		return t, err
	}
	if g.Auth != "" {
		t.User, err = withLoginProgram(t, g.Auth == settings.BuiltinAuth)
		if err != nil {
			return t, err
		}
	}
	g.locate(c, &t)
	if g.Output == OutputBlocks && t.OwnerAddress != t.Address {
		g.result.Notes = append(g.result.Notes, fmt.Sprintf("the outputs for %q belong in the stack that has %s", c.Name, t.OwnerAddress))
	}
	return t, nil
}

func (g *generator) warn(err error) { g.result.Warnings = append(g.result.Warnings, err) }

// write fits the code to the versions and the required providers of the stack.
func (g *generator) write(targets []snippet.Target) ([]byte, error) {
	options := g.Options
	versions := g.code.Versions()
	options.AWS5 = versions.Below("aws", 6)
	options.Helm2 = g.HelmVersion == "2" || g.HelmVersion == "" && versions.Below("helm", 3)
	required := g.code.Root.Required
	if required[string(snippet.Kubectl)].Type != "" {
		options.Required = snippet.HasKubectl
	} else if required != nil {
		options.Required = snippet.LacksKubectl
	}
	options.HasFlux = required[string(snippet.Flux)].Type != ""

	switch g.Output {
	case VariableValues:
		return snippet.Values(targets, options)
	case OutputBlocks:
		return snippet.Outputs(targets, options)
	default:
		g.warnOfMissingEntries()
		return snippet.Blocks(targets, options)
	}
}

// warnOfMissingEntries points out each provider that the user must add to a required_providers block.
func (g *generator) warnOfMissingEntries() {
	required := g.code.Root.Required
	for _, p := range []snippet.Provider{snippet.Kubectl, snippet.Flux} {
		isMissing := required != nil && required[string(p)].Type == ""
		if isMissing && slices.Contains(g.Providers, p) {
			g.warn(problem.New("the required_providers block here lacks %s, and a module cannot have a second", p).
				Try("add the entry that the first comment gives"))
		}
	}
}
