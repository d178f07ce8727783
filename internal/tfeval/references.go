package tfeval

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// References returns the expressions by which the root module can refer to the
// parts of r's cluster, and whether they are enough for a provider. If a server
// is given, the host is the attribute that has that server.
func (r *Resource) References(server string) (snippet.References, bool) {
	shape := r.Shape()
	// No attribute has the address of Connect Gateway.
	if platform.IsGateway(server) {
		return snippet.References{}, false
	}
	if shape.Platform == cluster.GKE && server != "" {
		shape.Host = r.gkeHostAttribute(server)
	}
	visible := r.visibleFromRoot()
	refs := snippet.References{
		Host:        visible.host(shape),
		CA:          visible.inBase64(shape.CA, shape),
		Certificate: visible.inBase64(shape.Certificate, shape),
		Key:         visible.inBase64(shape.Key, shape),
		Token:       visible.find(shape.Token, ""),
		Name:        visible.find(shape.Name, ""),
		ID:          visible.find(shape.ID, ""),
	}
	// The cluster's CA has not signed the certificate of GKE's DNS endpoint.
	if shape.Host == GKEDNSEndpoint {
		refs.CA = ""
		return refs, refs.Host != ""
	}
	return refs, refs.Host != "" && refs.CA != "" && r.Certain
}

// GKEDNSEndpoint is the attribute that has a GKE cluster's DNS name.
const GKEDNSEndpoint = "control_plane_endpoints_config[0].dns_endpoint_config[0].endpoint"

// gkeHostAttribute returns the attribute that has one of a GKE cluster's servers.
func (r *Resource) gkeHostAttribute(server string) string {
	if strings.HasSuffix(server, ".gke.goog") {
		return GKEDNSEndpoint
	}
	state := r.State()
	if state.IsNull() || cluster.SameServer("https://"+state.Get("endpoint").Text(), server) {
		return "endpoint"
	}
	return "private_cluster_config[0].private_endpoint"
}

// expression is a piece of code that the root module could have, with its value.
type expression struct {
	source string
	value  Value
}

// visibleValues is what the root module can see of one resource.
type visibleValues struct {
	resource    *Resource
	expressions []expression
}

// maxVisible bounds the search among a module's outputs.
const maxVisible = 1000

// visibleFromRoot returns r itself if it is in the root module. Otherwise it
// returns the outputs of the call that r is under, and their parts, the shortest first.
func (r *Resource) visibleFromRoot() visibleValues {
	if r.Module.IsRoot() {
		return visibleValues{resource: r, expressions: []expression{{source: r.Address, value: r.Value()}}}
	}
	top := r.Module.Top()
	found := []expression{{source: top.Address, value: top.Outputs()}}
	for i := 0; i < len(found) && len(found) < maxVisible; i++ {
		e := found[i]
		// The keys of a sensitive value that comes from no resource may be the secret.
		if i > 0 && e.value.Sensitive && len(e.value.Origins) == 0 {
			continue
		}
		for _, key := range e.value.Keys() {
			found = append(found, expression{source: e.source + accessor(key), value: e.value.attribute(key)})
		}
		for n, item := range e.value.Items() {
			found = append(found, expression{source: e.source + indexSuffix(number(n)), value: item})
		}
	}
	return visibleValues{resource: r, expressions: found}
}

// accessor returns how code refers to a field of an object.
func accessor(name string) string {
	if hclsyntax.ValidIdentifier(name) {
		return "." + name
	}
	return indexSuffix(Text(name))
}

// find returns the code for one of the resource's attributes, as changed by the
// functions in via. It returns "" if the root cannot see that.
func (v visibleValues) find(path, via string) string {
	if path == "" {
		return ""
	}
	for _, e := range v.expressions {
		if e.value.Is(v.resource, path, via) {
			return e.source
		}
		if via == "" && e.value.isWhole(v.resource) {
			return e.source + "." + path
		}
	}
	return ""
}

// host returns the code for the server's URL, with its scheme.
func (v visibleValues) host(shape Shape) string {
	host := v.find(shape.Host, "")
	if !shape.LacksScheme {
		return host
	}
	if url := v.find(shape.Host, "https"); url != "" {
		return url
	}
	if host == "" {
		return ""
	}
	return `"https://${` + host + `}"`
}

// inBase64 returns the code for a certificate or a key, in base64.
func (v visibleValues) inBase64(path string, shape Shape) string {
	attribute := v.find(path, "")
	if shape.IsPEM {
		return encode(attribute)
	}
	return cmp.Or(attribute, encode(v.find(path, "base64decode")))
}

// encode wraps some code, unless it is empty, in base64encode.
func encode(source string) string {
	if source == "" {
		return ""
	}
	return "base64encode(" + source + ")"
}
