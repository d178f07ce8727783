package upkeep

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloudclients"
	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// ErrNotAsked is why a context is unchecked under [Search.NoCloud].
var ErrNotAsked = errors.New("the cloud was not asked")

// answer is what a cloud says of a context's cluster. The zero answer means that it exists.
type answer struct {
	// evidence is set if the cluster is gone, and err if that is not known.
	evidence string
	err      error
}

// asker puts the questions of one search.
type asker struct {
	set    *contexts.Set
	clouds map[cluster.Platform]cloud.Client
	// subscriptions lists, once, the clusters of each Azure subscription that the login can see.
	subscriptions func() []cluster.Scan
}

// askClouds returns an answer, by its name, for each context whose cluster is in EKS, AKS or GKE.
func askClouds(ctx context.Context, search Search, set *contexts.Set) map[string]answer {
	ctx, cancel := cloud.Limit(ctx, search.Timeout)
	defer cancel()
	a := asker{set: set, clouds: cloudclients.For(set, search.Pool).ByPlatform}
	a.subscriptions = sync.OnceValue(func() []cluster.Scan { return a.clouds[cluster.AKS].List(ctx, cluster.Identity{}) })

	var asked []*contexts.Context
	for _, c := range set.All() {
		if c.Cluster != nil && a.clouds[c.Identity.Platform] != nil {
			asked = append(asked, c)
		}
	}
	replies := cloud.Each(asked, func(c *contexts.Context) answer {
		if search.NoCloud {
			return answer{err: ErrNotAsked}
		}
		return a.ask(ctx, c)
	})
	answers := map[string]answer{}
	for i, c := range asked {
		answers[c.Name] = replies[i]
	}
	return answers
}

func (a asker) ask(ctx context.Context, c *contexts.Context) answer {
	id, err := a.addressOf(c)
	if err != nil {
		return answer{err: err}
	}
	// A client describes a cluster only through its own account, subscription or project.
	scan := a.clouds[id.Platform].Describe(ctx, id)
	switch {
	case slices.Contains(scan.Absent, id.ID()):
		return answer{evidence: scan.Source.Key + " has no cluster " + id.Name}
	case len(scan.Sightings)+len(scan.Skipped) > 0:
		return answer{}
	case scan.Err != nil:
		return answer{err: fmt.Errorf("%s: %w", scan.Source.Key, scan.Err)}
	default:
		return answer{err: fmt.Errorf("%s answered for another cluster than %s", scan.Source.Key, id.ID())}
	}
}

const nameIt = "if you know that a cluster is gone, run: kubectl tfctx clean NAME"

// addressOf returns the full cloud address of a context's cluster.
func (a asker) addressOf(c *contexts.Context) (cluster.Identity, error) {
	byEntryName, isVendorsName := platform.IdentifyEntry(c.Entry.Cluster)
	if c.HasStrayEntry() || isVendorsName && byEntryName.ID() != c.Identity.ID() {
		return cluster.Identity{}, problem.New("the entries name different clusters").Try(nameIt)
	}
	if c.Identity.ID() != "" {
		return c.Identity, nil
	}
	for _, other := range a.set.AtServer(c.Server()) {
		hasAddress := other.IsOurs() && !other.HasStrayEntry() && other.Identity.ID() != ""
		if hasAddress && same.Endpoint(c.Facts(), other.Facts()) == same.Yes {
			return other.Identity, nil
		}
	}
	if c.Identity.Platform == cluster.AKS && c.Identity.Group != "" {
		return a.addressInAzure(c)
	}
	return cluster.Identity{}, problem.New("the entries do not say which account, subscription or project to ask").Try(nameIt)
}

// addressInAzure finds the subscription, which az leaves out of the entries that it writes.
func (a asker) addressInAzure(c *contexts.Context) (cluster.Identity, error) {
	var named []string
	var failure error
	for _, scan := range a.subscriptions() {
		for _, s := range scan.Sightings {
			if same.Server(c.Facts(), same.FactsOf(s)) == same.Yes {
				return s.Identity, nil
			}
		}
		subscription, isSubscription := strings.CutPrefix(scan.Source.Key, "azure://")
		if isSubscription && namesSubscription(c.Server(), subscription) {
			named = append(named, subscription)
		}
		if scan.Err != nil {
			failure = fmt.Errorf("%s: %w", scan.Source.Key, scan.Err)
		}
	}
	switch {
	case failure != nil:
		return cluster.Identity{}, failure
	case len(named) != 1:
		return cluster.Identity{}, problem.New("no running cluster that the Azure login can see has the server, and az did not record the subscription").Try(nameIt)
	default:
		id := c.Identity
		id.Account = named[0]
		return id, nil
	}
}

// namesSubscription reports whether a server has the host name that "az aks create" gives a
// cluster in a subscription: NAME-GROUP-DIGITS-RANDOM, with the first six digits of its ID.
func namesSubscription(server, subscription string) bool {
	const digits, leastParts = 6, 4
	address, err := url.Parse(server)
	if err != nil {
		return false
	}
	label, _, _ := strings.Cut(address.Hostname(), ".")
	parts := strings.Split(label, "-")
	if len(parts) < leastParts {
		return false
	}
	start := parts[len(parts)-2]
	return len(start) == digits && strings.HasPrefix(subscription, start)
}
