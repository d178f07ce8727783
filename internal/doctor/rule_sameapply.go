package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/same"
	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func sameApply(p *wiring.Provider) []Finding {
	if !p.Cluster.IsMade() {
		return nil
	}
	// Without its resource, the cluster gets a block that reads variables.
	fromOtherStack := wiring.Cluster{Facts: same.Facts{Identity: p.Cluster.Identity}, UsesEntra: p.Cluster.UsesEntra}
	f := Finding{
		Severity:  Note,
		Message:   fmt.Sprintf("%s reaches %s, which this root makes. That works until a plan replaces the cluster.", p.Address, p.Cluster),
		Terraform: p.Spec.NoHostError,
		Advice:    "Keep the cluster and its contents in two stacks. The second reads variables, as hcl --style variables prints.",
		Fix:       rewire(p, fromOtherStack),
	}

	const needsAPI = "%s needs the API while planning, and %s is made by this same root."
	for _, user := range p.Users {
		if !user.IsManaged() || !user.Certain {
			continue
		}
		importBlock := importOf(p.Wiring, user)
		switch {
		case importBlock != nil && p.Target.Kind == wiring.AfterApply:
			// An import is done with once it is applied, so it is sound if the cluster is there now.
			f.Severity = Error
			f.at = importBlock.At
			f.Message = fmt.Sprintf(needsAPI, "The import of "+user.Address, p.Cluster)
			f.Terraform = "default cluster has no server defined"
		case user.Type() == "kubernetes_manifest" && f.Severity != Error:
			f.Severity = Error
			f.at = wiring.PlaceInRoot(user)
			f.Message = fmt.Sprintf(needsAPI, user.Address, p.Cluster)
			f.Terraform = "Failed to construct REST client: cannot create REST client: no client config"
		}
	}
	return []Finding{f}
}

// importOf returns the import block for any instance of a resource, or nil.
func importOf(w *wiring.Wiring, resource *tfeval.Resource) *tfconfig.Block {
	words := slices.Clone(resource.Block.Labels)
	for m := resource.Module; !m.IsRoot(); m = m.Parent {
		words = slices.Insert(words, 0, "module", m.Call.Labels[0])
	}
	address := strings.Join(words, ".")
	for _, block := range w.Root.Code.Imports {
		if withoutIndexes(string(block.Arguments["to"].Source)) == address {
			return block
		}
	}
	return nil
}

// withoutIndexes drops an address's brackets with all that is in them, and the quotes that JSON puts around it.
func withoutIndexes(address string) string {
	var out strings.Builder
	depth := 0
	for _, c := range address {
		switch {
		case c == '[':
			depth++
		case c == ']':
			depth--
		case depth == 0 && c != '"':
			out.WriteRune(c)
		}
	}
	return out.String()
}
