package cluster

import (
	"cmp"
	"slices"
)

// Cluster is all the sightings of one cluster, best first.
type Cluster []Sighting

// ID returns the cloud address, or "" if no sighting has one.
func (c Cluster) ID() string {
	for _, s := range c {
		if id := s.ID(); id != "" {
			return id
		}
	}
	return ""
}

// Compare orders sightings best first: by rank, then those with an ID, then
// the later state. The remaining keys only make the order total.
func Compare(a, b Sighting) int {
	if a.Rank != b.Rank {
		return cmp.Compare(b.Rank, a.Rank)
	}
	aID, bID := a.ID(), b.ID()
	return cmp.Or(
		cmp.Compare(min(len(bID), 1), min(len(aID), 1)),
		cmp.Compare(b.Source.Serial, a.Source.Serial),
		cmp.Compare(a.Source.Key, b.Source.Key),
		cmp.Compare(a.Address, b.Address),
		cmp.Compare(aID, bID),
		cmp.Compare(a.Endpoints.Default, b.Endpoints.Default),
	)
}

// Merge groups sightings by ID, and attaches those without one by
// fingerprint. Two IDs are never merged. The result does not depend on the
// order of the input.
func Merge(sightings []Sighting) []Cluster {
	sorted := slices.SortedFunc(slices.Values(sightings), Compare)

	var clusters []Cluster
	byID := map[string]int{}
	byPrint := map[Fingerprint][]int{}
	add := func(i int, s Sighting) {
		if i == len(clusters) {
			clusters = append(clusters, nil)
		}
		clusters[i] = append(clusters[i], s)
		for _, fp := range s.Fingerprints() {
			byPrint[fp] = append(byPrint[fp], i)
		}
	}

	var anonymous []Sighting
	for _, s := range sorted {
		id := s.ID()
		if id == "" {
			anonymous = append(anonymous, s)
			continue
		}
		if _, ok := byID[id]; !ok {
			byID[id] = len(clusters)
		}
		add(byID[id], s)
	}
	for _, s := range anonymous {
		var matches []int
		for _, fp := range s.Fingerprints() {
			matches = append(matches, byPrint[fp]...)
		}
		// Where several IDs share a fingerprint, the name breaks the tie.
		if named := slices.IndexFunc(matches, func(i int) bool { return clusters[i][0].Name == s.Name }); named >= 0 {
			matches = matches[named:]
		}
		add(append(matches, len(clusters))[0], s)
	}

	for _, c := range clusters {
		slices.SortFunc(c, Compare)
	}
	return clusters
}
