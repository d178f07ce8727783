package doctor

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

func execAPIVersion(p *wiring.Provider) []Finding {
	version := p.Given(wiring.Exec).Get("api_version").Text()
	if !strings.HasSuffix(version, "/v1alpha1") || p.Spec.AcceptsV1alpha1 {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        codeOf(p).find(wiring.Exec).find("api_version").place(),
		Message:   fmt.Sprintf("The login of %s speaks v1alpha1, which no provider or login program does any more.", p.Address),
		Terraform: `exec plugin: invalid apiVersion "client.authentication.k8s.io/v1alpha1"`,
		Advice:    "Use v1beta1.",
	}
	f.offer(p, "", func(code providerCode) bool {
		login := code.find(wiring.Exec)
		if !login.isEditable() {
			return false
		}
		login.set("api_version", quote("client.authentication.k8s.io/v1beta1"))
		return true
	})
	return []Finding{f}
}

func helmSyntax(p *wiring.Provider) []Finding {
	// JSON writes a block and an object alike.
	if p.Type != "helm" || !p.Block.Has(p.Spec.Nested) || filepath.Ext(p.At.Filename) == ".json" {
		return nil
	}
	isObject := len(p.Block.Nested(p.Spec.Nested)) == 0
	if isObject == p.Spec.NestedIsObject {
		return nil
	}
	f := Finding{Severity: Error, at: codeOf(p).settings.at}
	f.offer(p, whyHelmIsNotConverted(p), toOwnHelmSyntax)
	if isObject {
		f.Message = fmt.Sprintf("%s has a kubernetes object, as helm 3 does, and this root gets helm 2.", p.Address)
		f.Terraform = `An argument named "kubernetes" is not expected here`
		f.Advice = "Write it as a block."
		return []Finding{f}
	}
	f.Message = fmt.Sprintf("%s has a kubernetes block, as helm 2 did, and this root gets helm 3.", p.Address)
	f.Terraform = `Blocks of type "kubernetes" are not expected here`
	f.Advice = "Write it as an object."
	if mayBeHeldBack(p) {
		f.Severity = Note
		f.Message += " A module that is not installed may hold it back."
	}
	return []Finding{f}
}

// whyHelmIsNotConverted returns what makes more than the provider's block depend on the version, or "".
func whyHelmIsNotConverted(p *wiring.Provider) string {
	const choice = "choose whether to pin the helm provider to the version that the code is for, or to convert "
	if p.Block.Has("registries") {
		return choice + "its registries too"
	}
	for _, user := range p.Users {
		for _, name := range []string{"set", "set_list", "set_sensitive", "postrender"} {
			isBlock := len(user.Block.Nested(name)) > 0
			if user.Block.Has(name) && isBlock == p.Spec.NestedIsObject {
				return choice + user.Address + " too"
			}
		}
	}
	return ""
}

// toOwnHelmSyntax writes a helm block as the root's version of the provider takes it.
func toOwnHelmSyntax(code providerCode) bool {
	isContentOfDynamicBlock := code.settings.name != code.spec.Nested
	if isContentOfDynamicBlock {
		return false
	}

	// Helm 3 has one list of objects where helm 2 has a registry block for each.
	var registries []string
	for _, child := range code.block.children {
		child.writeAsObject(code.spec.NestedIsObject)
		if child.name == "registry" && child.isObject {
			registries = append(registries, strings.TrimSpace(strings.TrimPrefix(child.source(), "registry = ")))
		}
	}
	if len(registries) > 0 {
		code.block.remove("registry")
		code.block.set("registries", "["+strings.Join(registries, ", ")+"]")
	}
	return true
}

// mayBeHeldBack reports whether a module that has not been read may pin an older version of the provider.
func mayBeHeldBack(p *wiring.Provider) bool {
	if p.Wiring.Versions.IsLocked(p.Type) {
		return false
	}
	for m := range p.Wiring.Root.Modules() {
		if m.Code == nil || m.IsOutline {
			return true
		}
	}
	return false
}

func removedArgument(p *wiring.Provider) []Finding {
	if p.Spec.HasDefaultKubeconfig() || !codeOf(p).has(wiring.LoadKubeconfig) {
		return nil
	}
	f := Finding{
		Severity:  Error,
		at:        placeOf(p, wiring.LoadKubeconfig),
		Message:   fmt.Sprintf("%s has load_config_file, which went in version 2. No file is read unless config_path names it.", p.Address),
		Terraform: `An argument named "load_config_file" is not expected here`,
		Advice:    "Remove it.",
	}
	obstacle := ""
	namesFile := !p.Given(wiring.KubeconfigPath).IsEmpty() || !p.Given(wiring.KubeconfigPaths).IsEmpty()
	if load := p.Given(wiring.LoadKubeconfig); !load.IsKnown() || load.IsFromVariable || load.IsTrue() != namesFile {
		obstacle = "choose whether it reads a kubeconfig: config_path now decides that"
	}
	f.offer(p, obstacle, func(code providerCode) bool {
		code.remove(wiring.LoadKubeconfig)
		return true
	})
	if mayBeHeldBack(p) {
		f.Severity = Note
	}
	return []Finding{f}
}
