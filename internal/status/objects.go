package status

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// Object is one that the state has.
type Object struct {
	Address   string `json:"address"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	// Context is that of its provider's cluster, and State what is there.
	Context string      `json:"context,omitempty"`
	State   ObjectState `json:"state"`
	// FoundIn is another context that has it.
	FoundIn string `json:"foundIn,omitempty"`
	// NodeSelector is set for a DaemonSet that no node fits.
	NodeSelector string `json:"unmatchedSelector,omitempty"`
	ImportID     string `json:"importID"`

	ref kube.Ref
	// provider is the address of the one that manages it.
	provider string
	// uid is "" for one that is known by its name alone.
	uid string
}

// ObjectState is what a cluster has under an object's name.
type ObjectState string

// The states.
const (
	Present   ObjectState = "present"
	Missing   ObjectState = "missing"
	Namesake  ObjectState = "namesake"
	Unchecked ObjectState = "not-checked"
)

func (o *Object) hasUID() bool { return o.uid != "" }

func (r *Report) objectsWhere(keep func(*Object) bool) []*Object {
	return slices.DeleteFunc(slices.Clone(r.Objects), func(o *Object) bool { return !keep(o) })
}

// mayBeObject reports whether a type of resource is of a provider that talks to a cluster.
func mayBeObject(resourceType string) bool {
	provider, _, _ := strings.Cut(resourceType, "_")
	return provider == "kubernetes" || provider == "helm" || provider == "kubectl" || wiring.TalksToCluster(provider, resourceType)
}

func resourcesInState(w *wiring.Wiring) []tfstate.Resource {
	if w.State == nil {
		return nil
	}
	return w.State.Resources
}

// objectsOf returns the objects in a stack's state. Each gets the context of the
// provider that the code binds it to or, if the code cannot tell, of the one that made it.
func objectsOf(w *wiring.Wiring, parties []Party) []*Object {
	contextOfProvider := map[string]string{}
	for _, party := range parties {
		contextOfProvider[party.Address] = party.Context
	}
	providerInCode := map[string]string{}
	for _, p := range w.Providers {
		for _, user := range p.Users {
			providerInCode[user.Address] = p.Address
		}
	}
	objects := []*Object{}
	for _, resource := range resourcesInState(w) {
		o := readObject(resource)
		if o == nil || resource.Data || o.Name == "" {
			continue
		}
		provider := cmp.Or(providerInCode[resource.Address], providerAddress(resource.Provider))
		o.Address = resource.Address
		o.Kind = strings.ToLower(o.ref.Kind.Name)
		o.provider = provider
		o.Context = contextOfProvider[provider]
		o.State = Unchecked
		o.ref.Namespace = o.Namespace
		o.ref.Name = o.Name
		objects = append(objects, o)
	}
	return objects
}

var stateProvider = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`provider\["[^"]*/([^"/]+)"\]`) })

// providerAddress turns module.a.provider["host/owner/type"].alias into module.a.type.alias.
func providerAddress(inState string) string { return stateProvider().ReplaceAllString(inState, "$1") }

// readObject returns nil for a resource that is none, or only changes a part of one.
func readObject(r tfstate.Resource) *Object {
	text := func(path string) string { return r.Attributes.Get(path).Text() }
	switch r.Type {
	case "helm_release":
		return &Object{Namespace: text("namespace"), Name: text("name"), ImportID: text("namespace") + "/" + text("name"), ref: kube.Ref{Kind: kube.HelmRelease()}}
	case "kubectl_manifest":
		o := &Object{Namespace: text("namespace"), Name: text("name"), uid: text("uid"), ref: kube.Ref{Kind: kube.Kind{APIVersion: text("api_version"), Name: text("kind")}}}
		o.ImportID = strings.TrimSuffix(strings.Join([]string{text("api_version"), text("kind"), o.Name, o.Namespace}, "//"), "//")
		return o
	case "kustomization_resource":
		return readKustomized(r)
	case "kubernetes_manifest":
		manifest := r.Attributes.Get("manifest").Dynamic()
		kind := kube.Kind{APIVersion: manifest.Get("apiVersion").Text(), Name: manifest.Get("kind").Text()}
		o := &Object{Namespace: manifest.Get("metadata.namespace").Text(), Name: manifest.Get("metadata.name").Text(), ref: kube.Ref{Kind: kind}}
		o.ImportID = strings.Replace(fmt.Sprintf("apiVersion=%s,kind=%s,namespace=%s,name=%s", kind.APIVersion, kind.Name, o.Namespace, o.Name), "namespace=,", "", 1)
		return o
	}
	name, ok := strings.CutPrefix(r.Type, "kubernetes_")
	if !ok || text("metadata.0.uid") == "" || strings.HasPrefix(name, "token_request") || strings.HasPrefix(name, "certificate_signing") {
		return nil
	}
	return &Object{
		Namespace: text("metadata.0.namespace"), Name: text("metadata.0.name"), uid: text("metadata.0.uid"), ImportID: text("id"), ref: kube.Ref{Kind: kindOf(name)},
	}
}

// readKustomized reads a kustomization_resource, whose manifest is a text of JSON and whose ID is the object's uid.
func readKustomized(r tfstate.Resource) *Object {
	var manifest struct {
		APIVersion, Kind string
		Metadata         struct{ Namespace, Name string }
	}
	if json.Unmarshal([]byte(r.Attributes.Get("manifest").Text()), &manifest) != nil {
		return nil
	}
	group, _, hasGroup := strings.Cut(manifest.APIVersion, "/")
	if !hasGroup {
		group = "_"
	}
	return &Object{
		Namespace: manifest.Metadata.Namespace,
		Name:      manifest.Metadata.Name,
		ImportID:  strings.Join([]string{group, manifest.Kind, cmp.Or(manifest.Metadata.Namespace, "_"), manifest.Metadata.Name}, "/"),
		uid:       r.Attributes.Get("id").Text(),
		ref:       kube.Ref{Kind: kube.Kind{APIVersion: manifest.APIVersion, Name: manifest.Kind}},
	}
}

// kindOf reads a type such as "daemon_set_v1". Every one of these kinds is served as v1 today.
func kindOf(name string) kube.Kind {
	if i := strings.LastIndex(name, "_v"); i >= 0 && strings.ContainsAny(name[i:], "12") {
		name = name[:i]
	}
	name = strings.ReplaceAll(strings.TrimPrefix(name, "default_"), "_", "")
	for group, kinds := range apiGroups() {
		if slices.Contains(strings.Fields(kinds), name) {
			return kube.Kind{APIVersion: group + "/v1", Name: name}
		}
	}
	return kube.Kind{APIVersion: "v1", Name: name}
}

var apiGroups = sync.OnceValue(func() map[string]string {
	return map[string]string{
		"admissionregistration.k8s.io": "mutatingwebhookconfiguration validatingwebhookconfiguration validatingadmissionpolicy validatingadmissionpolicybinding",
		"apiregistration.k8s.io":       "apiservice",
		"apps":                         "daemonset deployment statefulset",
		"autoscaling":                  "horizontalpodautoscaler",
		"batch":                        "cronjob job",
		"discovery.k8s.io":             "endpointslice",
		"networking.k8s.io":            "ingress ingressclass networkpolicy",
		"node.k8s.io":                  "runtimeclass",
		"policy":                       "poddisruptionbudget podsecuritypolicy",
		"rbac.authorization.k8s.io":    "clusterrole clusterrolebinding role rolebinding",
		"scheduling.k8s.io":            "priorityclass",
		"storage.k8s.io":               "csidriver storageclass",
	}
})
