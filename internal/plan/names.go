package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/backend"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
)

// render names c by a template.
func (p *planner) render(c *context, template string) (string, error) {
	word, m, source := naming.Word, c.mark, p.sources[c.described().Source.Key]
	f := naming.Fields{
		Platform: word(string(m.Platform)), Region: word(m.Region), Account: word(m.Account), Group: word(m.Group), Workspace: word(source.Workspace),
	}
	if source.Dir != "" {
		f.Dir, f.Parent = word(filepath.Base(source.Dir)), word(filepath.Base(filepath.Dir(source.Dir)))
	}
	f.Name = cmp.Or(word(m.Name), word(c.sightings[0].Label), f.Dir, f.Platform)
	return naming.Render(template, f)
}

// wantedName is as in [Change]. It is "" for a context that has that name, or has
// met the template before: then it was renamed on purpose.
func (p *planner) wantedName(c *context, before mark.Mark) string {
	if p.Name == "" || slices.ContainsFunc(before.Claims, func(claim mark.Claim) bool { return claim.Recipe.Name == p.Name }) {
		return ""
	}
	name, err := p.render(c, p.Name)
	if err != nil || name == c.name || strings.HasPrefix(c.name, name+"-") && p.config.Contexts[name] != nil {
		return ""
	}
	return name
}

// lastFairRound is the last in which a name that two want goes to neither.
const lastFairRound = 4

// candidate returns the name that n tries in the given round, or "" to sit it out.
func (n *newcomer) candidate(round int) string {
	m := n.mark
	join := func(parts ...string) string {
		words := []string{n.base}
		for _, part := range parts {
			if part = naming.Word(part); part != "" {
				words = append(words, part)
			}
		}
		return strings.Join(words, "-")
	}
	sum := sha256.Sum256([]byte(m.ID + string(m.Fingerprints[0])))
	hash := hex.EncodeToString(sum[:3])
	// Where there is no cloud address, the workspace is what tells namesakes apart.
	inWorkspace := ""
	switch {
	case m.Identity().ID() != "":
	case n.workspace == backend.DefaultWorkspace:
		inWorkspace = n.base
	case n.workspace != "":
		inWorkspace = join(n.workspace)
	}
	names := []string{n.base, inWorkspace, join(m.Region), join(m.Region, cmp.Or(m.Group, m.Account)), join(m.Region, hash)}
	switch {
	case round > lastFairRound:
		return join(m.Region, hash, strconv.Itoa(round))
	case round > 1 && slices.Contains(names[:round], names[round]):
		return ""
	default:
		return names[round]
	}
}

// assignNames gives each newcomer the shortest of its names that no other
// wants, so that the outcome does not depend on their order.
func assignNames(newcomers []*newcomer, taken func(string) bool) {
	given := map[string]bool{}
	for round := 0; len(newcomers) > 0; round++ {
		wanted := map[string]int{}
		for _, n := range newcomers {
			wanted[n.candidate(round)]++
		}
		var waiting []*newcomer
		for _, n := range newcomers {
			name := n.candidate(round)
			if name == "" || taken(name) || given[name] || wanted[name] > 1 && round <= lastFairRound {
				waiting = append(waiting, n)
				continue
			}
			n.name, given[name] = name, true
		}
		newcomers = waiting
	}
}
