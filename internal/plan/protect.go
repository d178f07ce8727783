package plan

import (
	"cmp"
	"slices"
)

// applyProtection notes, for each source that has been read, whether a rule protects the context. A
// source speaks only for itself, so that one without the project's file or the cluster's tags lifts nothing.
func (p *planner) applyProtection(c *context, change *Change) {
	isProtectedBy := map[string]bool{}
	for _, key := range c.mark.ProtectedBy {
		isProtectedBy[key] = true
	}
	for _, s := range c.sightings {
		claim, _ := findClaim(c.mark.Claims, s.Source.Key)
		// A state that is read without its directory comes without the project's file.
		if p.sources[s.Source.Key].Dir != "" || claim.Dir == "" {
			isProtectedBy[s.Source.Key] = false
		}
	}
	for _, s := range c.sightings {
		s.Account = cmp.Or(s.Account, c.mark.Account)
		s.Name = cmp.Or(s.Name, c.mark.Name)
		if p.Settings.Protects(s, c.mark.Variant, p.sources[s.Source.Key].Project) {
			isProtectedBy[s.Source.Key] = true
		}
	}

	var keys []string
	for _, claim := range c.allClaims() {
		if isProtectedBy[claim.Key] && !slices.Contains(keys, claim.Key) {
			keys = append(keys, claim.Key)
		}
	}
	wasProtected := len(c.mark.ProtectedBy) > 0
	if wasProtected != (len(keys) > 0) {
		change.addPart(partProtection)
	}
	c.mark.ProtectedBy = keys
}
