package plan

import (
	"cmp"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/source"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// newContext is a context that this sync is about to add or adopt.
type newContext struct {
	*context

	// baseName is the name that it gets unless that is taken.
	baseName string
	// workspace is the environment or the workspace of its state, which may have to tell it from a namesake.
	workspace string
	// unmanagedDuplicate is as in [Change].
	unmanagedDuplicate string
}

// addContexts gives a context to each cluster that has none, and then adds the
// variants that the settings ask for.
func (p *planner) addContexts() {
	var adopted, added []*newContext
	for _, sighted := range p.newClusters {
		n, err := p.prepare(sighted)
		if !p.passesFilters(n.context, n.baseName) {
			continue
		}
		// The cloud scan has already reported this cluster as not ready.
		if p.notReady[n.mark.ID] {
			continue
		}
		prunedErr := p.checkNotPruned(sighted[0])
		switch {
		case err == nil && prunedErr != nil:
			p.report(OutOfDate, "", sighted[0].Identity, sighted[0].Origin, prunedErr)
		case err != nil:
			p.report(Skipped, "", sighted[0].Identity, sighted[0].Origin, err)
		case n.isNew:
			added = append(added, n)
		default:
			adopted = append(adopted, n)
			p.adopted[n.name] = true
		}
	}

	var synced []*context
	for _, c := range p.ours {
		if c.isSynced() {
			synced = append(synced, c)
		}
	}
	p.assignNames(added)
	for _, n := range slices.Concat(adopted, added) {
		p.writeNew(n)
		synced = append(synced, n.context)
	}

	variants := p.missingVariants(synced)
	p.assignNames(variants)
	for _, n := range variants {
		p.writeNew(n)
	}
}

// prepare checks that a cluster can have a context, so that one which cannot takes
// no part in naming. It returns the context even with an error, for the filters.
func (p *planner) prepare(sighted cluster.Cluster) (*newContext, error) {
	best := sighted[0]
	c := &context{sightings: sighted, mark: mark.Mark{ID: localID(best)}}
	c.recordSighting(best)
	n := &newContext{context: c, workspace: cmp.Or(p.sourceOf(c).Env, p.sourceOf(c).Workspace), unmanagedDuplicate: p.unmanagedDuplicate(best)}

	if other := p.unreadableContext(c.mark.ID); other != "" {
		return n, problem.New("its context %q has a mark that this version cannot read", other).
			Try("upgrade kubectl tfctx, or remove the context with kubectl config delete-context")
	}
	if cloudKey := p.absentFrom[c.mark.ID]; cloudKey != "" {
		return n, problem.New("the state is behind: %s has no such cluster", cloudKey).Run("terraform apply -refresh-only")
	}

	recipe, _ := recipeFor(p.sourceOf(c), c.filterSubject())
	var err error
	n.baseName, err = p.renderName(c, cmp.Or(p.Name, recipe.Name, p.clusterChoices(c).Name))
	if err != nil {
		return n, err
	}

	adopting := p.Adopt && n.unmanagedDuplicate != ""
	c.isNew = !adopting
	if adopting {
		c.name = n.unmanagedDuplicate
		c.mark.SetOptions(p.optionsToAdopt(c.name, best))
		p.adoptWrapper(c)
	}
	_, err = p.accessFor(c, best)
	return n, err
}

// localID returns the ID of a cluster that has no cloud address. It is made
// once, and stays when the resource or its state moves.
func localID(s cluster.Sighting) string {
	id := s.Source.Key + "#" + s.Address
	if s.Source.Key == source.Stdin {
		id += "#" + string(s.Fingerprints()[0])
	}
	return id
}

// optionsToAdopt returns the choices that another tool's context embodies, so
// that adopting it changes neither who logs in nor where.
func (p *planner) optionsToAdopt(name string, s cluster.Sighting) platform.Options {
	clusterEntry, user := p.entriesOf(name)
	var options platform.Options
	if user != nil {
		login, recognised := platform.Recognise(user.Exec)
		if recognised && login.Options.Check() == nil {
			options = login.Options
		}
		admin := s.Access.Admin
		options.Admin = admin.Usable() && user.Token == admin.Token && slices.Equal(user.ClientCertificateData, admin.Certificate)
	}
	for _, endpoint := range []platform.Endpoint{"", platform.Public, platform.Private, platform.DNS, platform.Gateway} {
		server, err := platform.Server(s, platform.Options{Endpoint: endpoint})
		if err == nil && cluster.SameServer(server, clusterEntry.Server) {
			options.Endpoint = endpoint
			break
		}
	}
	return options
}

// writeNew writes a context that has been prepared and named.
func (p *planner) writeNew(n *newContext) {
	// The hint is about the entries that the write replaces.
	hint := cmp.Or(p.replacedLoginHint(n), p.possibleRebuildHint(n))
	adopting := p.adopted[n.name]
	if !adopting {
		p.config.Contexts[n.name] = api.NewContext()
	}
	best := n.sightings[0]
	// Preparing the context has shown that the write succeeds.
	change, _ := p.writeSighting(n.context, best)
	p.updateClaims(n.context)
	p.applyProtection(n.context, &change)
	p.saveMark(n.context)
	p.History.ForgetPruned(best.Fingerprints())

	change.Action = Adopted
	if !adopting {
		change.Action = Added
		change.UnmanagedDuplicate = n.unmanagedDuplicate
	}
	change.Parts = nil
	change.Hint = cmp.Or(hint, change.Hint)
	change.Claim = p.claimOf(best.Origin)
	p.changes = append(p.changes, change)
}

// replacedLoginHint warns that adopting a context drops a login program that we do not know, or a wrapper that cannot be kept.
func (p *planner) replacedLoginHint(n *newContext) error {
	_, user := p.entriesOf(n.name)
	if user == nil || user.Exec == nil {
		return nil
	}
	login, recognised := platform.Recognise(user.Exec)
	dropsWrapper := len(login.Wrapper) > 0 && len(n.mark.Wrapper) == 0
	if recognised && !dropsWrapper {
		return nil
	}
	return problem.New("%s no longer logs in through %s", n.name, user.Exec.Command).
		Try("choose who logs in with sync's flags, such as --aws-profile; or run: kubectl tfctx undo")
}

// possibleRebuildHint points at the context of ours that has the name which a piped cluster wanted.
func (p *planner) possibleRebuildHint(n *newContext) error {
	namesake := p.config.Contexts[n.baseName]
	if namesake == nil || n.name == n.baseName || n.sightings[0].Source.Key != source.Stdin {
		return nil
	}
	old, status := mark.Read(namesake.Extensions)
	if status != mark.Ours || old.Identity() != n.mark.Identity() {
		return nil
	}
	return problem.New("%s may be %s rebuilt; piped outputs without a cloud ID cannot show that", n.name, n.baseName).
		Try("if so, run: kubectl tfctx forget " + plain.Shell(n.baseName))
}
