package kubeconfig

import (
	"bytes"
	"encoding/json"

	"k8s.io/client-go/tools/clientcmd/api"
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
		return lacksEntries(x.sketch())
	}
	config, err := f.config()
	return err != nil || lacksEntries(config)
}

// lacksEntries reports whether the entries of a kubeconfig do not add up.
func lacksEntries(config *api.Config) bool {
	if len(config.Clusters) == 0 || len(config.Contexts) == 0 {
		return true
	}
	usedClusters := map[string]bool{}
	for name, c := range config.Contexts {
		lacksUser := c.AuthInfo != "" && config.AuthInfos[c.AuthInfo] == nil
		if name == "" || lacksUser || config.Clusters[c.Cluster] == nil {
			return true
		}
		usedClusters[c.Cluster] = true
	}
	// A cut among the contexts leaves clusters over, and takes the current context with it.
	return config.CurrentContext == "" && len(usedClusters) < len(config.Clusters)
}

// sketch returns the indexed file's names, and what each context refers to.
// The clusters and users have no content.
func (x *index) sketch() *api.Config {
	config := api.NewConfig()
	config.CurrentContext = x.current
	anyCluster, anyUser := api.NewCluster(), api.NewAuthInfo()
	for name := range x.lists[clustersKey].byName {
		config.Clusters[name] = anyCluster
	}
	for name := range x.lists[usersKey].byName {
		config.AuthInfos[name] = anyUser
	}
	for _, e := range x.lists[contextsKey].entries {
		config.Contexts[e.name] = x.referencesOf(e)
	}
	return config
}

// referencesOf reads the names of one context's cluster and user from its lines.
func (x *index) referencesOf(e entry) *api.Context {
	c := &api.Context{}
	l := &lexer{text: x.text[:e.end], at: e.start, stack: []collection{{}}}
	for t, ok := l.next(); ok; t, ok = l.next() {
		switch {
		case t.depth == entryDepth && string(t.key) == "context" && t.value.start < t.value.end:
			// The context is in flow style. If that is broken, it refers to nothing.
			_ = yaml.Unmarshal(x.text[t.value.start:t.value.end], c)
		case t.depth == entryDepth+1 && string(t.key) == "cluster":
			c.Cluster, _ = stringOf(x.text, *t)
		case t.depth == entryDepth+1 && string(t.key) == "user":
			c.AuthInfo, _ = stringOf(x.text, *t)
		}
	}
	return c
}
