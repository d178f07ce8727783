package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

func sameApply(w *wiring) []Finding {
	if !w.cluster.isMade() {
		return nil
	}
	f := Finding{
		Severity: Note, Terraform: w.symptom(),
		Message: fmt.Sprintf("%s reaches %s, which this root makes. That works until a plan replaces the cluster.", w.Address, w.cluster),
		Advice:  "Keep the cluster and its contents in two stacks. The second reads variables, as hcl --style variables prints.",
		Fix:     w.rewire(ref{Identity: w.cluster.Identity, isEntra: w.cluster.isEntra}),
	}
	const needs = "%s needs the API while planning, and %s is made by this same root."
	for _, user := range w.Users {
		// An import is done with once it is applied, so it is sound if the cluster is there now.
		if block := w.root.importOf(user); block != nil && user.Certain && w.Target.Kind == AfterApply {
			f.Severity, f.at, f.Terraform = Error, block.At, "default cluster has no server defined"
			f.Message = fmt.Sprintf(needs, "The import of "+user.Address, w.cluster)
		} else if user.Type() == "kubernetes_manifest" && user.IsManaged() && user.Certain && f.Severity != Error {
			f.Severity, f.at, f.Terraform = Error, place(user), "Failed to construct REST client: cannot create REST client: no client config"
			f.Message = fmt.Sprintf(needs, user.Address, w.cluster)
		}
	}
	return []Finding{f}
}

func (r *Root) importOf(resource *tfeval.Resource) *tfconfig.Block {
	var words []string
	for m := resource.Module; m.Parent != nil; m = m.Parent {
		words = slices.Insert(words, 0, "module", m.Call.Labels[0])
	}
	want := strings.Join(append(words, resource.Block.Labels...), ".")
	for _, block := range r.eval.Code.Imports {
		if withoutIndexes(string(block.Arguments["to"].Source)) == want && resource.IsManaged() {
			return block
		}
	}
	return nil
}

func withoutIndexes(address string) string {
	depth := 0
	return strings.Map(func(c rune) rune {
		if c == '[' {
			depth++
		}
		keep := depth == 0 && c != '"'
		if c == ']' {
			depth--
		}
		if !keep {
			return -1
		}
		return c
	}, address)
}
