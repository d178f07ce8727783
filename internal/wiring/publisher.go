package wiring

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// checkPublisher returns a gap if the provider only has the same name as the one that its row describes.
func (p *Provider) checkPublisher() tfeval.Gap {
	if len(p.Spec.Publishers) == 0 {
		return tfeval.Gap{}
	}
	// A module may name the source of a provider that the root says nothing of.
	modules := []*tfeval.Module{p.Module}
	for _, user := range p.Users {
		if !slices.Contains(modules, user.Module) {
			modules = append(modules, user.Module)
		}
	}
	for _, m := range modules {
		name := m.Code.NameOf(p.Type)
		if m == p.Module {
			name = p.Name
		}
		source := strings.ToLower(p.Wiring.sourceIn(m.Code, name))
		publisher := path.Base(path.Dir(source))
		if source != "" && !slices.Contains(p.Spec.Publishers, publisher) {
			return tfeval.Gap{Reference: source, Reason: "is not " + p.Spec.Publishers[0] + "/" + p.Type + ", and may have other settings"}
		}
	}
	return tfeval.Gap{}
}

// sourceIn returns the source that a module requires under a local name, or "".
func (w *Wiring) sourceIn(m *tfconfig.Module, name string) string {
	if m.Required[name].Type == "" {
		return ""
	}
	for _, entry := range w.Code.Files.List(m.Dir) {
		extension := filepath.Ext(strings.TrimSuffix(entry.Name(), ".json"))
		if extension != ".tf" && extension != ".tofu" {
			continue
		}
		// A file that cannot be parsed has been reported as a fault.
		body, _ := tfconfig.Parse(w.Code.Files, filepath.Join(m.Dir, entry.Name()))
		for _, terraform := range tfconfig.BlocksIn(body, "terraform") {
			if source := requiredSource(terraform.Body, name); source != "" {
				return source
			}
		}
	}
	return ""
}

func requiredSource(terraform hcl.Body, name string) string {
	for _, block := range tfconfig.BlocksIn(terraform, "required_providers") {
		entries, _ := block.Body.JustAttributes()
		if entries[name] == nil {
			continue
		}
		pairs, _ := hcl.ExprMap(entries[name].Expr)
		for _, pair := range pairs {
			if tfconfig.LiteralString(pair.Key) == "source" {
				return tfconfig.LiteralString(pair.Value)
			}
		}
	}
	return ""
}
