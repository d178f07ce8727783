package planfile

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// ProviderCode writes the root's provider blocks, which is all the code that JSON
// settles. A word stands in for each value that is no constant. The map says what each of those refers to.
func (s *Summary) ProviderCode() (code []byte, standIns map[string]string) {
	file := hclwrite.NewEmptyFile()
	standIns = map[string]string{}
	required := file.Body().AppendNewBlock("terraform", nil).Body().AppendNewBlock("required_providers", nil).Body()
	for _, key := range slices.Sorted(maps.Keys(s.Providers)) {
		p := s.Providers[key]
		if p.Module != "" || !hclsyntax.ValidIdentifier(p.Name) {
			continue
		}
		requirement := map[string]cty.Value{"source": cty.StringVal(cmp.Or(p.Source, p.Name))}
		// Only helm before version 3 has its settings in a block.
		if _, isBlock := p.Expressions.nested("kubernetes"); isBlock && p.providerType() == "helm" {
			requirement["version"] = cty.StringVal("~> 2.0")
		}

		// JSON leaves dynamic blocks out, and one of those may hold all the connection of helm or argocd.
		hasNestedBlock := p.providerType() == "helm" || p.providerType() == "argocd"
		mayBeDynamic := hasNestedBlock && p.Expressions["kubernetes"] == nil
		// JSON also lists default providers that no block configures.
		if len(p.Expressions) == 0 && p.Alias == "" && !mayBeDynamic {
			continue
		}
		required.SetAttributeValue(p.Name, cty.ObjectVal(requirement))
		body := file.Body().AppendNewBlock("provider", []string{p.Name}).Body()
		if p.Alias != "" {
			body.SetAttributeValue("alias", cty.StringVal(p.Alias))
		}
		p.Expressions.write(body, standIns)
		if mayBeDynamic {
			writeStandIn(body, "kubernetes", "its kubernetes block", standIns)
		}
	}
	return file.Bytes(), standIns
}

func (e expressions) write(body *hclwrite.Body, standIns map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(e)) {
		if !hclsyntax.ValidIdentifier(name) {
			continue
		}
		if blocks, isBlock := e.nested(name); isBlock {
			for _, nested := range blocks {
				nested.write(body.AppendNewBlock(name, nil).Body(), standIns)
			}
			continue
		}
		argument := e.argument(name)
		value := jsonValue(argument.Constant)
		if value.IsKnown() && !argument.mayBeTemplate() {
			body.SetAttributeValue(name, value)
			continue
		}
		writeStandIn(body, name, cmp.Or(cmp.Or(argument.References...), "its "+name), standIns)
	}
}

// writeStandIn sets an argument to a new word, and records what that refers to.
func writeStandIn(body *hclwrite.Body, name, reference string, standIns map[string]string) {
	word := fmt.Sprint("plan_value_", len(standIns)+1, "_")
	standIns[word] = reference
	body.SetAttributeTraversal(name, hcl.Traversal{hcl.TraverseRoot{Name: word}})
}
