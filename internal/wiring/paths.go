package wiring

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// This file finds which kubeconfig files a provider reads.

// kubeconfigPaths returns the files that the provider reads, and the variable if they come from one.
func (p *Provider) kubeconfigPaths() (paths []tfeval.Value, variable string) {
	if p.inline != nil {
		return nil, ""
	}
	if p.Spec.FindsKubeconfigAsKubectl {
		return p.pathsOfKubectl()
	}
	if p.Spec.HasDefaultKubeconfig() {
		load := p.Effective(LoadKubeconfig)
		if !load.IsKnown() {
			return []tfeval.Value{load}, ""
		}
		if load.Text() == "false" {
			return nil, ""
		}
	}

	if path := p.Effective(KubeconfigPath); !path.IsEmpty() {
		return []tfeval.Value{path}, p.VariableFor(KubeconfigPath)
	}
	list := p.Given(KubeconfigPaths)
	if !list.IsKnown() {
		return []tfeval.Value{list}, ""
	}
	if !list.IsEmpty() && !p.Spec.HasDefaultKubeconfig() {
		return p.inOrderOfReading(list.Items()), ""
	}
	if p.ignoresVariables() {
		return nil, ""
	}

	for _, name := range p.Spec.KubeconfigVariables {
		if path := p.getenv(name); path != "" {
			return []tfeval.Value{tfeval.Text(path)}, name
		}
	}
	if p.Spec.HasDefaultKubeconfig() {
		return []tfeval.Value{tfeval.Text(p.Spec.DefaultKubeconfig)}, ""
	}
	return p.pathsIn(p.Spec.KubeconfigListVariable)
}

// pathsIn returns the files that a variable lists, and its name if there are any.
func (p *Provider) pathsIn(name string) (paths []tfeval.Value, variable string) {
	for _, path := range filepath.SplitList(p.getenv(name)) {
		paths = append(paths, tfeval.Text(path))
		variable = name
	}
	return paths, variable
}

func (p *Provider) pathsOfKubectl() (paths []tfeval.Value, variable string) {
	if p.getenv("KUBECONFIG") == "" {
		return []tfeval.Value{tfeval.Text(p.Spec.DefaultKubeconfig)}, ""
	}
	return p.pathsIn("KUBECONFIG")
}

func (p *Provider) inOrderOfReading(paths []tfeval.Value) []tfeval.Value {
	if p.Spec.SortsKubeconfigPaths {
		slices.SortFunc(paths, func(a, b tfeval.Value) int { return strings.Compare(a.Text(), b.Text()) })
	}
	return paths
}
