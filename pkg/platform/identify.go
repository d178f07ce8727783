package platform

import (
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// Identify says what a context that another tool wrote shows of its cluster:
// by its login command, its server, and the names that the vendors' tools give
// their entries. The zero result means that nothing is known.
func Identify(config *api.Config, context string) Recognised {
	entry := config.Contexts[context]
	if entry == nil || config.Clusters[entry.Cluster] == nil {
		return Recognised{}
	}
	var r Recognised
	if user := config.AuthInfos[entry.AuthInfo]; user != nil {
		r, _ = Recognise(user.Exec)
	}
	// The login's region is only where the token is signed; the others are the cluster's own.
	var d draft
	d.Platform = r.Platform
	d.Name = r.Name
	if id, ok := identifyServer(config.Clusters[entry.Cluster].Server); ok {
		d.learn(id)
	}
	if id, ok := IdentifyEntry(entry.Cluster); ok {
		d.learn(id)
	}
	if id, admin, ok := parseAKSEntries(entry); ok {
		d.learn(id)
		r.Options.Admin = admin
	}
	d.learn(r.Identity)
	r.Identity = d.Identity
	return r
}

// IdentifyEntry reads the name that aws or gcloud gives a cluster's entry.
func IdentifyEntry(name string) (cluster.Identity, bool) {
	if strings.HasPrefix(name, "arn:") {
		return parseARN(name)
	}
	return parseGKEEntry(name)
}

// parseAKSEntries reads the names that az gives: NAME and clusterUser_GROUP_NAME.
func parseAKSEntries(entry *api.Context) (id cluster.Identity, admin, ok bool) {
	role, rest, _ := strings.Cut(entry.AuthInfo, "_")
	group, ok := strings.CutSuffix(rest, "_"+entry.Cluster)
	admin = role == "clusterAdmin"
	return cluster.Identity{Platform: cluster.AKS, Group: group, Name: entry.Cluster}, admin, ok && (admin || role == "clusterUser")
}

// Certificates returns the certificates in a PEM bundle and nothing else, such
// as a key that shares their file.
func Certificates(bundle []byte) ([]byte, error) { return parseCA(string(bundle)) }
