package snippet

import (
	"cmp"
	"errors"
	"slices"
)

// This file has what only the flux provider needs.

const fluxGitName = "flux_git"

// fluxGitVariable declares flux's repository, without which the provider refuses
// to start. No context tells which that is, so the variable has no default.
func fluxGitVariable() item {
	const description = "The git argument of the flux provider: the repository's url, and its login in ssh or http."
	return block("variable", []string{fluxGitName},
		argument("description", quote(description)),
		argument("type", "any"),
		argument("sensitive", "true"),
	)
}

func (w *wiring) fluxBody() []item {
	git := cmp.Or(w.options.FluxGit, "var."+fluxGitName)
	return []item{block("kubernetes", nil, w.settings...).asObject(), argument("git", expr(git))}
}

// checkFlux refuses the style that is being tried if flux is asked for, and cannot be given it.
func (w *wiring) checkFlux() error {
	switch {
	case !slices.Contains(w.options.Providers, Flux):
		return nil
	case w.style != Context && w.Cluster.TLSServerName != "":
		return errors.New("it has a TLS server name, which a flux block cannot")
	case w.style == Context && !slices.IsSorted(w.Files):
		return errors.New("it is spread over several files, whose order a flux block cannot keep")
	default:
		return nil
	}
}
