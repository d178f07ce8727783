package syncer

import (
	"context"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Result is the outcome of a sync or a forget.
type Result struct {
	Sources  []source.Source
	Changes  []plan.Change
	Warnings []error
	DryRun   bool

	// Kubeconfig has the files that were written, or else the one that takes new entries.
	Kubeconfig []string
	// Config is the merged kubeconfig afterwards, or nil if it was not read.
	Config *api.Config
	// FormerCurrent is the context that was current before.
	FormerCurrent string
	// SwitchTo is the context that Use has chosen, if it is left to the caller to make it current.
	SwitchTo string
	// UseErr says why the current context was left as it was, against the request.
	UseErr error

	// PipedOnly counts the contexts that a sync of all sources cannot read again.
	PipedOnly int
	// InferredLogins has, by cluster ID, the logins that new contexts took from the code.
	InferredLogins map[string]mark.Login
}

// NothingWasRead reports whether every source of a sync has failed. The kubeconfig is then left alone.
func (r *Result) NothingWasRead() bool {
	return !slices.ContainsFunc(r.Sources, func(s source.Source) bool { return s.Status != cluster.Failed || s.IsUnapplied })
}

// NeedsAttention reports whether a source, a cluster or a part of the request was passed over.
func (r *Result) NeedsAttention() bool {
	sourceFailed := slices.ContainsFunc(r.Sources, func(s source.Source) bool { return s.Err != nil })
	clusterSkipped := slices.ContainsFunc(r.Changes, func(c plan.Change) bool { return c.Err != nil })
	return sourceFailed || clusterSkipped || r.UseErr != nil
}

// edit plans against the kubeconfig and, unless this is a dry run, stores the
// outcome. The label names the change among the backups.
func (r *Result) edit(ctx context.Context, store kubeconfig.Store, label string, makePlan func(*api.Config) ([]plan.Change, error)) error {
	record := func(config *api.Config) error {
		r.FormerCurrent = config.CurrentContext
		r.Config = config
		changes, err := makePlan(config)
		r.Changes = changes
		return err
	}
	if r.DryRun {
		config, err := store.Load()
		if err != nil {
			return err
		}
		return record(config)
	}
	written, err := store.Update(ctx, label, record)
	if len(written) > 0 {
		r.Kubeconfig = written
	}
	return err
}
