package discover

import (
	"bytes"
	"net/netip"
	"net/url"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// mention is what a Terraform source knows of a cluster, usable or not.
type mention struct {
	cluster.Identity

	servers []string
	ca      []byte
}

func (m mention) hasServer(others ...string) bool {
	return slices.ContainsFunc(m.servers, func(server string) bool {
		return slices.ContainsFunc(others, func(other string) bool { return cluster.SameServer(server, other) })
	})
}

// fits reports whether a cloud's cluster may be the one that is meant. Many
// networks have the same private address, so that takes the name or the CA too.
func (m mention) fits(s cluster.Sighting) bool {
	if id := m.ID(); id != "" || m.Platform != s.Platform {
		return id == s.ID()
	}
	sameCA := len(m.ca) > 0 && bytes.Equal(m.ca, s.CA)
	m.servers = slices.DeleteFunc(slices.Clone(m.servers), func(server string) bool { return isPrivate(server) && m.Name != s.Name && !sameCA })
	return m.hasServer(s.Servers()...) && (m.Name == "" || m.Name == s.Name || sameCA)
}

func isPrivate(server string) bool {
	u, err := url.Parse(server)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsPrivate() || ip.IsLoopback()
}

// among returns the one cluster that fits, if there is exactly one.
func (m mention) among(sightings []cluster.Sighting) (found cluster.Sighting, ok bool) {
	for _, s := range sightings {
		if !m.fits(s) {
			continue
		}
		if ok && s.ID() != found.ID() {
			return found, false
		}
		found, ok = s, true
	}
	return found, ok
}

// mention describes something in a source. Lacking an ID, it takes that of the
// context which the source claims and which has its server.
func (j Job) mention(origin cluster.Origin, m mention) (_ mention, context string) {
	for _, c := range j.Contexts() {
		claimed := slices.ContainsFunc(c.Mark.Claims, func(claim mark.Claim) bool { return claim.Key == origin.Source.Key && claim.Address == origin.Address })
		if m.ID() == "" && claimed && c.Identity.ID() != "" && m.hasServer(c.Server()) && (m.Name == "" || m.Name == c.Mark.Name) {
			m.Identity = c.Identity
		}
		if m.ID() == c.ID() {
			return m, c.Name
		}
	}
	return m, ""
}

// mentions returns what is to be asked about: all that a source's filters may admit.
func (j Job) mentions(from source.Source) (all []mention) {
	add := func(origin cluster.Origin, label string, m mention) {
		m, context := j.mention(origin, m)
		for _, recipe := range from.Recipes {
			f := recipe.Over(from.Project.Filter)
			// The cloud has yet to say what its tags are, and perhaps its name.
			if f.Tags = nil; m.Name == "" || recipe.Name != "" {
				f.Include = nil
			}
			if f.Admits(nil, m.Name, label, origin.Address, context) {
				all = append(all, m)
				return
			}
		}
	}
	// Outputs that repeat a resource are confirmed with it.
	for _, seen := range cluster.Merge(from.Sightings) {
		add(seen[0].Origin, seen[0].Label, mention{seen[0].Identity, seen[0].Servers(), seen[0].CA})
	}
	for _, s := range from.Skipped {
		if s.ID() != "" || s.Server != "" {
			add(s.Origin, "", mention{s.Identity, []string{s.Server}, nil})
		}
	}
	return all
}

// correct fills in from the clouds' sightings what s lacks.
func (j Job) correct(s *source.Source, answers []cluster.Sighting) {
	s.Sightings = slices.Clone(s.Sightings) // another job may have the same scan
	for i, seen := range s.Sightings {
		if seen.ID() != "" {
			continue
		}
		if answer, ok := (mention{seen.Identity, seen.Servers(), seen.CA}).among(answers); ok {
			s.Sightings[i].Identity = answer.Identity
		}
	}
	s.Skipped = slices.DeleteFunc(slices.Clone(s.Skipped), func(skip cluster.Skip) bool {
		m, _ := j.mention(skip.Origin, mention{skip.Identity, []string{skip.Server}, nil})
		filled, ok := m.among(answers)
		if filled.Origin = skip.Origin; ok {
			s.Sightings = append(s.Sightings, filled)
		}
		return ok
	})
}
