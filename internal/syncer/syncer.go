// Package syncer does the jobs of "kubectl tfctx sync" and "forget". A sync reads
// its sources side by side, and only then locks the kubeconfig, has package plan
// change it, and stores it.
package syncer

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/history"
	"github.com/tfctx/kubectl-tfctx/internal/plan"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// Request says what to sync, and how.
type Request struct {
	// Source is what to read. It must have passed [CheckSource].
	Source settings.Source
	// All reads, in its place, the sources in the user's settings and those that contexts came from.
	All bool
	// MayRunTerraform lets terraform, tofu or terragrunt fetch state.
	MayRunTerraform bool
	// TrustServers may be sent the user's credentials, as may those in the settings.
	TrustServers []string
	// Timeout is for each remote state, and for the clouds of one source.
	Timeout time.Duration

	Login LoginFlags
	// Variant is as in [plan.Options].
	Variant string
	// Namespace, unless it is nil, is set on every context that is synced.
	Namespace *string

	Prune, Adopt, Force bool
	// Use makes the one synced context current.
	Use bool
	// LeavesSwitch has Use only name that context, in the result. A protected one is always left so.
	LeavesSwitch bool
	DryRun       bool

	Store kubeconfig.Store
	// Home is the directory under which the user's settings are.
	Home string
	// Stdin is what the path "-" reads.
	Stdin io.Reader
	// Pool bounds and counts the calls to backends and clouds.
	Pool *cloud.Pool
}

// Sync brings the kubeconfig in line with some sources. A source that cannot be
// read is no error: the result says so. Even with an error, the result has the
// count of contexts that only a pipe has told of.
func Sync(ctx context.Context, r Request) (Result, error) {
	result := Result{DryRun: r.DryRun, Kubeconfig: []string{r.Store.Target()}}
	user, err := settings.ReadUser(verbose.From(ctx), r.Home)
	if err != nil {
		return result, err
	}
	r.TrustServers = slices.Concat(r.TrustServers, user.TrustServers)
	s := newSyncer(r, user)

	result.Sources, err = s.readSources(ctx)
	result.PipedOnly = s.pipedOnly
	if err != nil || result.NothingWasRead() {
		return result, err
	}

	past := loadHistories(r.Store)
	var after *history.History
	err = result.edit(ctx, r.Store, "sync", func(config *api.Config) ([]plan.Change, error) {
		// The plan is made again if the kubeconfig changes meanwhile, so each gets a copy.
		after = past.merged()
		changes := plan.Sync(config, result.Sources, s.planOptions(after))
		if r.Use {
			result.SwitchTo, result.UseErr = s.useOnlyContext(config, changes)
		}
		return changes, nil
	})
	if err != nil {
		return result, err
	}
	result.InferredLogins = s.logins.inferred
	result.Warnings = slices.Concat(warningsAbout(result, r), deletedStates(r.Source, result), s.logins.keptLoginWarnings(result.Changes))

	if !r.DryRun {
		past.save(after, result.Config)
	}
	result.Warnings = append(result.Warnings, past.warnings()...)
	return result, nil
}

func (s *syncer) planOptions(past *history.History) plan.Options {
	return plan.Options{
		History:        past,
		Namespace:      s.Namespace,
		Variant:        s.Variant,
		LoginFlags:     s.Login.Names,
		Name:           s.Source.Name,
		Filter:         s.Source.Filter,
		Settings:       s.user,
		TrustServers:   s.TrustServers,
		Prune:          s.Prune,
		Adopt:          s.Adopt,
		Force:          s.Force,
		ChooseLogin:    s.logins.choose,
		IsMissingFile:  isMissingFile,
		ReadKubeconfig: newKubeconfigReader(),
	}
}

// newKubeconfigReader returns a function that reads each file once, however many contexts it has.
func newKubeconfigReader() func(path string) *api.Config {
	read := map[string]*api.Config{}
	return func(path string) *api.Config {
		if read[path] == nil {
			read[path] = readAlone(path)
		}
		return read[path]
	}
}

func readAlone(path string) *api.Config {
	// A pipe has been read already, and cannot be read again.
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return api.NewConfig()
	}
	config, err := kubeconfig.Store{Paths: []string{path}}.Load()
	if err != nil {
		return api.NewConfig()
	}
	return config
}

func isMissingFile(key string) bool {
	_, err := os.Stat(key)
	return filepath.IsAbs(key) && errors.Is(err, fs.ErrNotExist)
}

// useOnlyContext makes the one synced context current. Among several it picks none.
func (s *syncer) useOnlyContext(config *api.Config, changes []plan.Change) (left string, err error) {
	var names []string
	for _, c := range changes {
		if c.IsSynced() && c.Variant == s.Variant {
			names = append(names, c.Context)
		}
	}
	switch len(names) {
	case 0:
		return "", errors.New("--use: no cluster was synced, so the current context stays")
	case 1:
		if s.LeavesSwitch || contexts.New(config).Named(names[0]).Brief().IsProtected(s.user) {
			return names[0], nil
		}
		config.CurrentContext = names[0]
		return "", nil
	default:
		return "", problem.New("--use: %d clusters were synced, so the current context stays", len(names)).
			Try("choose with --include, or with: kubectl tfctx use NAME")
	}
}
