// Package stackmap does the job of "kubectl tfctx map": it says which stack of a
// repository makes which cluster, and which stacks deploy into it.
package stackmap

import (
	"context"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/environments"
	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/stack"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Request says what to map.
type Request struct {
	// Dir is the top of the tree.
	Dir      string
	Opener   *stack.Opener
	Stack    stack.Request
	Contexts *contexts.Set
}

// Map is the result.
type Map struct {
	// Stacks has one for each unit, and for each root and environment, in the order of their paths.
	Stacks []*Stack
	// Clusters has those that can be named, or that some stack makes.
	Clusters []*Cluster
	// Errors are about broken code, and about folders and states that could not be read.
	Errors []error
}

// Stack is one on the map. It keeps none of its code or state.
type Stack struct {
	// Path starts at the top of the tree, and has forward slashes.
	Path, Env string
	// State is the address of its state, or "".
	State string
	// Pairing has its environment's files.
	Pairing    environments.Environment
	IsExcluded bool

	Makes   []*Made
	Reaches []*Reach
	// DependsOn has the stacks that it names as dependencies, or whose states it reads.
	DependsOn []Ref
	Unchecked []string

	// dir is its real path, and key the whole address of its state.
	dir, key string
	errs     []error
}

// Ref names a stack.
type Ref struct{ Path, Env string }

func (r Ref) String() string {
	if r.Env == "" {
		return r.Path
	}
	return r.Path + " (env " + r.Env + ")"
}

// Ref returns the stack's name.
func (s *Stack) Ref() Ref { return Ref{Path: s.Path, Env: s.Env} }

// Made is a cluster that a stack makes.
type Made struct {
	cluster.Identity

	// Address is that of its resource.
	Address         string
	Server, Context string
	// Reason says why its name is not known.
	Reason string
}

// Reach is one provider that is in use.
type Reach struct {
	wiring.Target

	Provider string
	// Cluster is nil unless the code settles which cluster it is.
	Cluster *Cluster

	// madeAt is the resource of its own stack that makes the cluster, and foreign that of another stack.
	madeAt  string
	foreign *tfeval.Foreign
}

// Make maps every stack at and below a directory. It fails only if there is none, or if it is interrupted.
func Make(ctx context.Context, r Request) (*Map, error) {
	r.Opener.KeepStates()
	locations, errs := r.Opener.FindIn(r.Dir, stack.Search{Recursive: true, AllEnvs: true}, r.Stack)
	if len(locations) == 0 {
		return nil, errs[0]
	}
	top := files.RealPath(r.Dir)
	// A pool of its own bounds the stacks in memory, as the opener's bounds their reads.
	examinations := cloud.NewPool()
	stacks := cloud.Each(locations, func(l stack.Location) *Stack {
		s, _ := cloud.Call(ctx, examinations, func() (*Stack, error) {
			return examine(ctx, r.Opener.OpenAt(l, r.Stack), top, r.Contexts), nil
		})
		return s
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	m := &Map{Stacks: stacks, Errors: errs}
	m.reportCycles()
	m.groupByCluster()
	for _, s := range stacks {
		for _, err := range s.errs {
			// Many units may include one broken file.
			if !slices.ContainsFunc(m.Errors, func(other error) bool { return other.Error() == err.Error() }) {
				m.Errors = append(m.Errors, err)
			}
		}
	}
	return m, nil
}
