package platform

import (
	"cmp"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

const (
	gkePlugin       = "gke-gcloud-auth-plugin"
	gcpLocationExpr = `[a-z]+-[a-z]+\d+(?:-[a-z])?`
	gcpAccountExpr  = `\w[\w.+'-]*@[\w.-]+`
)

var (
	gcpAccount = pattern(gcpAccountExpr)
	// gcloud takes a list of service accounts, of which each acts as the next.
	gcpAccountChain = pattern(gcpAccountExpr + `(?:,` + gcpAccountExpr + `)*`)

	gcpLocation = pattern(gcpLocationExpr)
	gkeID       = pattern(`(?:(?:https:)?//container\.googleapis\.com/(?:v1\w*/)?)?` +
		`projects/([a-z0-9][a-z0-9.:-]*)/(?:locations|zones)/([a-z0-9-]+)/clusters/([a-z0-9-]+)`)
	gkeHost = pattern(`(?:[a-z0-9-]+\.)+?(?:(` + gcpLocationExpr + `)\.)?gke\.goog|(?:[a-z0-9-]+-)?connectgateway\.googleapis\.com`)
)

func gke() cloud {
	return cloud{
		platform:   cluster.GKE,
		readers:    map[string]reader{"google_container_cluster": readGKE},
		resource:   "google_container_cluster",
		signatures: []signature{{"master_auth", "google_container_cluster"}},
		outputs: map[part]suggestion{
			partServer: {"cluster_endpoint", "endpoint"},
			partCA:     {"cluster_ca_certificate", "master_auth[0].cluster_ca_certificate"},
		},
		parseID: parseGKEID,
		host:    gkeHostRegion,
		// The login takes no argument from the state, so there is no grammar to break.
		check:     func(cluster.Sighting) error { return nil },
		options:   gkeOptions,
		login:     gkeLogin,
		console:   gkeConsole,
		recognise: recogniseGKE,
	}
}

func readGKE(a tfstate.Value) (draft, bool) {
	var d draft
	id, ok := parseGKEID(a.Get("id").Text())
	if !ok { // older providers' id is the bare name
		id = cluster.Identity{
			Platform: cluster.GKE,
			Account:  a.Get("project").Text(),
			Region:   firstText(a, "location", "zone", "region"),
			Name:     a.Get("name").Text(),
		}
	}
	d.Identity = id
	d.Access.Membership = a.Get("fleet.0.membership").Text()
	d.setCA(a.Get("master_auth.0.cluster_ca_certificate").Text())

	private, planes := a.Get("private_cluster_config.0"), a.Get("control_plane_endpoints_config.0")
	d.Endpoints.DNS = d.server(planes.Get("dns_endpoint_config.0.endpoint").Text())
	d.Access.DNSIsClosed = planes.Get("dns_endpoint_config.0.allow_external_traffic").Text() == "false"
	if planes.Get("ip_endpoints_config.0.enabled").Text() == "false" {
		d.Endpoints.Default = d.Endpoints.DNS
		return d, true
	}
	d.Endpoints.Default = d.server(a.Get("endpoint").Text())
	d.Endpoints.Private = d.server(private.Get("private_endpoint").Text())
	if private.Get("enable_private_endpoint").Text() != "true" {
		d.Endpoints.Public = d.server(private.Get("public_endpoint").Text())
	}
	d.sortGKEEndpoint()
	return d, true
}

// sortGKEEndpoint files the default endpoint under its kind.
func (d *draft) sortGKEEndpoint() {
	e := &d.Endpoints
	_, named := gkeHostRegion(hostname(e.Default))
	switch {
	case named:
		e.DNS = e.Default
	case e.Default == e.Private || isPrivateIP(hostname(e.Default)):
		e.Private = cmp.Or(e.Private, e.Default)
	default:
		e.Public = cmp.Or(e.Public, e.Default)
	}
}

func parseGKEID(text string) (cluster.Identity, bool) {
	m := gkeID().FindStringSubmatch(text)
	if m == nil {
		return cluster.Identity{}, false
	}
	return cluster.Identity{Platform: cluster.GKE, Account: m[1], Region: m[2], Name: m[3]}, true
}

// parseGKEEntry reads the name that gcloud gives its kubeconfig entries.
func parseGKEEntry(name string) (cluster.Identity, bool) {
	parts := strings.Split(name, "_")
	if len(parts) != 4 || parts[0] != "gke" {
		return cluster.Identity{}, false
	}
	return parseGKEID("projects/" + parts[1] + "/locations/" + parts[2] + "/clusters/" + parts[3])
}

func gkeHostRegion(host string) (string, bool) {
	m := gkeHost().FindStringSubmatch(host)
	if m == nil {
		return "", false
	}
	return m[1], true
}

func gkeOptions(o Options) Options {
	return Options{Endpoint: o.Endpoint, GCPAccount: o.GCPAccount, GCPImpersonate: o.GCPImpersonate}
}

func gkeLogin(_ cluster.Sighting, o Options) (*api.AuthInfo, error) {
	// These are flags and not variables, because the plugin's one cache tells users apart by its flags alone.
	args := appendFlag(nil, "--account", o.GCPAccount)
	if o.Builtin {
		return builtinUser(cluster.GKE, appendFlag(args, "--impersonate-service-account", o.GCPImpersonate)...), nil
	}
	args = appendFlag(args, "--impersonate_service_account", o.GCPImpersonate)
	user := execUser("Install it with: gcloud components install "+gkePlugin, gkePlugin, args...)
	user.Exec.ProvideClusterInfo = true
	return user, nil
}

func recogniseGKE(c command) (Recognised, bool) {
	options := Options{
		GCPAccount:     c.flag("--account"),
		GCPImpersonate: c.flag("--impersonate_service_account", "--impersonate-service-account"),
	}
	return Recognised{Identity: cluster.Identity{Platform: cluster.GKE}, Options: options}, c.program() == gkePlugin || c.isBuiltin(cluster.GKE)
}

func gkeConsole(id cluster.Identity, _ string) string {
	if _, ok := parseGKEID(id.ID()); !ok {
		return ""
	}
	return "https://console.cloud.google.com/kubernetes/clusters/details/" + id.Region + "/" + id.Name + "/details?project=" + id.Account
}
