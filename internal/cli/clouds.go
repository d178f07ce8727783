package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/azure"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/google"
	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/glob"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// cloudFlags are sync's flags that say which clouds to ask, and as whom.
type cloudFlags struct {
	names, regions, subscriptions, projects, profiles, tags []string
	refresh                                                 bool
	timeout                                                 time.Duration

	platforms []cluster.Platform
	// known is the user's AWS profiles, read only if they are needed.
	known func() aws.Profiles
}

func (f *cloudFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringSliceVar(&f.names, "cloud", nil, "sync every cluster in these `CLOUDS`: aws, azure, gcp")
	completeFlag(cmd, "cloud", completeList([]string{"aws", "azure", "gcp"}))
	flags.BoolVar(&f.refresh, "refresh", false, "ask the cloud about each cluster found in Terraform")
	flags.StringSliceVar(&f.regions, "aws-region", nil, "look in this `REGION`, or all (repeatable; default: the profile's)")
	flags.StringArrayVar(&f.subscriptions, "azure-subscription", nil, "look in this `SUBSCRIPTION` (repeatable; default: all)")
	flags.StringSliceVar(&f.projects, "gcp-project", nil, "look in this `PROJECT`, or all (repeatable; default: gcloud's)")
	flags.StringArrayVar(&f.tags, "tag", nil, "sync only clusters with this tag or label, as `KEY=VALUE` (repeatable)")
	flags.DurationVar(&f.timeout, "timeout", 2*time.Minute, "give the clouds this much `TIME` in all")
	flags.StringArrayVar(&f.profiles, "aws-profile", nil, "EKS: look and log in with this AWS `PROFILE` or glob (repeatable)")
}

func (f *cloudFlags) asks() bool { return f.refresh || len(f.names) > 0 }

// complete checks the flags, and returns the tags.
func (f *cloudFlags) complete() (tags map[string]string, err error) {
	for _, name := range f.names {
		p, ok := map[string]cluster.Platform{"aws": cluster.EKS, "azure": cluster.AKS, "gcp": cluster.GKE}[name]
		if !ok {
			return nil, fmt.Errorf("%q is not a cloud: use aws, azure or gcp", name)
		}
		if !slices.Contains(f.platforms, p) {
			f.platforms = append(f.platforms, p)
		}
	}
	for _, scope := range []struct {
		flag, cloud string
		values      []string
	}{{"aws-region", "aws", f.regions}, {"azure-subscription", "azure", f.subscriptions}, {"gcp-project", "gcp", f.projects}} {
		if len(scope.values) > 0 && !f.refresh && !slices.Contains(f.names, scope.cloud) {
			return nil, problem.New("--%s says where to look in a cloud", scope.flag).Try("add --cloud " + scope.cloud)
		}
		if slices.Contains(scope.values, "") {
			return nil, fmt.Errorf("--%s is empty", scope.flag)
		}
	}
	if f.timeout <= 0 {
		return nil, problem.New("--timeout must be more than 0").Try("such as: --timeout 30s")
	}

	tags = map[string]string{}
	for _, tag := range f.tags {
		name, value, ok := strings.Cut(tag, "=")
		if tags[name] = value; !ok || name == "" {
			return nil, fmt.Errorf("--tag %q is not KEY=VALUE", tag)
		}
	}
	f.known = sync.OnceValue(aws.ReadProfiles)
	if slices.ContainsFunc(f.profiles, glob.IsPattern) {
		if f.profiles, err = f.known().Expand(f.profiles); err != nil {
			return nil, err
		}
	}
	for _, profile := range f.profiles {
		if err := (platform.Options{AWSProfile: profile}).Check(); err != nil {
			return nil, err
		}
	}
	return tags, nil
}

// profileFor returns the AWS profile of a context that has the given one so far.
// Unless the user names some, only a new context is given one.
func (f *cloudFlags) profileFor(s cluster.Sighting, kept string, isNew bool) string {
	switch {
	case s.Platform != cluster.EKS:
		return kept
	case len(f.profiles) == 1:
		return f.profiles[0]
	case slices.Contains(f.profiles, kept), len(f.profiles) == 0 && !isNew:
		return kept
	case s.Rank == cluster.Cloud:
		return s.Access.AWSProfile
	default:
		return cmp.Or(f.known().For(s.Account, f.profiles), kept)
	}
}

// askClouds adds the clouds' answers to the sources. The kubeconfig tells which
// logins have stuck to clusters.
func (a *app) askClouds(ctx context.Context, sources []discover.Source, config *api.Config, f syncFlags) ([]discover.Source, error) {
	stuck := map[string]platform.Options{}
	for _, entry := range config.Contexts {
		if m, status := mark.Read(entry.Extensions); status == mark.Ours {
			stuck[m.ID] = m.Options()
		}
	}
	c, pool := &f.cloud, cloud.NewPool()
	clouds := discover.Clouds{
		cluster.EKS: &aws.Client{Pool: pool, Profiles: c.profiles, Regions: c.regions, ProfileFor: func(id cluster.Identity) string {
			return cmp.Or(stuck[id.ID()].AWSProfile, c.known().For(id.Account, nil))
		}},
		cluster.AKS: &azure.Client{Pool: pool, Subscriptions: c.subscriptions, WantsAdmin: func(id cluster.Identity) bool {
			o := stuck[id.ID()]
			f.Login(&o, cluster.Sighting{Identity: id}, false)
			return o.Admin
		}},
		cluster.GKE: &google.Client{Pool: pool, Projects: c.projects},
	}

	limited, cancel := context.WithTimeoutCause(ctx, c.timeout, problem.New("no answer within %s", c.timeout).Try("try again, or allow more with --timeout"))
	defer cancel()
	defer a.showProgress(pool)()
	sources = clouds.Ask(limited, sources, c.platforms, c.refresh)
	return sources, context.Cause(ctx)
}

// showProgress keeps a line on a terminal up to date, until stop wipes it.
func (s Streams) showProgress(pool *cloud.Pool) (stop func()) {
	if !isTerminal(s.Err) || os.Getenv("TERM") == "dumb" {
		return func() {}
	}
	const wipe = "\r\x1b[K"
	stopped := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		defer fmt.Fprint(s.Err, wipe)
		for ticks := time.Tick(100 * time.Millisecond); ; {
			select {
			case <-stopped:
				return
			case <-ticks:
				done, asked := pool.Progress()
				fmt.Fprintf(s.Err, "%sasking: %d of %d calls", wipe, done, asked)
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}
