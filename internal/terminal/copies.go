package terminal

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// The first file to name a context wins it whole. So a namespace of the terminal's own
// takes a copy of the context, which has to be kept in step with the real one.

// copyExtension marks such a copy.
const copyExtension = "tfctx-terminal"

func isCopy(entry *api.Context) bool { return entry.Extensions[copyExtension] != nil }

func copyOf(original *api.Context, namespace string) *api.Context {
	entry := original.DeepCopy()
	entry.LocationOfOrigin = ""
	entry.Namespace = namespace
	if entry.Extensions == nil {
		entry.Extensions = map[string]runtime.Object{}
	}
	entry.Extensions[copyExtension] = &runtime.Unknown{Raw: []byte(`{"version":"v1"}`), ContentType: runtime.ContentTypeJSON}
	return entry
}

// SetNamespace gives a context a namespace in this terminal alone.
func (o Overlay) SetNamespace(ctx context.Context, origin kubeconfig.Store, name, namespace string) error {
	own, err := o.store().Load()
	if err != nil {
		return err
	}
	// A context that could not be moved to the real files is changed where it is.
	if added := own.Contexts[name]; added != nil && !isCopy(added) {
		added.Namespace = namespace
		return o.edit(ctx, func(config *api.Config) { config.Contexts[name] = added })
	}
	shared, err := origin.Load()
	if err != nil {
		return err
	}
	if shared.Contexts[name] == nil {
		return fmt.Errorf("the context %q is no longer in the shared kubeconfig", name)
	}
	return o.edit(ctx, func(config *api.Config) { config.Contexts[name] = copyOf(shared.Contexts[name], namespace) })
}

// Namespaces returns the terminal's own, by their contexts.
func (o Overlay) Namespaces() (map[string]string, error) {
	own, err := o.store().Load()
	if err != nil {
		return nil, err
	}
	namespaces := map[string]string{}
	for name, entry := range own.Contexts {
		if isCopy(entry) {
			namespaces[name] = entry.Namespace
		}
	}
	return namespaces, nil
}

// Inherit takes over the namespaces of another overlay, unless that has been deleted.
func (o Overlay) Inherit(ctx context.Context, from Overlay) error {
	former, err := from.store().Load()
	if err != nil {
		return err
	}
	return o.edit(ctx, func(config *api.Config) {
		for name, entry := range former.Contexts {
			if isCopy(entry) {
				config.Contexts[name] = copyOf(entry, entry.Namespace)
			}
		}
	})
}

// Follow brings the overlays of some real files in step with a change to those. renamed has new names by the old ones.
func Follow(ctx context.Context, overlays []Overlay, origin kubeconfig.Store, renamed map[string]string) error {
	var shared *api.Config
	var errs []error
	for _, o := range overlays {
		record, _ := o.Record()
		own, err := o.store().Load()
		if err != nil || !slices.Equal(record.Origin, origin.Paths) {
			continue
		}
		hasCopy := slices.ContainsFunc(slices.Collect(maps.Values(own.Contexts)), isCopy)
		if !hasCopy && renamed[own.CurrentContext] == "" {
			continue
		}
		// Most terminals have no copy, and the real files may be large.
		if shared == nil {
			shared, err = origin.Load()
		}
		if err != nil {
			return err
		}
		errs = append(errs, o.edit(ctx, func(config *api.Config) { follow(config, shared, renamed) }))
	}
	return errors.Join(errs...)
}

func follow(own, shared *api.Config, renamed map[string]string) {
	if name := renamed[own.CurrentContext]; name != "" {
		own.CurrentContext = name
	}
	for name, entry := range maps.Clone(own.Contexts) {
		if !isCopy(entry) {
			continue
		}
		delete(own.Contexts, name)
		if renamed[name] != "" {
			name = renamed[name]
		}
		if original := shared.Contexts[name]; original != nil {
			own.Contexts[name] = copyOf(original, entry.Namespace)
		}
	}
}
