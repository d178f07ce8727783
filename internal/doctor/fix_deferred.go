package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/hcledit"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// stopWaiting makes a provider do without a data source whose read can be put off. The resource
// that makes the same cluster may be nil.
func (x *patch) stopWaiting(p *wiring.Provider, source, made *tfeval.Resource) {
	switch {
	case source.Type() == wiring.EKSTokenType:
		x.leave(whyTokenStays(p, source))
		x.changeProvider(p, tokenToLogin(p, p.Wiring.ClusterOf(source), source))
		x.caution = needsLoginProgram
	case made == nil || !alwaysReadsMade(p.Wiring, source, made):
		x.leave("choose whether the cluster is always there before this root is applied; if so, give the data source plain names")
	case canStandIn(p, made, source):
		x.replaceReferences(p, source, made)
	default:
		x.readOutputsInstead(p, source, made)
	}
}

// alwaysReadsMade reports whether a data source reads the cluster that a resource makes, whatever the variables are.
func alwaysReadsMade(w *wiring.Wiring, source, made *tfeval.Resource) bool {
	read := source.Place()
	own := made.Place()
	isElsewhere := differ(read.Group, own.Group) || differ(read.Region, own.Region) || differ(read.Account, own.Account)
	if isElsewhere || source.Provider() != made.Provider() {
		return false
	}
	if source.Named() == made {
		return !strings.Contains(string(source.Block.Arguments["name"].Source), "?")
	}
	isWrittenAlike := source.Module == made.Module && slices.Equal(source.Block.Arguments["name"].Source, made.Block.Arguments["name"].Source)
	return isWrittenAlike || !read.IsFromVariable && !own.IsFromVariable && isOnlyCluster(w, made)
}

// replaceReferences puts a resource in the place of its data source, in a provider's block and in the locals that it reads.
func (x *patch) replaceReferences(p *wiring.Provider, source, made *tfeval.Resource) {
	waiting := argumentsIn(p.Block)
	locals := p.Module.Code.Locals
	isSeen := map[string]bool{}
	for i := 0; i < len(waiting); i++ {
		argument := waiting[i]
		for _, reference := range argument.Expr.Variables() {
			words := tfconfig.Names(reference)
			if len(words) > 1 && words[0] == "local" && locals[words[1]].Expr != nil && !isSeen[words[1]] {
				isSeen[words[1]] = true
				waiting = append(waiting, locals[words[1]])
			}
			if len(words) < 3 || strings.Join(words[:3], ".") != source.Block.Address() {
				continue
			}
			at := hcledit.SpanOf(reference[:3].SourceRange())
			f := x.open(argument.At)
			if f == nil || f.Text(at) != source.Block.Address() {
				x.leave(notWrittenOut)
				return
			}
			x.add(f.Replace(at, made.Block.Address()))
		}
	}
}

func argumentsIn(b *tfconfig.Block) []tfconfig.Argument {
	var all []tfconfig.Argument
	for _, argument := range b.Arguments {
		all = append(all, argument)
	}
	for _, nested := range b.Blocks {
		all = append(all, argumentsIn(nested)...)
	}
	return all
}

// readOutputsInstead takes the host, the CA and the certificate from the module that makes the cluster.
func (x *patch) readOutputsInstead(p *wiring.Provider, source, made *tfeval.Resource) {
	fresh, obstacle := connectingSettings(p, p.Wiring.ClusterOf(made))
	if !isOnlyCluster(p.Wiring, made) && !alwaysReads(p, source) {
		obstacle = cmp.Or(obstacle, "its cluster may differ between environments, so take the settings from the resource by hand")
	}
	x.leave(obstacle)
	shape := source.Shape()
	paths := map[wiring.Setting]string{wiring.Host: shape.Host, wiring.CA: shape.CA, wiring.ClientCertificate: shape.Certificate, wiring.ClientKey: shape.Key}
	x.changeProvider(p, func(code providerCode) bool {
		for setting, path := range paths {
			given := p.Given(setting)
			if len(given.Origins) != 1 || given.Origins[0].Resource != source {
				continue
			}
			replacement := fresh.find(p.Spec.Name(setting))
			if replacement == nil || !given.Is(source, path, given.Origins[0].Via) {
				return false
			}
			code.set(setting, replacement.value)
		}
		return true
	})
}
