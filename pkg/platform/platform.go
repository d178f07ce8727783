// Package platform knows the services that run Kubernetes: where each keeps a
// cluster in Terraform state, which hosts are its own, and how one logs in.
//
// State may come from anyone. Login commands are therefore built from
// templates here, with arguments checked against each cloud's grammar, and are
// never copied from state.
package platform

import (
	"regexp"
	"sync"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// other is the platform of a cluster that gives no sign of where it runs.
const other cluster.Platform = "other"

// cloud describes a platform with a login of its own. Each has a file.
type cloud struct {
	platform cluster.Platform
	// readers has an entry for each resource type.
	readers map[string]reader
	// resource is the usual type.
	resource string
	// signatures tell the type of a resource that an output holds whole. The first that fits counts.
	signatures []signature
	// outputs gives, for each part of a cluster, the output that supplies it.
	outputs map[part]suggestion

	// parseID reads a cloud address.
	parseID func(string) (cluster.Identity, bool)
	// host reports whether a host name is the cloud's own, and its region if it tells.
	host func(string) (region string, ok bool)
	// check refuses a sighting that lacks a part or breaks the cloud's grammar.
	check func(cluster.Sighting) error
	// options keeps the options that concern this cloud.
	options func(Options) Options
	login   func(cluster.Sighting, Options) (*api.AuthInfo, error)
	// console returns the link to a cluster's page, or "" if too little is known.
	console func(id cluster.Identity, server string) string
	// recognise reads a login command, if it is this cloud's.
	recognise func(command) (Recognised, bool)
}

// reader interprets a resource's attributes. It returns false for one that
// turns out to be no cluster.
type reader func(attributes tfstate.Value) (draft, bool)

// signature is an attribute by which a type of resource is known.
type signature struct{ attribute, resource string }

// suggestion is an output that a user could add.
type suggestion struct{ name, value string }

func clouds() []cloud { return []cloud{eks(), aks(), gke()} }

func cloudOf(p cluster.Platform) (cloud, bool) {
	for _, c := range clouds() {
		if c.platform == p {
			return c, true
		}
	}
	return cloud{}, false
}

func parseID(text string) (cluster.Identity, bool) {
	for _, c := range clouds() {
		if id, ok := c.parseID(text); ok {
			return id, true
		}
	}
	return cluster.Identity{}, false
}

// identifyServer tells the cloud and region from a server's host name.
func identifyServer(server string) (cluster.Identity, bool) {
	for _, c := range clouds() {
		if region, ok := c.host(hostname(server)); ok {
			return cluster.Identity{Platform: c.platform, Region: region}, true
		}
	}
	return cluster.Identity{}, false
}

// pattern compiles a whole-string expression on first use, so that commands
// which read no state do not pay for it at start-up.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expr + `)$`) })
}

var uuid = pattern(`[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}`)
