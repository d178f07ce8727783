package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/naming"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// renderName returns the name that a template gives a context.
func (p *planner) renderName(c *context, template string) (string, error) {
	from := p.sourceOf(c)
	fields := naming.Fields{
		Platform:  naming.Word(string(c.mark.Platform)),
		Region:    naming.Word(c.mark.Region),
		Account:   naming.Word(c.mark.Account),
		Group:     naming.Word(c.mark.Group),
		Workspace: naming.Word(from.Workspace),
		Env:       naming.Word(from.Env),
	}
	if from.Dir != "" {
		fields.Dir = naming.Word(filepath.Base(from.Dir))
		fields.Parent = naming.Word(filepath.Base(filepath.Dir(from.Dir)))
	}
	fields.Name = cmp.Or(naming.Word(c.mark.Name), naming.Word(c.sightings[0].Label), fields.Dir, fields.Platform)
	return naming.Render(template, fields)
}

// wantedName returns the name that --name would give an existing context, or ""
// if there is no reason to tell the user.
func (p *planner) wantedName(c *context) string {
	// A context that has met this template before was renamed on purpose.
	hasMetTemplate := slices.ContainsFunc(c.storedMark.Claims, func(claim mark.Claim) bool { return claim.Recipe.Name == p.Name })
	if p.Name == "" || hasMetTemplate {
		return ""
	}
	name, err := p.renderName(c, p.Name)
	if err != nil || name == c.name {
		return ""
	}
	hasClashSuffix := strings.HasPrefix(c.name, name+"-") && p.config.Contexts[name] != nil
	if hasClashSuffix {
		return ""
	}
	return name
}

// assignNames gives each new context the shortest of its names that is free. It
// goes in rounds, from the shortest names to the longest. A name that two want
// in one round goes to neither, so that the outcome does not depend on their order.
func (p *planner) assignNames(unnamed []*newContext) {
	given := map[string]bool{}
	for round := 0; len(unnamed) > 0; round++ {
		wantedBy := map[string]int{}
		for _, n := range unnamed {
			wantedBy[n.nameInRound(round)]++
		}
		var waiting []*newContext
		for _, n := range unnamed {
			name := n.nameInRound(round)
			isTaken := given[name] || p.config.Contexts[name] != nil
			// Numbered names go to whoever comes first, or the rounds would never end.
			isContested := wantedBy[name] > 1 && round < firstNumberedRound
			if name == "" || isTaken || isContested {
				waiting = append(waiting, n)
				continue
			}
			n.name = name
			given[name] = true
		}
		unnamed = waiting
	}
}

// firstNumberedRound is the round from which names end in a number.
const firstNumberedRound = 5

// nameInRound returns the name that a context tries in a round, or "" if it has no new one to try.
func (n *newContext) nameInRound(round int) string {
	sum := sha256.Sum256([]byte(n.mark.ID + string(n.mark.Fingerprints[0])))
	hash := hex.EncodeToString(sum[:3])
	if round >= firstNumberedRound {
		return n.nameWith(n.mark.Region, hash, strconv.Itoa(round))
	}
	names := [firstNumberedRound]string{
		n.baseName,
		n.nameWithWorkspace(),
		n.nameWith(n.mark.Region),
		n.nameWith(n.mark.Region, cmp.Or(n.mark.Group, n.mark.Account)),
		n.nameWith(n.mark.Region, hash),
	}
	// The default workspace may try the base name again, once the others have moved on.
	if round > 1 && slices.Contains(names[:round], names[round]) {
		return ""
	}
	return names[round]
}

// nameWithWorkspace is for a cluster that has no cloud address to tell it from its namesakes.
func (n *newContext) nameWithWorkspace() string {
	switch {
	case n.mark.Identity().ID() != "" || n.workspace == "":
		return ""
	case n.workspace == tfconfig.DefaultWorkspace:
		return n.baseName
	default:
		return n.nameWith(n.workspace)
	}
}

func (n *newContext) nameWith(suffixes ...string) string {
	words := []string{n.baseName}
	for _, suffix := range suffixes {
		if word := naming.Word(suffix); word != "" {
			words = append(words, word)
		}
	}
	return strings.Join(words, "-")
}
