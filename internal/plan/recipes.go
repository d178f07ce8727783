package plan

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tfctx/kubectl-tfctx/internal/files"
	"github.com/tfctx/kubectl-tfctx/internal/filter"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// filterSubject is a cluster as the filters see it.
type filterSubject struct {
	names []string
	tags  map[string]string
	// isUnsighted is set when no source of this run has the cluster, so that its tags are not known.
	isUnsighted bool
}

func (c *context) filterSubject(moreNames ...string) filterSubject {
	subject := filterSubject{names: append(moreNames, c.name, c.mark.Name, c.mark.Terraform().Address)}
	for _, s := range c.sightings {
		subject.names = append(subject.names, cmp.Or(s.Name, s.Label), s.Address)
	}
	if len(c.sightings) > 0 {
		subject.tags = c.sightings[0].Tags
		return subject
	}
	// Of a cluster that was not seen, only the tags that it was once chosen by are known.
	subject.isUnsighted = true
	subject.tags = map[string]string{}
	for _, claim := range c.allClaims() {
		maps.Copy(subject.tags, claim.Recipe.Implied())
	}
	return subject
}

func (s filterSubject) passes(f filter.Filter) bool { return f.Admits(s.tags, s.names...) }

// recipeFor returns the first of a source's recipes whose filter a cluster passes.
func recipeFor(from source.Source, subject filterSubject) (mark.Recipe, bool) {
	for _, recipe := range from.Recipes {
		f := recipe.Over(from.Project.Filter)
		if subject.isUnsighted {
			f.Tags = nil
		}
		if subject.passes(f) {
			return recipe, true
		}
	}
	return mark.Recipe{}, len(from.Recipes) == 0
}

// passesFilters reports whether a cluster passes the user's filters, and those
// of at least one of its sources.
func (p *planner) passesFilters(c *context, moreNames ...string) bool {
	subject := c.filterSubject(moreNames...)
	if !subject.passes(p.Filter) {
		return false
	}
	sources := p.filteringSources(c)
	return len(sources) == 0 || slices.ContainsFunc(sources, func(from source.Source) bool {
		_, passes := recipeFor(from, subject)
		return passes
	})
}

// filteringSources returns this run's sources that sight or claim a cluster. A
// cloud that only confirms clusters has no filter, and is left out.
func (p *planner) filteringSources(c *context) []source.Source {
	var keys []string
	for _, s := range c.sightings {
		keys = append(keys, s.Source.Key)
	}
	for _, claim := range c.allClaims() {
		keys = append(keys, claim.Key)
	}
	var sources []source.Source
	for _, key := range keys {
		from, wasRead := p.sources[key]
		onlyConfirms := from.IsCloud && !from.IsListed
		if wasRead && !onlyConfirms {
			sources = append(sources, from)
		}
	}
	return sources
}

func (p *planner) skipPassesFilters(from source.Source, skip cluster.Skip) bool {
	subject := filterSubject{names: []string{skip.Name, skip.Address}, tags: skip.Tags}
	_, passes := recipeFor(from, subject)
	return passes && subject.passes(p.Filter)
}

// claimWithRecipe returns the claim that a sighting makes on a context, with the
// recipe by which "sync --all" is to read the source again.
func (p *planner) claimWithRecipe(c *context, s cluster.Sighting) mark.Claim {
	claim := p.claimOf(s.Origin)
	if source.IsPipe(claim.Key) {
		return claim
	}
	from := p.sources[claim.Key]
	claim.Recipe = newRecipe(from, c, s)
	claim.Search = from.Search

	old, hadClaim := findClaim(c.mark.Claims, claim.Key)
	if !hadClaim {
		return claim
	}
	if !p.replacesSearch(from, old.Search) {
		claim.Search = old.Search
	}
	// Confirming one cluster must not make "sync --all" stop listing the rest.
	wouldNarrow := old.Recipe.Scope == mark.Listed && !from.IsListed
	if from.IsRemembered || wouldNarrow {
		claim.Recipe = old.Recipe
		return claim
	}
	// With no new cluster to name or leave out, the flags only said which contexts to touch.
	if !p.hasNewClusters[claim.Key] {
		claim.Recipe.Name = old.Recipe.Name
		if !claim.Recipe.IsEmpty() {
			claim.Recipe.Filter = old.Recipe.Filter
		}
	}
	return claim
}

// replacesSearch reports whether the search that found a source is to be remembered
// in place of an earlier one. A narrower one only said which contexts to touch.
func (p *planner) replacesSearch(from source.Source, old mark.Search) bool {
	now := from.Search
	if old.Dir == "" || now.Dir == "" {
		return now.Dir != ""
	}
	hasFewerRoots := old.Roots == mark.Every && files.IsBelow(old.Dir, now.Dir) && (now.Dir != old.Dir || now.Roots != mark.Every)
	hasFewerWorkspaces := old.Workspace == mark.Every && now.Workspace != mark.Every && files.IsBelow(old.Dir, from.Dir)
	onlyChoosesContexts := old.Dir == now.Dir && !now.IsEmpty() && !p.hasNewClusters[from.Key()]
	return !hasFewerRoots && !hasFewerWorkspaces && !onlyChoosesContexts
}

// newRecipe returns how this run has read a sighting's source.
func newRecipe(from source.Source, c *context, s cluster.Sighting) mark.Recipe {
	if from.IsCloud && !from.IsListed {
		return mark.Recipe{Reading: mark.Reading{Profile: s.Access.AWSProfile}}
	}
	recipe, passes := recipeFor(from, c.filterSubject())
	if !passes {
		recipe = from.Recipes[0]
	}
	if from.IsListed {
		recipe.Profile = s.Access.AWSProfile
		recipe.Scope = mark.Listed
	}
	return recipe
}
