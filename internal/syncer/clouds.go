package syncer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// cloudClients has a client for each platform that has an API.
type cloudClients map[cluster.Platform]cloud.Client

// askClouds lists the places that a job names, and asks about the single clusters
// that those listings do not have. Under --refresh these include the states' clusters.
func (r *reader) askClouds(ctx context.Context, j job, states []source.Source) []source.Source {
	byPlace := cloud.Each(j.list, func(place cluster.Identity) []cluster.Scan { return j.clouds[place.Platform].List(ctx, place) })
	listings := slices.Concat(byPlace...)

	var wanted []same.Facts
	for _, id := range j.confirm {
		wanted = append(wanted, same.Facts{Identity: id})
	}
	if j.refresh {
		for _, state := range states {
			wanted = append(wanted, r.clustersToRefresh(state)...)
		}
	}

	var answers []source.Source
	for _, scan := range listings {
		answer := j.cloudSource(scan)
		answer.IsListed = true
		answers = append(answers, answer)
	}
	for _, scan := range j.clouds.confirm(ctx, wanted, listings) {
		answers = append(answers, j.cloudSource(scan))
	}
	slices.SortStableFunc(answers, func(a, b source.Source) int { return cmp.Compare(a.Name, b.Name) })
	return answers
}

func (j job) cloudSource(scan cluster.Scan) source.Source {
	s := j.newSource(scan.Source.Key)
	s.Scan = scan
	s.IsCloud = true
	if scan.Err != nil {
		return failed(s, s.Name, scan.Err)
	}
	return s
}

// confirm asks about each cluster that the listings do not have. One without an
// ID is searched for among the clusters near it.
func (c cloudClients) confirm(ctx context.Context, wanted []same.Facts, listings []cluster.Scan) []cluster.Scan {
	isCovered := map[string]bool{}
	for _, s := range sightingsIn(listings) {
		isCovered[s.ID()] = true
	}
	var withID []cluster.Identity
	withoutID := map[cluster.Identity][]same.Facts{}
	for _, facts := range wanted {
		id := facts.ID()
		if c[facts.Platform] == nil || isCovered[id] {
			continue
		}
		if id != "" {
			isCovered[id] = true
			withID = append(withID, facts.Identity)
			continue
		}
		place := cluster.Identity{Platform: facts.Platform}
		if facts.Platform == cluster.EKS {
			place.Region = facts.Region
		}
		withoutID[place] = append(withoutID[place], facts)
	}

	described := cloud.Each(withID, func(id cluster.Identity) cluster.Scan { return c[id.Platform].Describe(ctx, id) })
	searched := cloud.Each(slices.Collect(maps.Keys(withoutID)), func(place cluster.Identity) []cluster.Scan {
		return keepOnly(withoutID[place], c[place.Platform].List(ctx, place))
	})
	return slices.Concat(described, slices.Concat(searched...))
}

func sightingsIn(scans []cluster.Scan) []cluster.Sighting {
	var all []cluster.Sighting
	for _, scan := range scans {
		all = append(all, scan.Sightings...)
	}
	return all
}

// keepOnly cuts a search's scans down to the clusters that were searched for, and
// adds a failure for each one that a whole search did not find.
func keepOnly(wanted []same.Facts, scans []cluster.Scan) []cluster.Scan {
	all := sightingsIn(scans)
	searchFailed := slices.ContainsFunc(scans, func(scan cluster.Scan) bool { return scan.Err != nil })
	isWanted := map[string]bool{}
	for _, facts := range wanted {
		s, isFound := findInCloud(facts, all)
		if isFound {
			isWanted[s.ID()] = true
		} else if !searchFailed {
			err := problem.New("no one cluster that this login can see has this server").
				Try("apply the stack again if it is behind, or name the cluster's profile, subscription or project")
			scans = append(scans, cloud.Failure(facts.Servers[0], err))
		}
	}
	for i := range scans {
		scan := &scans[i]
		scan.Sightings = slices.DeleteFunc(scan.Sightings, func(s cluster.Sighting) bool { return !isWanted[s.ID()] })
		scan.Skipped = nil
		scan.Status = min(scan.Status, cluster.Partial)
	}
	return scans
}
