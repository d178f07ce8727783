package kubeconfig

import (
	"bytes"
	"encoding/json"

	"sigs.k8s.io/yaml"
)

// looksCutShort reports whether the file may be only the start of a kubeconfig.
// Most starts of YAML are valid YAML, so it also looks for what is missing.
func (f *file) looksCutShort() bool {
	text, _ := decode(f.data)
	if json.Valid(text) {
		return false
	}
	endsWithLine := bytes.HasSuffix(text, []byte("\n"))
	endsWithKey := bytes.HasSuffix(bytes.TrimSpace(text), []byte(":"))
	if !endsWithLine || endsWithKey {
		return true
	}
	if x := f.index(); x != nil {
		return lacksEntries(x.references(), x.lists[clustersKey].byName, x.lists[usersKey].byName, x.current)
	}
	config, err := f.config()
	if err != nil {
		return true
	}
	var contexts []reference
	for name, c := range config.Contexts {
		contexts = append(contexts, reference{context: name, Cluster: c.Cluster, User: c.AuthInfo})
	}
	return lacksEntries(contexts, config.Clusters, config.AuthInfos, config.CurrentContext)
}

// reference is the entries that a context names.
type reference struct {
	context       string
	Cluster, User string
}

func (x *index) references() []reference {
	entries := x.lists[contextsKey].entries
	all := make([]reference, len(entries))
	for i, e := range entries {
		all[i] = reference{context: e.name, Cluster: e.cluster, User: e.user}
		if e.flow.start < e.flow.end {
			// A mapping that is broken refers to nothing.
			_ = yaml.Unmarshal(x.text[e.flow.start:e.flow.end], &all[i])
		}
	}
	return all
}

// lacksEntries reports whether the entries of a kubeconfig do not add up. Of the
// clusters and the users, only the names count.
func lacksEntries[Cluster, User any](contexts []reference, clusters map[string]Cluster, users map[string]User, current string) bool {
	for _, c := range contexts {
		_, hasCluster := clusters[c.Cluster]
		_, hasUser := users[c.User]
		if c.context == "" || !hasCluster || !hasUser && c.User != "" {
			return true
		}
	}
	// A cut among the contexts leaves clusters over, and takes the current context with it.
	return len(contexts) == 0 || current == "" && len(contexts) < len(clusters)
}
