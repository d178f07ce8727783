package plan

import (
	"cmp"
	"slices"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/discover"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// newcomer is a context in the making.
type newcomer struct {
	*context

	// base is the name that it would like.
	base            string
	twin, workspace string
}

// welcome gives a context to each cluster that has none.
func (p *planner) welcome() {
	var named, unnamed []*newcomer
	for _, seen := range p.newcomers {
		switch n, err := p.prepare(seen); {
		case !p.admits(n.context, n.base), p.unready[n.mark.ID]: // which the cloud's skip reports
		case err != nil:
			p.report(Skipped, "", seen[0].Identity, seen[0].Origin, err)
		case n.name != "":
			named = append(named, n)
			p.dropTwin(n.name)
		default:
			unnamed = append(unnamed, n)
		}
	}
	synced := slices.DeleteFunc(slices.Clone(p.contexts), func(c *context) bool { return c.outcome.Action == "" })
	synced = append(synced, p.enter(named, unnamed)...)
	p.enter(nil, p.variants(synced))
}

// enter writes the contexts of newcomers.
func (p *planner) enter(named, unnamed []*newcomer) (entered []*context) {
	assignNames(unnamed, func(name string) bool { return p.config.Contexts[name] != nil })

	for _, n := range slices.Concat(named, unnamed) {
		action, twin, hint := Adopted, "", p.hintFor(n)
		if p.config.Contexts[n.name] == nil {
			action, twin = Added, n.twin
			p.config.Contexts[n.name] = api.NewContext()
		}
		// prepare has shown that this succeeds.
		n.outcome, _ = p.write(n.context, n.sightings[0], true)
		p.settle(n.context)
		p.saveMark(n.context)
		n.outcome.Action, n.outcome.Parts, n.outcome.Twin, n.outcome.Hint = action, nil, twin, hint
		n.outcome.Claim = p.claimOf(n.sightings[0].Origin)
		p.changes, entered = append(p.changes, n.outcome), append(entered, n.context)
	}
	return entered
}

// hintFor says what a user may not expect of a new context.
func (p *planner) hintFor(n *newcomer) error {
	if _, user := p.entries(n.name); user != nil && user.Exec != nil {
		if _, known := platform.Recognise(user.Exec); !known {
			return problem.New("%s no longer logs in through %s", n.name, user.Exec.Command).
				Try("choose who logs in with sync's flags, such as --aws-profile; or run: kubectl tfctx undo")
		}
	}
	if entry := p.config.Contexts[n.base]; entry != nil && n.name != n.base && n.sightings[0].Source.Key == discover.Anonymous {
		if old, status := mark.Read(entry.Extensions); status == mark.Ours && old.Identity() == n.mark.Identity() {
			return problem.New("%s may be %s rebuilt; piped outputs without a cloud ID cannot show that", n.name, n.base).
				Try("if so, run: kubectl tfctx forget " + plain.Shell(n.base))
		}
	}
	return nil
}

// prepare checks that a cluster can have a context, so that one which cannot
// takes no part in naming.
func (p *planner) prepare(seen cluster.Cluster) (*newcomer, error) {
	s := seen[0]
	n := &newcomer{context: &context{sightings: seen, mark: mark.Mark{ID: localID(s)}}, twin: p.twin(s)}
	n.learn(s)
	if other, ok := p.unreadable[n.mark.ID]; ok {
		return n, problem.New("its context %q has a mark that this version cannot read", other).
			Try("upgrade kubectl tfctx, or remove the context with kubectl config delete-context")
	}
	if key := p.absent[n.mark.ID]; key != "" {
		return n, problem.New("the state is behind: %s has no such cluster", key).Run("terraform apply -refresh-only")
	}
	var err error
	source := p.sources[n.described().Source.Key]
	recipe, _ := p.recipe(source, n.subject(), true)
	general, _ := p.chosen(n.context)
	n.workspace = source.Workspace
	if n.base, err = p.render(n.context, cmp.Or(p.Name, recipe.Name, general.Name)); err != nil {
		return n, err
	}
	if n.isNew = !p.Adopt || n.twin == ""; !n.isNew {
		n.name = n.twin
		n.mark.SetOptions(p.inherited(n.twin, s))
	}
	_, err = p.access(n.context, s)
	return n, err
}

// localID is the ID of a cluster that has no cloud address. It is made once,
// and stays when the resource or its state moves.
func localID(s cluster.Sighting) string {
	id := s.Source.Key + "#" + s.Address
	if s.Source.Key == discover.Anonymous {
		id += "#" + string(s.Fingerprints()[0])
	}
	return id
}

// inherited returns the choices that an unmarked context embodies, so that
// adopting it changes neither who logs in nor where.
func (p *planner) inherited(name string, s cluster.Sighting) platform.Options {
	server, user := p.entries(name)
	var o platform.Options
	if user != nil {
		if old, ok := platform.Recognise(user.Exec); ok && old.Options.Check() == nil {
			o = old.Options
		}
		admin := s.Access.Admin
		o.Admin = admin.Usable() && user.Token == admin.Token && slices.Equal(user.ClientCertificateData, admin.Certificate)
	}
	for _, endpoint := range []platform.Endpoint{"", platform.Public, platform.Private, platform.DNS} {
		if url, err := platform.Server(s, platform.Options{Endpoint: endpoint}); err == nil && cluster.SameServer(url, server.Server) {
			o.Endpoint = endpoint
			break
		}
	}
	return o
}

// dropTwin takes an adopted context off the list of unmarked ones.
func (l *ledger) dropTwin(name string) {
	server, _ := l.entries(name)
	key := serverKey(server.Server)
	l.unmarked[key] = slices.DeleteFunc(l.unmarked[key], func(other string) bool { return other == name })
}
