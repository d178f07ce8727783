package wiring

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
)

// This file tells the cluster of a kubeconfig whose text is not known yet.

// isKubeconfigOfOneCluster reports whether a text is sure to lead to the cluster that it comes from.
func (p *Provider) isKubeconfigOfOneCluster(text tfeval.Value) bool {
	if len(text.Origins) == 1 && isWholeKubeconfig(text.Origins[0]) {
		return true
	}
	return slices.ContainsFunc(text.Origins, isEndpoint) && p.encodesOneServer()
}

// isWholeKubeconfig reports whether an origin is the kubeconfig that a cluster gives out, decoded at most.
func isWholeKubeconfig(origin tfeval.Origin) bool {
	attributes := []string{
		"content", "credentials.raw", "kube_admin_config_raw", "kube_config", "kube_config.raw_config",
		"kube_config_raw", "kube_config_yaml", "kubeconfig", "kubeconfig.config_file", "kubeconfig_raw",
	}
	isUnchanged := origin.Via == "" || origin.Via == "base64decode"
	return origin.IsCluster() && isUnchanged && slices.Contains(attributes, origin.Path)
}

func isEndpoint(origin tfeval.Origin) bool {
	host := strings.ReplaceAll(origin.Shape().Host, "[0]", "")
	return host != "" && origin.Path == host
}

// encodesOneServer reports whether the text is encoded from an object that is written
// out, and whose only cluster has its server from a resource or a module.
func (p *Provider) encodesOneServer() bool {
	written := p.resolve(p.Block.Arguments[p.Spec.Name(KubeconfigText)].Expr)
	call, isCall := written.(*hclsyntax.FunctionCallExpr)
	if !isCall || len(call.Args) != 1 || call.Name != "yamlencode" && call.Name != "jsonencode" {
		return false
	}
	clusters := tfconfig.Items(p.field(call.Args[0], "clusters"))
	if len(clusters) != 1 {
		return false
	}
	server := p.field(p.field(clusters[0], "cluster"), "server")
	if server == nil {
		return false
	}
	mayBeAnything := func(t hcl.Traversal) bool { return slices.Contains([]string{"var", "local", "each"}, t.RootName()) }
	references := server.Variables()
	return len(references) == 1 && !mayBeAnything(references[0])
}

// field returns the expression that an object, which is written out, has under a name. Otherwise it returns nil.
func (p *Provider) field(object hclsyntax.Expression, name string) hclsyntax.Expression {
	for _, pair := range tfconfig.Pairs(p.resolve(object)) {
		if tfconfig.LiteralString(pair.KeyExpr) == name {
			return p.resolve(pair.ValueExpr)
		}
	}
	return nil
}

// resolve replaces a reference to one of the module's locals by that local's expression.
func (p *Provider) resolve(expr hclsyntax.Expression) hclsyntax.Expression {
	// The limit ends locals that refer to each other.
	for range 8 {
		reference, isReference := expr.(*hclsyntax.ScopeTraversalExpr)
		if !isReference || len(reference.Traversal) != 2 || reference.Traversal.RootName() != "local" {
			break
		}
		names := tfconfig.Names(reference.Traversal)
		expr = p.Module.Code.Locals[names[len(names)-1]].Expr
	}
	return expr
}
