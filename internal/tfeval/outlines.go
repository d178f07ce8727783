package tfeval

import (
	"cmp"
	"embed"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// outlineFiles has, for each well-known module, the least code that has its
// cluster at the same address, and the outputs that expose it.
//
//go:embed outlines/*.tf
var outlineFiles embed.FS

// outline stands in for the modules whose source matches a pattern.
type outline struct {
	source *regexp.Regexp
	text   []byte
	code   *tfconfig.Module
}

var outlines = sync.OnceValue(func() []outline {
	const gke = `terraform-google-modules/(kubernetes-engine/google|terraform-google-kubernetes-engine)`
	return []outline{
		newOutline("eks.tf", `terraform-aws-modules/(eks/aws|terraform-aws-eks)`),
		newOutline("eks-auth.tf", `terraform-aws-modules/(eks/aws|terraform-aws-eks)//modules/aws-auth`),
		newOutline("eks-blueprints.tf", `aws-ia/terraform-aws-eks-blueprints`),
		newOutline("cloudposse.tf", `cloudposse/(eks-cluster/aws|terraform-aws-eks-cluster)`),
		newOutline("cloudposse-label.tf", `cloudposse/(label/null|terraform-null-label)`),
		newOutline("gke.tf", gke+`(//modules/(beta-)?(autopilot-)?(public|private)-cluster(-update-variant)?)?`),
		newOutline("gke-safer.tf", gke+`//modules/safer-cluster(-update-variant)?`),
		newOutline("gke-auth.tf", gke+`//modules/auth`),
		newOutline("gke-fabric.tf", `GoogleCloudPlatform/cloud-foundation-fabric//modules/gke-cluster(-standard|-autopilot)?`),
		newOutline("aks.tf", `Azure/(aks/azurerm|terraform-azurerm-aks)`),
	}
})

// newOutline takes the pattern of a module's name in the registry and on GitHub.
func newOutline(file, pattern string) outline {
	name := "outlines/" + file
	text, _ := outlineFiles.ReadFile(name)
	code, err := tfconfig.FromText(text, name)
	if err != nil || len(code.Named) == 0 {
		panic("the outline is missing or broken: " + name)
	}
	return outline{source: regexp.MustCompile(`(?i)(^|[/:])` + pattern + `$`), text: text, code: code}
}

// standsFor reports whether a source is the outline's module, however it is spelled.
func (o outline) standsFor(source string) bool {
	address, _, _ := strings.Cut(source, "?")
	// A source may end in "//" or "//.", which both mean the top of the package.
	address = strings.TrimRight(address, "/.")
	address = strings.TrimSuffix(address, ".git")
	address = strings.Replace(address, ".git//", "//", 1)
	return o.source.MatchString(address)
}

// outlineOf returns the stand-in for a module's source, or nil.
func outlineOf(source string) *tfconfig.Module {
	for _, o := range outlines() {
		if o.standsFor(source) {
			return o.code
		}
	}
	return nil
}

// OutlineAsRoot returns the stand-in for a module that Terragrunt runs as a root,
// and the variables that tell it the version. The text is nil if there is none.
func OutlineAsRoot(source string) ([]byte, []Assignment) {
	_, query, _ := strings.Cut(source, "?")
	parameters, _ := url.ParseQuery(query)
	call := fmt.Sprintf("module \"root\" {\nsource = %q\n", "?ref="+parameters.Get("ref"))
	if parameters.Has("version") {
		call += fmt.Sprintf("version = %q\n", parameters.Get("version"))
	}
	// A version that is no plain text says nothing.
	caller, _ := tfconfig.FromText([]byte(call+"}"), "")

	for _, o := range outlines() {
		if !o.standsFor(source) || caller.Named["module.root"] == nil {
			continue
		}
		var assignments []Assignment
		for address := range o.code.Named {
			name := strings.TrimPrefix(address, "var.")
			if answer, asksForVersion := versionVariable(name, caller.Named["module.root"]); asksForVersion {
				assignments = append(assignments, Assignment{Name: name, Value: &answer})
			}
		}
		return o.text, assignments
	}
	return nil, nil
}

// versionVariable answers an outline's variable that asks which version is called:
// is_before_N or is_from_N. Each is true only if it holds for every version that the
// call allows, so without a constraint both are false. The variable called_version is
// the constraint or the Git ref as it is written, for a module that has no major versions.
func versionVariable(name string, call *tfconfig.Block) (Value, bool) {
	if name == "called_version" {
		_, ref, _ := strings.Cut(call.Literal("source"), "ref=")
		return Text(cmp.Or(call.Literal("version"), ref)), true
	}
	var major int
	if _, err := fmt.Sscanf(name, "is_before_%d", &major); err == nil {
		return boolean(tfconfig.CallsBelow(call, major)), true
	}
	if _, err := fmt.Sscanf(name, "is_from_%d", &major); err == nil {
		return boolean(tfconfig.CallsFrom(call, major)), true
	}
	return Value{}, false
}

// outlineOutputs returns the outputs of an outline. Code may ask for any, since the
// real module has more. But those that are listed are offered for new code, so an
// output with an offered_if argument is listed only where that is true.
func (m *Module) outlineOutputs(all map[string]lazyValue, notInstalled Value) Value {
	outputs := Value{kind: openObject, fields: map[string]lazyValue{}}
	for name, output := range all {
		block := m.Code.Named["output."+name]
		isOffered, _ := m.scope().argument(block, "offered_if").asBool()
		if isOffered || !block.Has("offered_if") {
			outputs.fields[name] = output
		}
	}
	outputs.ask = func(name string) Value {
		if output := all[name]; output != nil {
			return output()
		}
		return notInstalled
	}
	return outputs
}
