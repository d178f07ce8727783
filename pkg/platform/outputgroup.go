package platform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// output is one string among the outputs.
type output struct {
	at   *place
	name outputName
	text string
}

// group is the outputs that describe one thing, which may be a cluster.
type group struct {
	key    groupKey
	first  *place
	prefix []string
	values map[role]output
}

func (g *group) text(r role) string {
	if g == nil {
		return ""
	}
	return g.values[r].text
}

// server returns the output that holds the endpoint to use.
func (g *group) server() output {
	for _, r := range []role{roleServer, rolePublic, rolePrivate, roleDNS} {
		if g.text(r) != "" {
			return g.values[r]
		}
	}
	return output{}
}

// offer keeps o unless the group has a likelier value in the same role.
func (g *group) offer(o output) {
	r := o.name.role
	if r == roleID {
		if _, ok := parseID(o.text); !ok && o.name.has("id") && o.name.has("cluster") {
			r = roleClusterID
		}
	}
	if held, ok := g.values[r]; !ok || o.likelihood() > held.likelihood() {
		g.values[r] = o
	}
}

func (o output) likelihood() int {
	server, _ := parseServer(o.text)
	_, isHost := identifyServer(server)
	_, isID := parseID(o.text)
	score := 0
	// In rising order of weight.
	for weight, sign := range []bool{
		o.name.has("location"), o.name.has("cluster") || saysKubernetes(o.name.words), !o.name.has("fqdn"), isHost || isID, o.text != "",
	} {
		if sign {
			score |= 1 << weight
		}
	}
	return score
}

// gather joins groups whose labels differ only by a cloud's name, such as
// aks_id and host, when just one of them has a server.
func gather(groups []*group) []*group {
	base := func(g *group) groupKey {
		label := slices.DeleteFunc(slices.Clone(g.prefix), isCloudWord)
		return groupKey{g.key.scope, strings.Join(label, "_"), g.key.admin}
	}
	served := map[groupKey][]*group{}
	for _, g := range groups {
		if g.server().text != "" {
			served[base(g)] = append(served[base(g)], g)
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool {
		takers := served[base(g)]
		if g.server().text != "" || len(takers) != 1 || strings.Contains(g.text(roleID), ":ecs:") {
			return false
		}
		for r, o := range g.values {
			// What is labelled like the server is surer than what is not.
			if takers[0].text(r) == "" || len(g.prefix) > len(takers[0].prefix) && o.text != "" {
				takers[0].values[r] = o
			}
		}
		return true
	})
}

// draft reads the group as a cluster, if it is one. The enclosing groups may
// supply a region that several clusters share.
func (g *group) draft(enclosing ...*group) (*draft, bool) {
	region, project := g.text(roleRegion), g.text(roleProject)
	for _, outer := range enclosing {
		region = cmp.Or(region, outer.text(roleRegion))
		project = cmp.Or(project, outer.text(roleProject))
	}

	d := &draft{piecemeal: true, suggest: g.suggest}
	at := cmp.Or(g.server().at, g.first)
	d.Origin = cluster.Origin{Address: at.address, Rank: cluster.Output}
	d.Label = at.label()
	d.Endpoints.Default = d.server(g.server().text)
	d.setCA(g.text(roleCA))
	d.Identity, _ = parseID(g.text(roleID))
	if id, ok := identifyServer(d.Endpoints.Default); ok {
		d.learn(id)
	}
	d.setCredentials(cluster.Credentials{
		Token: g.text(roleToken), Certificate: unbase64(g.text(roleCertificate)), Key: unbase64(g.text(roleKey)),
	}, g.key.admin)

	words := g.words()
	// Google's databases have addresses of the same form as its clusters.
	_, ownHost := identifyServer(d.Endpoints.Default)
	certain := ownHost || d.Platform != "" && (d.Platform != cluster.GKE || d.CA != nil)
	if !certain && (saysOtherService(words) || isDatabaseHost(hostname(d.Endpoints.Default)) || !g.looksLikeCluster(d)) {
		return nil, false
	}
	if d.Platform == "" && !d.Access.User.Usable() && !d.Access.Admin.Usable() {
		d.Platform = g.guessPlatform(words, region, project)
	}
	g.fill(d, region)
	return d, true
}

// words returns the words on the way to the outputs that make a cluster.
func (g *group) words() []string {
	return slices.Concat(g.server().at.words(), g.values[roleCA].at.words(), g.values[roleName].name.words, g.values[roleID].at.words())
}

// looksLikeCluster decides for a group whose values do not. An endpoint alone
// is usually a database's or a load balancer's.
func (g *group) looksLikeCluster(d *draft) bool {
	server, ca := g.server(), g.values[roleCA]
	if host := hostname(d.Endpoints.Default); strings.Contains(host, ".amazonaws.com") && !saysKubernetes(g.words()) {
		return false
	}
	if ca.text == "" {
		// kubernetes_cluster_host is an API server; k8s_dashboard_host is not.
		unlabelled := !slices.ContainsFunc(server.name.label, func(w string) bool { return !isCloudWord(w) })
		return d.err == nil && saysKubernetes(server.name.words) && (unlabelled || server.name.has("cluster")) ||
			d.ID() != "" && (server.text != "" || saysKubernetes(g.words()))
	}
	if server.text == "" {
		return ca.name.has("cluster") && g.text(roleName) != "" && d.CA != nil
	}
	return saysKubernetes(g.words()) || hasAny(g.words(), "cluster") && (d.CA != nil || ca.name.has("cluster")) ||
		g.values[roleRegion].name.has("location") && gcpLocation().MatchString(g.text(roleRegion))
}

// guessPlatform goes by names and by the shape of the endpoint. A wrong guess
// is harmless to credentials: the login still goes only where Trusts allows.
func (g *group) guessPlatform(words []string, region, project string) cluster.Platform {
	for _, word := range words {
		if isCloudWord(word) {
			return cluster.Platform(word)
		}
	}
	if hasAny(words, "k3s", "k0s", "rke", "rke2", "talos", "kubeadm", "microk8s", "kind", "hcloud", "hetzner", "doks", "lke", "oke") {
		return ""
	}
	server := g.server().text
	address := strings.TrimPrefix(server, "https://")
	switch {
	case isIP(server), isIP(address) && (project != "" || gcpLocation().MatchString(region)):
		return cluster.GKE // nothing else gives an endpoint as a bare address
	case awsRegion().MatchString(region) && g.values[roleCA].name.has("authority"):
		return cluster.EKS
	default:
		return ""
	}
}

// name returns the cluster's name. On EKS it goes into the login, so a doubtful
// one is worse than none.
func (g *group) name(p cluster.Platform) string {
	name, id := g.values[roleName], g.text(roleClusterID)
	if p != cluster.EKS {
		return name.text
	}
	// cluster_id was the name in the popular modules, and is now the ID on Outposts.
	if eksName().MatchString(id) && !uuid().MatchString(id) {
		return id
	}
	// Beside cluster_endpoint, a stack's bare "name" is often the project's.
	if len(name.name.words) == 1 && name.at.depth == 1 && len(g.server().name.words) > 1 {
		return ""
	}
	return name.text
}

// fill adds what depends on the platform.
func (g *group) fill(d *draft, region string) {
	d.Name = cmp.Or(d.Name, g.name(d.Platform))
	d.Region = cmp.Or(d.Region, region)
	switch d.Platform {
	case cluster.EKS:
		if id := g.text(roleClusterID); uuid().MatchString(id) && id != d.Name {
			d.Access.OutpostID = id
		}
	case cluster.AKS:
		// The modules export the client key always, and empty under Entra ID.
		key, exported := g.values[roleKey]
		d.Access.Entra = exported && key.text == "" && !g.key.admin && !d.Access.User.Usable()
	case cluster.GKE:
		d.Endpoints.Public = d.server(g.text(rolePublic))
		d.Endpoints.Private = d.server(g.text(rolePrivate))
		d.Endpoints.DNS = d.server(g.text(roleDNS))
		d.sortGKEEndpoint()
	}
}

// suggest writes the output that would supply a missing part.
func (g *group) suggest(p cluster.Platform, missing part) []string {
	s := suggestion{"kubeconfig", "CLUSTER.kubeconfig"}
	if c, ok := cloudOf(p); ok {
		s = c.outputs[missing]
		s.value = c.resource + ".NAME." + s.value
	}
	name := strings.Join(append(slices.Clone(g.prefix), s.name), "_")
	if g.first.depth > 1 {
		return []string{fmt.Sprintf("add this beside %s, then apply:", g.first.address), fmt.Sprintf("  %s = %s", name, s.value)}
	}
	return []string{
		"add this output, then apply:",
		fmt.Sprintf("  output %q {", name),
		"    value     = " + s.value,
		"    sensitive = true",
		"  }",
	}
}
