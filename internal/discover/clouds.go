package discover

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Clouds has a client for each platform that has an API.
type Clouds map[cluster.Platform]cloud.Client

// ask adds what the clouds say to a job's Terraform sources.
func (j Job) ask(ctx context.Context, sources []source.Source) []source.Source {
	listed := slices.Concat(cloud.Each(j.List, func(place cluster.Identity) []cluster.Scan { return j.Clouds[place.Platform].List(ctx, place) })...)
	var wanted []mention
	for _, id := range j.Confirm {
		wanted = append(wanted, mention{Identity: id})
	}
	for _, s := range sources {
		if j.Refresh {
			wanted = append(wanted, j.mentions(s)...)
		}
	}
	var answers []source.Source
	var sightings []cluster.Sighting
	for i, scan := range slices.Concat(listed, j.Clouds.confirm(ctx, wanted, listed)) {
		s := j.newSource(scan.Source.Key)
		if s.Scan, s.IsCloud, s.IsListed = scan, true, i < len(listed); scan.Err != nil {
			s.Cause, s.Err = scan.Err, problem.New("%s: %w", s.Name, scan.Err)
		}
		answers, sightings = append(answers, s), append(sightings, s.Sightings...)
	}
	slices.SortStableFunc(answers, func(a, b source.Source) int { return cmp.Compare(a.Name, b.Name) })
	for i := range sources {
		j.correct(&sources[i], sightings)
	}
	return append(sources, answers...)
}

// confirm asks about each mention that the scans do not cover: by its ID or,
// lacking one, by listing the clusters near it and keeping that of its server.
func (c Clouds) confirm(ctx context.Context, wanted []mention, scans []cluster.Scan) []cluster.Scan {
	covered := map[string]bool{}
	for _, scan := range scans {
		for _, s := range scan.Sightings {
			covered[s.ID()] = true
		}
	}
	var ids []cluster.Identity
	nameless := map[cluster.Identity][]mention{}
	for _, m := range wanted {
		switch id := m.ID(); {
		case c[m.Platform] == nil, covered[id]:
		case id != "":
			ids, covered[id] = append(ids, m.Identity), true
		default:
			near := cluster.Identity{Platform: m.Platform}
			if m.Platform == cluster.EKS {
				near.Region = m.Region
			}
			nameless[near] = append(nameless[near], m)
		}
	}

	described := cloud.Each(ids, func(id cluster.Identity) cluster.Scan { return c[id.Platform].Describe(ctx, id) })
	searched := cloud.Each(slices.Collect(maps.Keys(nameless)), func(near cluster.Identity) []cluster.Scan {
		return narrow(c[near.Platform].List(ctx, near), nameless[near])
	})
	return slices.Concat(described, slices.Concat(searched...))
}

// narrow keeps of some scans only the clusters that were looked for.
func narrow(scans []cluster.Scan, wanted []mention) []cluster.Scan {
	var all []cluster.Sighting
	failed := false
	for _, scan := range scans {
		all, failed = append(all, scan.Sightings...), failed || scan.Err != nil
	}
	kept := map[string]bool{}
	for _, m := range wanted {
		if s, ok := m.among(all); ok {
			kept[s.ID()] = true
		} else if !failed {
			scans = append(scans, cloud.Failure(m.servers[0], problem.New("no one cluster that this login can see has this server").
				Try("apply the stack again if it is behind, or name the cluster's profile, subscription or project")))
		}
	}
	for i := range scans {
		scan := &scans[i]
		scan.Sightings = slices.DeleteFunc(scan.Sightings, func(s cluster.Sighting) bool { return !kept[s.ID()] })
		scan.Skipped, scan.Status = nil, min(scan.Status, cluster.Partial)
	}
	return scans
}

// absorb adds another answer from the same place. A login that failed for many is so one error.
func absorb(s *source.Source, other source.Source) {
	switch {
	case other.IsListed && !s.IsListed:
		s.Recipes, s.IsListed, s.IsRemembered = other.Recipes, true, other.IsRemembered
	case other.IsListed:
		s.Recipes = append(s.Recipes, other.Recipes...)
	}
	s.Status = max(s.Status, other.Status)
	s.Sightings, s.Absent = append(s.Sightings, other.Sightings...), append(s.Absent, other.Absent...)
	for _, skip := range other.Skipped {
		if !slices.ContainsFunc(s.Skipped, func(known cluster.Skip) bool { return known.ID() == skip.ID() }) {
			s.Skipped = append(s.Skipped, skip)
		}
	}
	if s.Err == nil {
		s.Err, s.Cause = other.Err, other.Cause
	}
	if s.Err != nil {
		s.Status = min(s.Status, cluster.Partial)
	}
}
