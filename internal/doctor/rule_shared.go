package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

func sharedProvider(w *wiring) []Finding {
	var modules []*tfeval.Module
	var clusters []ref
	var names []string
	chosen, writesAuth := true, false
	for _, user := range w.Users {
		m, made := w.root.maker(user)
		if m == nil || !user.IsManaged() || !user.Certain {
			continue
		}
		writesAuth = writesAuth || user.Block.Labels[1] == "aws_auth" || user.Config.Get("metadata").Get("name").Text() == "aws-auth"
		chosen = chosen && (m.IsPassed(w.Type) || user.Block.Has("provider"))
		if c := w.root.refTo(made); !slices.ContainsFunc(clusters, c.is) {
			modules, clusters, names = append(modules, m), append(clusters, c), append(names, m.Address)
		}
	}
	if len(modules) < 2 || w.Target.Kind == Unconfigured {
		return nil
	}
	f := Finding{
		Severity: Error, Terraform: `configmaps "aws-auth" already exists`,
		Message: fmt.Sprintf("%s each make a cluster, and all write through %s, which reaches only one.", problem.All(names), w.Address),
		Advice:  "Give each call a provider for its own cluster.",
	}
	isThird := w.Target.Kind != Environment && !slices.ContainsFunc(clusters, func(c ref) bool { return !c.differs(w.cluster) })
	if isThird && !writesAuth || chosen && !slices.ContainsFunc(clusters, w.cluster.is) {
		f.Severity, f.Message = Note, f.Message+" That is none of theirs, and may be a hub that they register with."
	}
	var fixes []string
	for i, m := range modules {
		if top := m.Top(); top.Call.Has("count") || top.Call.Has("for_each") || slices.ContainsFunc(modules[:i], top.Contains) {
			f.Advice = "The instances of one call cannot have different providers. Move what they write to a stack for each cluster, with this block."
			fixes = []string{w.rewire(ref{Identity: clusters[i].Identity})}
			break
		}
		fixes = append(fixes, w.root.supply(m.Top(), clusters[i], w.Type))
	}
	f.Fix = strings.Join(fixes, "\n")
	return []Finding{f}
}
