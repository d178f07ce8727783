package syncer

import (
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// clustersToRefresh returns what a state knows of each cluster that its filters
// may admit, whether or not that is enough for a context.
func (r *reader) clustersToRefresh(state source.Source) []same.Facts {
	var all []same.Facts
	add := func(facts same.Facts, origin cluster.Origin, label string) {
		facts = r.withRememberedID(facts, origin)
		if mayPassFilters(state, facts.Name, label, origin.Address, r.contextNameOf(facts)) {
			all = append(all, facts)
		}
	}
	// Merging keeps the outputs that repeat a resource from being asked about again.
	for _, sighted := range cluster.Merge(state.Sightings) {
		best := sighted[0]
		add(same.FactsOf(best), best.Origin, best.Label)
	}
	for _, skip := range state.Skipped {
		if skip.ID() != "" || skip.Server != "" {
			add(factsOfSkip(skip), skip.Origin, "")
		}
	}
	return all
}

func factsOfSkip(skip cluster.Skip) same.Facts {
	return same.Facts{Identity: skip.Identity, Servers: []string{skip.Server}}
}

// mayPassFilters applies those of a state's filters that can be applied before the
// cloud has said what the cluster's tags are, and perhaps its name.
func mayPassFilters(state source.Source, name string, otherNames ...string) bool {
	return slices.ContainsFunc(state.Recipes, func(recipe mark.Recipe) bool {
		f := recipe.Over(state.Project.Filter)
		f.Tags = nil
		if name == "" || recipe.Name != "" {
			f.Include = nil
		}
		return f.Admits(nil, append(otherNames, name)...)
	})
}

// withRememberedID gives a cluster that lacks an ID that of the context which an
// earlier sync made from the same address, if that still has its server and name.
func (r *reader) withRememberedID(facts same.Facts, origin cluster.Origin) same.Facts {
	if facts.ID() != "" {
		return facts
	}
	isSameClaim := func(claim mark.Claim) bool { return claim.Key == origin.Source.Key && claim.Address == origin.Address }
	for _, c := range r.knownContexts().Near(facts) {
		hasName := facts.Name == "" || facts.Name == c.Identity.Name
		if c.Identity.ID() != "" && hasName && slices.ContainsFunc(c.Mark.Claims, isSameClaim) {
			facts.Identity = c.Identity
			break
		}
	}
	return facts
}

// contextNameOf returns the name of our context for a cluster, or "".
func (r *reader) contextNameOf(facts same.Facts) string {
	found := r.knownContexts().WithID(facts.ID())
	i := slices.IndexFunc(found, (*contexts.Context).IsOurs)
	if i < 0 {
		return ""
	}
	return found[i].Name
}

// findInCloud returns the one cluster among a cloud's that some facts are of. If
// none is sure to be, one that looks rebuilt will do, since the state may be behind.
func findInCloud(facts same.Facts, sightings []cluster.Sighting) (cluster.Sighting, bool) {
	var sure, rebuilt []cluster.Sighting
	for _, s := range sightings {
		if s.Platform != facts.Platform {
			continue
		}
		if same.Cluster(facts, same.FactsOf(s)) == same.Yes {
			sure = append(sure, s)
		} else if same.LooksRebuilt(facts, same.FactsOf(s)) {
			rebuilt = append(rebuilt, s)
		}
	}
	found := sure
	if len(sure) == 0 {
		found = rebuilt
	}
	isAmbiguous := slices.ContainsFunc(found, func(s cluster.Sighting) bool { return s.ID() != found[0].ID() })
	if len(found) == 0 || isAmbiguous {
		return cluster.Sighting{}, false
	}
	return found[len(found)-1], true
}

// completeFromClouds fills in, from the clouds' answers, what the states lack:
// the IDs of some clusters, and all of those that could not be used.
func (r *reader) completeFromClouds(states, answers []source.Source) {
	var inClouds []cluster.Sighting
	for _, answer := range answers {
		inClouds = append(inClouds, answer.Sightings...)
	}
	for i := range states {
		state := &states[i]
		// Another job may have the same scan, so its slices are replaced and not changed.
		var sightings []cluster.Sighting
		var skipped []cluster.Skip
		for _, s := range state.Sightings {
			sightings = append(sightings, withCloudID(s, inClouds))
		}
		for _, skip := range state.Skipped {
			found, isFound := findInCloud(r.withRememberedID(factsOfSkip(skip), skip.Origin), inClouds)
			if isFound {
				found.Origin = skip.Origin
				sightings = append(sightings, found)
			} else {
				skipped = append(skipped, skip)
			}
		}
		state.Sightings = sightings
		state.Skipped = skipped
	}
}

func withCloudID(s cluster.Sighting, inClouds []cluster.Sighting) cluster.Sighting {
	if s.ID() != "" {
		return s
	}
	if found, isFound := findInCloud(same.FactsOf(s), inClouds); isFound {
		s.Identity = found.Identity
	}
	return s
}
