package doctor

import (
	"fmt"
	"path/filepath"
	"strings"
)

func execAPIVersion(w *wiring) []Finding {
	version := w.given(exec).Get("api_version").Text()
	if !strings.HasSuffix(version, "/v1alpha1") || w.root.versions.Below(w.Type, 2) && w.Type != kubectl {
		return nil
	}
	return []Finding{{
		Severity: Error, at: w.place(exec, "api_version"), Terraform: `exec plugin: invalid apiVersion "client.authentication.k8s.io/v1alpha1"`,
		Message: fmt.Sprintf("The login of %s speaks v1alpha1, which no provider or login program does any more.", w.Address),
		Advice:  "Use v1beta1.",
		Fix: w.edit(func(settings *code) bool {
			block := settings.find(exec)
			if block.isPlain() {
				block.set("api_version", quote("client.authentication.k8s.io/v1beta1"))
			}
			return block.isPlain()
		}),
	}}
}

func helmSyntax(w *wiring) []Finding {
	if w.Type != helm || !w.Block.Has(kubernetes) || filepath.Ext(w.At.Filename) == ".json" {
		return nil
	}
	whole, settings := w.code()
	isObject, isOld := len(w.Block.Nested(kubernetes)) == 0, w.root.versions.Below(helm, 3)
	if isObject != isOld {
		return nil
	}
	f := Finding{
		Severity: Error, at: settings.at, Terraform: `Blocks of type "kubernetes" are not expected here`, Advice: "Write it as an object.",
		Message: fmt.Sprintf("%s has a kubernetes block, as helm 2 did, and this root gets helm 3.", w.Address),
	}
	if isOld {
		f.Terraform, f.Advice = `An argument named "kubernetes" is not expected here`, "Write it as a block."
		f.Message = fmt.Sprintf("%s has a kubernetes object, as helm 3 does, and this root gets helm 2.", w.Address)
	} else if !w.root.versions.IsLocked(helm) && w.root.hasUnreadModule() {
		f.Severity, f.Message = Note, f.Message+" A module that is not installed may hold it back."
	}
	if f.Fix = w.rewire(w.cluster); settings.isPlain() && settings.name == kubernetes {
		for _, part := range whole.body {
			part.restyle(!isOld)
		}
		listRegistries(whole)
		f.Fix = whole.String()
	}
	return []Finding{f}
}

// listRegistries gathers helm 2's registry blocks, once they are objects, into helm 3's one list.
func listRegistries(whole *code) {
	var objects []string
	for _, part := range whole.body {
		if part.name == "registry" && part.isObject {
			objects = append(objects, strings.TrimSpace(strings.TrimPrefix(part.String(), "registry = ")))
		}
	}
	if len(objects) > 0 {
		whole.remove("registry")
		whole.set("registries", "["+strings.Join(objects, ", ")+"]")
	}
}

func (r *Root) hasUnreadModule() bool {
	for m := range r.eval.Modules() {
		if m.Code == nil || m.IsOutline {
			return true
		}
	}
	return false
}

func removedArgument(w *wiring) []Finding {
	if _, settings := w.code(); settings.find(loadFile) == nil || w.loadsByDefault() {
		return nil
	}
	f := Finding{
		Severity: Error, at: w.place(loadFile), Terraform: `An argument named "load_config_file" is not expected here`,
		Message: fmt.Sprintf("%s has load_config_file, which went in version 2. No file is read unless config_path names it.", w.Address),
		Advice:  "Remove it.",
		Fix: w.edit(func(settings *code) bool {
			settings.remove(loadFile)
			return true
		}),
	}
	if !w.root.versions.IsLocked(w.Type) && w.root.hasUnreadModule() {
		f.Severity = Note
	}
	return []Finding{f}
}
