package kubeconfig

import (
	"maps"
	"slices"
	"sync"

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
	// Each top-level key is a document of its own, so they are decoded side by side.
	var parts [3]v1.Config
	var areRead [3]bool
	texts := x.textsBySection()
	var decoders sync.WaitGroup
	for i, text := range texts {
		decoders.Go(func() {
			data, isConverted := toJSON(text)
			areRead[i] = isConverted && json.Unmarshal(data, &parts[i]) == nil
		})
	}
	decoders.Wait()
	if slices.Contains(areRead[:], false) {
		return nil, false
	}

	wire := parts[0]
	wire.Contexts = parts[1].Contexts
	wire.AuthInfos = parts[2].AuthInfos
	latest.Scheme.Default(&wire)
	config := api.NewConfig()
	if err := latest.Scheme.Convert(&wire, config, nil); err != nil {
		return nil, false
	}
	return config, true
}

// textsBySection returns the file without its contexts and its users, and then each of those.
func (x *index) textsBySection() [3][]byte {
	keys := slices.SortedFunc(maps.Keys(x.top), func(a, b string) int { return x.top[a].start - x.top[b].start })
	var texts [3][]byte
	places := map[string]int{contextsKey: 1, usersKey: 2}
	for i, key := range keys {
		end := len(x.text)
		if i+1 < len(keys) {
			end = x.top[keys[i+1]].start
		}
		texts[places[key]] = append(texts[places[key]], x.text[x.top[key].start:end]...)
	}
	return texts
}
