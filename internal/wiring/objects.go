package wiring

import (
	"context"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// objectsInState returns a function that reads, when it is first called, the state's resources that live in a cluster.
func (w *Wiring) objectsInState(ctx context.Context) func() []tfstate.Resource {
	return sync.OnceValue(func() []tfstate.Resource {
		if w.State == nil {
			return nil
		}
		livesInCluster := func(resourceType string) bool {
			providerType, _, _ := strings.Cut(resourceType, "_")
			return needsCluster(providerType, resourceType)
		}
		// The state has just been read, and a failure then has been reported.
		objects, _ := w.Stack.ResourcesOfTypes(ctx, livesInCluster)
		return objects
	})
}

// ObjectsInState returns the addresses of what the last apply has made through the provider.
func (p *Provider) ObjectsInState() []string {
	// The state names a provider as in module.a.provider["registry.terraform.io/hashicorp/helm"].alias.
	prefix := strings.TrimPrefix(p.Module.Address+".provider[", ".")
	suffix := strings.TrimSuffix("/"+p.Type+`"].`+p.Alias, ".")
	var addresses []string
	for _, object := range p.Wiring.objects() {
		if !object.Data && strings.HasPrefix(object.Provider, prefix) && strings.HasSuffix(object.Provider, suffix) {
			addresses = append(addresses, object.Address)
		}
	}
	return addresses
}

// IsRunRemotely reports whether the stack's backend is one whose service runs Terraform, as HCP Terraform does.
func (w *Wiring) IsRunRemotely() bool {
	backendType, _ := w.Root.BackendBlock()
	return backendType == "cloud" || backendType == "remote"
}

// HasWholeCode reports whether all the code of the root module is known.
func (w *Wiring) HasWholeCode() bool { return len(w.evaluation.Missing) == 0 }
