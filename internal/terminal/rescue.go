package terminal

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/kubeconfig"
)

// aws, az, gcloud and kubectl put new entries into the first file of KUBECONFIG,
// which is the overlay. This file moves those into the real files.

// Rescued is a context that has been moved. Its name has changed if the real files had another of that name.
type Rescued struct{ Was, Name string }

// Rescue moves what other programs have added to the overlay. Nothing in the real files is replaced.
func (o Overlay) Rescue(ctx context.Context, origin kubeconfig.Store) ([]Rescued, error) {
	found, err := o.store().Load()
	if err != nil {
		return nil, err
	}
	maps.DeleteFunc(found.Contexts, func(_ string, entry *api.Context) bool { return isCopy(entry) })
	if len(found.Contexts)+len(found.Clusters)+len(found.AuthInfos) == 0 {
		return nil, nil
	}

	var rescued []Rescued
	// There is no backup, since undo would take the entries out and put them nowhere.
	origin.BackupDir = ""
	_, err = origin.Update(ctx, "", func(shared *api.Config) error {
		added := found.DeepCopy()
		if err := clientcmd.ResolveLocalPaths(added); err != nil {
			return err
		}
		rescued = addEntries(shared, added)
		return nil
	})
	if err != nil {
		return nil, err
	}

	return rescued, o.edit(ctx, func(own *api.Config) {
		removeUnchanged(own.Clusters, found.Clusters)
		removeUnchanged(own.AuthInfos, found.AuthInfos)
		removeUnchanged(own.Contexts, found.Contexts)
		if i := slices.IndexFunc(rescued, func(r Rescued) bool { return r.Was == own.CurrentContext }); i >= 0 {
			own.CurrentContext = rescued[i].Name
		}
	})
}

func addEntries(shared, added *api.Config) []Rescued {
	clusterNames := addAll(shared.Clusters, added.Clusters, func(c *api.Cluster) *string { return &c.LocationOfOrigin })
	userNames := addAll(shared.AuthInfos, added.AuthInfos, func(u *api.AuthInfo) *string { return &u.LocationOfOrigin })
	for name, entry := range added.Contexts {
		if newName, isMoved := clusterNames[entry.Cluster]; isMoved {
			entry.Cluster = newName
		}
		if newName, isMoved := userNames[entry.AuthInfo]; isMoved {
			entry.AuthInfo = newName
		}
		// The same context, fetched again, lacks only what the user has set on it since.
		known := shared.Contexts[name]
		if known != nil && known.Cluster == entry.Cluster && known.AuthInfo == entry.AuthInfo && entry.Namespace == "" {
			added.Contexts[name] = known.DeepCopy()
		}
	}

	contextNames := addAll(shared.Contexts, added.Contexts, func(c *api.Context) *string { return &c.LocationOfOrigin })
	var rescued []Rescued
	for _, was := range slices.Sorted(maps.Keys(contextNames)) {
		rescued = append(rescued, Rescued{Was: was, Name: contextNames[was]})
	}
	return rescued
}

// addAll puts each entry under the first of NAME, NAME-2 and so on that is free, or has
// an equal entry already. It returns the new names by the old ones.
func addAll[Entry any](shared, added map[string]*Entry, fileOf func(*Entry) *string) map[string]string {
	isEqual := func(a, b Entry) bool {
		*fileOf(&a) = *fileOf(&b)
		return reflect.DeepEqual(a, b)
	}
	names := map[string]string{}
	for _, was := range slices.Sorted(maps.Keys(added)) {
		entry := added[was]
		name := was
		for n := 2; shared[name] != nil && !isEqual(*shared[name], *entry); n++ {
			name = fmt.Sprintf("%s-%d", was, n)
		}
		if shared[name] == nil {
			*fileOf(entry) = ""
			shared[name] = entry
		}
		names[was] = name
	}
	return names
}

// removeUnchanged leaves an entry that has been written again since it was moved.
func removeUnchanged[Entry any](own, moved map[string]*Entry) {
	maps.DeleteFunc(own, func(name string, entry *Entry) bool { return reflect.DeepEqual(entry, moved[name]) })
}
