package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// subject is a cluster as the filters see it.
type subject struct {
	names []string
	tags  map[string]string
}

func (c *context) subject(names ...string) subject {
	s := subject{names: append(names, c.name, c.mark.Name, c.mark.Terraform().Address)}
	for _, seen := range c.sightings {
		s.names = append(s.names, cmp.Or(seen.Name, seen.Label), seen.Address)
	}
	if len(c.sightings) > 0 {
		s.tags = c.sightings[0].Tags
		return s
	}
	// Of a cluster that was not seen, only the tags that it was chosen by are known.
	s.tags = map[string]string{}
	for _, claim := range c.claims() {
		maps.Copy(s.tags, claim.Recipe.Implied())
	}
	return s
}

func (s subject) passes(f filter.Filter) bool { return f.Admits(s.tags, s.names...) }

// claims includes the one that has ended, if there is one.
func (c *context) claims() []mark.Claim { return append(slices.Clone(c.mark.Claims), c.mark.Gone) }

// recipe returns the first of a source's recipes that admits a cluster.
func (p *planner) recipe(source discover.Source, s subject, seen bool) (mark.Recipe, bool) {
	for _, recipe := range source.Recipes {
		f := recipe.Over(source.Project.Filter)
		if !seen {
			f.Tags = nil
		}
		if s.passes(f) {
			return recipe, true
		}
	}
	return mark.Recipe{}, len(source.Recipes) == 0
}

// admits reports whether a cluster passes the user's filters, and those of one
// of its sources. A cloud that only confirms clusters has no say.
func (p *planner) admits(c *context, names ...string) bool {
	var keys []string
	for _, seen := range c.sightings {
		keys = append(keys, seen.Source.Key)
	}
	for _, claim := range c.claims() {
		keys = append(keys, claim.Key)
	}
	keys = slices.DeleteFunc(keys, func(key string) bool {
		source, read := p.sources[key]
		return !read || source.IsCloud && !source.IsListed
	})
	s := c.subject(names...)
	return s.passes(p.Filter) && (len(keys) == 0 || slices.ContainsFunc(keys, func(key string) bool {
		_, ok := p.recipe(p.sources[key], s, len(c.sightings) > 0)
		return ok
	}))
}

func (p *planner) admitsSkip(source discover.Source, skip cluster.Skip) bool {
	s := subject{[]string{skip.Name, skip.Address}, skip.Tags}
	_, ok := p.recipe(source, s, true)
	return ok && s.passes(p.Filter)
}

// claimFor returns the claim that a sighting makes on c, with the recipe by
// which "sync --all" is to read its source again.
func (p *planner) claimFor(c *context, s cluster.Sighting) mark.Claim {
	claim, source := p.claimOf(s.Origin), p.sources[s.Source.Key]
	recipe, ok := p.recipe(source, c.subject(), true)
	if !ok {
		recipe = source.Recipes[0]
	}
	switch {
	case discover.IsPipe(claim.Key):
		return claim
	case source.IsListed:
		recipe.Profile, recipe.Scope = s.Access.AWSProfile, mark.Listed
	case source.IsCloud:
		recipe = mark.Recipe{Reading: mark.Reading{Profile: s.Access.AWSProfile}}
	}

	if i := slices.IndexFunc(c.mark.Claims, func(old mark.Claim) bool { return old.Key == claim.Key }); i >= 0 {
		switch old := c.mark.Claims[i].Recipe; {
		case source.IsRemembered, old.Scope == mark.Listed && !source.IsListed:
			recipe = old
		case !p.hasNewcomers[claim.Key]:
			// With no cluster to name or leave out, the flags only said which contexts to touch.
			if recipe.Name = old.Name; !recipe.IsEmpty() {
				recipe.Filter = old.Filter
			}
		}
	}
	claim.Recipe = recipe
	return claim
}
