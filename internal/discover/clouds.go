package discover

import (
	"context"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Clouds has a client for each platform that has an API.
type Clouds map[cluster.Platform]cloud.Client

// Ask adds what the clouds say to the Terraform sources: all the clusters of the
// listed platforms and, with refresh, each cluster that those sources hold.
func (c Clouds) Ask(ctx context.Context, sources []Source, listed []cluster.Platform, refresh bool) []Source {
	scans := slices.Concat(cloud.Each(listed, func(p cluster.Platform) []cluster.Scan { return c[p].List(ctx, cluster.Identity{}) })...)
	if refresh {
		scans = append(scans, c.confirm(ctx, sources, scans)...)
	}
	answers := combine(scans)
	for i := range sources {
		sources[i].correct(answers)
	}
	return append(sources, answers...)
}

// mention is what a Terraform source knows of a cluster, usable or not.
type mention struct {
	cluster.Identity

	servers []string
}

func (m mention) is(s cluster.Sighting) bool {
	if id := m.ID(); id != "" || m.Platform != s.Platform {
		return id == s.ID()
	}
	return slices.ContainsFunc(m.servers, func(server string) bool {
		return slices.ContainsFunc(s.Servers(), func(other string) bool { return cluster.SameServer(server, other) })
	})
}

// confirm asks about each mention that the scans do not cover: by its ID or,
// lacking one, by listing the clusters near it and keeping that of its server.
func (c Clouds) confirm(ctx context.Context, sources []Source, scans []cluster.Scan) []cluster.Scan {
	covered := map[string]bool{}
	for _, scan := range scans {
		for _, s := range scan.Sightings {
			covered[s.ID()] = true
		}
	}
	var ids []cluster.Identity
	nameless := map[cluster.Identity][]mention{}
	for _, m := range mentions(sources) {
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

func mentions(sources []Source) (all []mention) {
	for _, source := range sources {
		// Outputs that repeat a resource are confirmed with it.
		for _, seen := range cluster.Merge(source.Sightings) {
			all = append(all, mention{seen[0].Identity, seen[0].Servers()})
		}
		for _, s := range source.Skipped {
			if s.ID() != "" || s.Server != "" {
				all = append(all, mention{s.Identity, []string{s.Server}})
			}
		}
	}
	return all
}

// narrow keeps of some scans only the clusters that were looked for.
func narrow(scans []cluster.Scan, wanted []mention) []cluster.Scan {
	var found []cluster.Sighting
	failed := false
	for i := range scans {
		scan := &scans[i]
		scan.Sightings = slices.DeleteFunc(scan.Sightings, func(s cluster.Sighting) bool {
			return !slices.ContainsFunc(wanted, func(m mention) bool { return m.is(s) })
		})
		scan.Skipped, scan.Status = nil, min(scan.Status, cluster.Partial)
		found, failed = append(found, scan.Sightings...), failed || scan.Err != nil
	}
	for _, m := range wanted {
		if !failed && !slices.ContainsFunc(found, m.is) {
			scans = append(scans, cloud.Failure(m.servers[0], problem.New("no cluster that this login can see has this server").
				Try("apply the stack again if it is behind, or name the cluster's profile, subscription or project")))
		}
	}
	return scans
}

// combine makes one source of the scans that share a key, and so one error of
// a login that failed for many.
func combine(scans []cluster.Scan) []Source {
	byKey := map[string]*Source{}
	for _, scan := range scans {
		s := byKey[scan.Source.Key]
		if s == nil {
			s = &Source{Name: scan.Source.Key, IsCloud: true}
			s.Source, byKey[scan.Source.Key] = scan.Source, s
		}
		s.Status = max(s.Status, scan.Status)
		s.Sightings, s.Absent = append(s.Sightings, scan.Sightings...), append(s.Absent, scan.Absent...)
		for _, skip := range scan.Skipped {
			if !slices.ContainsFunc(s.Skipped, func(other cluster.Skip) bool { return other.ID() == skip.ID() }) {
				s.Skipped = append(s.Skipped, skip)
			}
		}
		if s.Err == nil && scan.Err != nil {
			s.Err = problem.New("%s: %w", s.Name, scan.Err)
		}
	}
	var sources []Source
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		sources = append(sources, *byKey[key])
	}
	return sources
}

// correct fills in from the clouds' answers what s lacks.
func (s *Source) correct(answers []Source) {
	s.Skipped = slices.DeleteFunc(s.Skipped, func(skip cluster.Skip) bool {
		m := mention{skip.Identity, []string{skip.Server}}
		for _, answer := range answers {
			if i := slices.IndexFunc(answer.Sightings, m.is); i >= 0 {
				filled := answer.Sightings[i]
				filled.Origin = skip.Origin
				s.Sightings = append(s.Sightings, filled)
				return true
			}
		}
		return false
	})
}
