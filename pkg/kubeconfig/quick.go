package kubeconfig

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"k8s.io/client-go/tools/clientcmd/api"
	"k8s.io/client-go/tools/clientcmd/api/latest"
	v1 "k8s.io/client-go/tools/clientcmd/api/v1"
)

// clientcmd turns YAML into JSON, decodes that, and converts the result. Nearly all of
// its time goes to the first step, which this file does with the lexer instead.
// Whatever is about to be written is still checked by clientcmd itself.

// quickConfig returns what clientcmd would read of an indexed file, but for the order of
// the keys in extensions. It returns false at any fault, for clientcmd to name.
func (x *index) quickConfig() (*api.Config, bool) {
	lists, rest := x.splitLists()

	// Each top-level key is a document of its own, so they are decoded side by side.
	var wire, clusters, contexts, users v1.Config
	var hasFault atomic.Bool
	var decoders sync.WaitGroup
	decodeInto := func(part *v1.Config, text []byte) {
		decoders.Go(func() {
			data, isConverted := toJSON(text)
			if !isConverted || json.Unmarshal(data, part) != nil {
				hasFault.Store(true)
			}
		})
	}
	decodeInto(&wire, rest)
	decodeInto(&clusters, lists[clustersKey])
	decodeInto(&contexts, lists[contextsKey])
	decodeInto(&users, lists[usersKey])
	decoders.Wait()
	if hasFault.Load() {
		return nil, false
	}

	wire.Clusters = clusters.Clusters
	wire.Contexts = contexts.Contexts
	wire.AuthInfos = users.AuthInfos
	latest.Scheme.Default(&wire)
	config := api.NewConfig()
	if err := latest.Scheme.Convert(&wire, config, nil); err != nil {
		return nil, false
	}
	return config, true
}

// splitLists returns the lines of each list of entries, by its key, and the rest of the file.
func (x *index) splitLists() (lists map[string][]byte, rest []byte) {
	keys := slices.SortedFunc(maps.Keys(x.top), func(a, b string) int { return x.top[a].start - x.top[b].start })
	lists = map[string][]byte{}
	for i, key := range keys {
		end := len(x.text)
		if i+1 < len(keys) {
			end = x.top[keys[i+1]].start
		}
		lines := x.text[x.top[key].start:end]
		if x.lists[key] != nil {
			lists[key] = lines
		} else {
			rest = append(rest, lines...)
		}
	}
	return lists, rest
}
