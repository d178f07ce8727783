package upkeep

import (
	"reflect"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
)

// entriesOf returns the cluster and the user that a context refers to.
func entriesOf(c *api.Context) []Entry {
	return []Entry{{Kind: Cluster, Name: c.Cluster}, {Kind: User, Name: c.AuthInfo}}
}

// uses gives, for each cluster and user that is in use, the name of a context that uses it.
type uses map[Entry]string

func usesIn(config *api.Config, hidden hiddenContexts) uses {
	used := uses{}
	add := func(name string, c *api.Context) {
		for _, entry := range entriesOf(c) {
			used[entry] = name
		}
	}
	for name, namesakes := range hidden {
		for _, c := range namesakes {
			add(name, c)
		}
	}
	for _, name := range sortedNames(config.Contexts) {
		add(name, config.Contexts[name])
	}
	return used
}

// content is what a kubeconfig has for an entry. That of a context includes its cluster and user.
type content struct {
	context *api.Context
	cluster *api.Cluster
	user    *api.AuthInfo
}

func (e Entry) contentIn(config *api.Config) content {
	c := config.Contexts[e.Name]
	switch {
	case e.Kind == Cluster:
		return content{cluster: config.Clusters[e.Name]}
	case e.Kind == User:
		return content{user: config.AuthInfos[e.Name]}
	case e.Kind == Context && c != nil:
		return content{context: c, cluster: config.Clusters[c.Cluster], user: config.AuthInfos[c.AuthInfo]}
	default:
		return content{}
	}
}

func (e Entry) isIn(config *api.Config) bool { return e.contentIn(config) != content{} }

// isSameIn reports whether two kubeconfigs have the same for an entry, and have it in the same file.
func (e Entry) isSameIn(a, b *api.Config) bool {
	return reflect.DeepEqual(e.contentIn(a), e.contentIn(b))
}

func (e Entry) deleteFrom(config *api.Config) {
	switch e.Kind {
	case Context:
		delete(config.Contexts, e.Name)
	case Cluster:
		delete(config.Clusters, e.Name)
	case User:
		delete(config.AuthInfos, e.Name)
	}
}

// hasUnreadableMark reports whether a cluster or user belongs to a later tfctx.
func (c content) hasUnreadableMark() bool {
	var extensions mark.Extensions
	if c.cluster != nil {
		extensions = c.cluster.Extensions
	}
	if c.user != nil {
		extensions = c.user.Extensions
	}
	_, status := mark.Read(extensions)
	return status == mark.Unreadable
}
