package doctor

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

// ref is what is known of a cluster: from the code, the state or a context. The zero ref is nothing.
type ref struct {
	cluster.Identity

	resource *tfeval.Resource
	servers  []string
	ca       []byte
	// address is set if it is from state, and context if it is from the kubeconfig.
	address, context string
	// profile is the AWS profile that it is reached with.
	profile string
	// isOurs is set for a context that sync keeps up to date.
	isOurs, isEntra, isSensitive bool
	// isVague is set when the code places it by something that is not known.
	isVague bool
}

// Contexts are the user's.
type Contexts []ref

// NewContexts describes those of a kubeconfig, ours first.
func NewContexts(config *api.Config) Contexts {
	var ours, others Contexts
	for _, name := range slices.Sorted(maps.Keys(config.Contexts)) {
		server := config.Clusters[config.Contexts[name].Cluster]
		if server == nil {
			continue
		}
		login := platform.Identify(config, name)
		c := ref{Identity: login.Identity, servers: []string{server.Server}, ca: server.CertificateAuthorityData, context: name, isEntra: login.Access.Entra, profile: login.Options.AWSProfile}
		if m, status := mark.Read(config.Contexts[name].Extensions); status == mark.Ours && m.Variant == "" {
			c.Identity, c.isOurs = m.Identity(), !m.Stale()
			ours = append(ours, c)
		} else {
			others = append(others, c)
		}
	}
	return append(ours, others...)
}

func sighted(state *tfstate.State) (all []ref) {
	if state == nil {
		return nil
	}
	for _, s := range slices.SortedFunc(slices.Values(platform.Scan(state, "").Sightings), cluster.Compare) {
		if s.Rank > cluster.Output {
			all = append(all, ref{Identity: s.Identity, servers: s.Servers(), ca: s.CA, address: s.Address, isEntra: s.Access.Entra})
		}
	}
	return all
}

func (c ref) isMade() bool { return c.resource != nil && c.resource.IsManaged() }

func (c ref) String() string {
	switch {
	case c.resource != nil:
		return c.resource.Address
	case c.context != "":
		return "the cluster of the context " + c.context
	case c.Name != "":
		return "the cluster " + c.Name
	default:
		return cmp.Or(c.address, "another cluster")
	}
}

func (c ref) hasServer(server string) bool {
	return slices.ContainsFunc(c.servers, func(own string) bool { return cluster.SameServer(own, server) })
}

func isPEM(text []byte) bool { return bytes.Contains(text, []byte("-----BEGIN")) }

func sameCA(a, b []byte) bool {
	return isPEM(a) && cluster.NewFingerprint("", a) == cluster.NewFingerprint("", b)
}

// differs reports whether two are sure to be different clusters.
func (c ref) differs(other ref) bool {
	inCloud := func(p cluster.Platform) bool { return p == cluster.EKS || p == cluster.AKS || p == cluster.GKE }
	switch {
	case c.resource != nil && c.resource == other.resource:
		return false
	case c.ID() != "" && other.ID() != "":
		return c.ID() != other.ID()
	case inCloud(c.Platform) && inCloud(other.Platform) && (c.Platform != other.Platform || c.Name != "" && other.Name != "" && !strings.EqualFold(c.Name, other.Name)):
		return true
	case c.isMade() && other.isMade():
		return c.resource.Type() == other.resource.Type()
	default:
		// One cluster may have several addresses, and has one CA.
		return len(c.ca) > 0 && len(other.ca) > 0 && !sameCA(c.ca, other.ca) && len(c.servers)*len(other.servers) > 0 && !slices.ContainsFunc(c.servers, other.hasServer)
	}
}

// is reports whether two are sure to be the same cluster.
func (c ref) is(other ref) bool {
	return c.resource != nil && c.resource == other.resource || c.ID() != "" && c.ID() == other.ID() ||
		!c.differs(other) && slices.ContainsFunc(c.servers, other.hasServer)
}

// refOf returns the one cluster that a value comes from.
func (r *Root) refOf(v tfeval.Value) (found ref) {
	for _, o := range v.Origins {
		if !o.IsCluster() && o.Type() != eksToken {
			continue
		}
		c := r.refTo(o.Resource)
		if found.resource != nil && found.resource != c.resource {
			return ref{}
		}
		found = c
	}
	return found
}

const eksToken = "aws_eks_cluster_auth"

// refTo describes a resource's cluster. A data source that is given a cluster's name reads that cluster.
func (r *Root) refTo(resource *tfeval.Resource) ref {
	for range 8 {
		origins := resource.Config.Get("name").Origins
		i := slices.IndexFunc(origins, func(o tfeval.Origin) bool {
			return o.IsCluster() && o.Via == "" && (o.Path == "name" || o.Path == "id")
		})
		if resource.IsManaged() || i < 0 {
			break
		}
		resource = origins[i].Resource
	}
	c := ref{Identity: cluster.Identity{Platform: resource.Shape().Platform}, isEntra: resource.Block.Has("azure_active_directory_role_based_access_control")}
	if name := resource.Config.Get("name"); !isSecret(name) {
		c.Name = name.Text()
	}
	if resource.Type() == eksToken {
		c.Platform = cluster.EKS
	}
	c.place(resource)
	if i := slices.IndexFunc(r.known, func(k ref) bool { return k.address == resource.Address }); i >= 0 && !resource.State().IsNull() {
		c = r.known[i]
	}
	c.resource = resource
	return c
}

// place notes what the code says of where a resource's cluster is. A part that
// is given and not known matches nothing.
func (c *ref) place(resource *tfeval.Resource) {
	var provider tfeval.Value
	p := resource.Provider()
	if p != nil {
		provider = p.Config
	}
	first := func(values ...tfeval.Value) string {
		for _, v := range values {
			if !v.IsKnown() || isSecret(v) {
				c.isVague = true
				return ""
			} else if !v.IsEmpty() {
				return v.Text()
			}
		}
		return ""
	}
	switch config := resource.Config; c.Platform {
	case cluster.EKS:
		profile, role := p.AWSLogin()
		c.Region, c.profile = first(config.Get("region"), provider.Get("region")), first(profile)
		if arn := strings.Split(first(role), ":"); len(arn) > 4 {
			c.Account = arn[4]
		} else if allowed := provider.Get("allowed_account_ids").Items(); len(allowed) == 1 {
			c.Account = first(allowed[0])
		}
	case cluster.AKS:
		c.Group, c.Account = first(config.Get("resource_group_name")), first(provider.Get("subscription_id"))
	case cluster.GKE:
		c.Region, c.Account = first(config.Get("location")), first(config.Get("project"), provider.Get("project"))
	}
}

// at describes the cluster at a server. Its CA, if that is known, chooses among those that have had the address.
func (r *Root) at(server string, authority []byte) ref {
	c := ref{servers: []string{server}}
	for _, k := range r.known {
		if k.hasServer(server) && (c.address+c.context == "" || sameCA(k.ca, authority) && !sameCA(c.ca, authority)) {
			c = k
		}
	}
	if len(c.ca) == 0 {
		c.ca = authority
	}
	return c
}

// contextOf returns the user's context for a cluster: the preferred one, if that will do.
func (r *Root) contextOf(c ref, preferred string) (context string) {
	var namesakes []ref
	fits := false
	for _, k := range r.known {
		switch {
		case k.context == "":
		case k.is(c) && (context == "" || k.context == preferred || context != preferred && !fits && sameCA(k.ca, c.ca)):
			context, fits = k.context, sameCA(k.ca, c.ca)
		case len(c.servers) == 0 && !c.isMade() && !c.isVague && c.isNamed(k):
			namesakes = append(namesakes, k)
		}
	}
	if context == "" && len(namesakes) > 0 && !slices.ContainsFunc(namesakes, namesakes[0].differs) {
		return namesakes[0].context
	}
	return context
}

// isNamed reports whether k has c's name, and nothing that is known of the two disagrees.
func (c ref) isNamed(k ref) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || strings.EqualFold(a, b) }
	return c.Name != "" && c.Platform == k.Platform && c.Name == k.Name && agree(c.Region, k.Region) && agree(c.Group, k.Group) &&
		agree(c.Account, k.Account) && (c.Account != "" || agree(c.profile, k.profile))
}

// loginRef returns the cluster that the credentials are for.
func (w *wiring) loginRef() ref {
	if login, args, ok := w.login(); ok && login.Platform == cluster.EKS && login.Name != "" && login.Access.OutpostID == "" {
		c := ref{Identity: cluster.Identity{Platform: cluster.EKS, Name: login.Name, Region: strings.Trim(login.Region, unknownWord)}}
		i := slices.IndexFunc(args, func(arg tfeval.Value) bool {
			return slices.Contains([]string{"--cluster-name", "--cluster-id", "-i"}, arg.Text())
		})
		switch {
		case i < 0 || i+1 == len(args):
		case login.Name == unknownWord:
			return w.root.refOf(args[i+1])
		case args[i+1].Sensitive:
			return ref{}
		}
		return c
	}
	for _, name := range []string{token, certificate} {
		if c := w.root.refOf(w.given(name)); c.resource != nil {
			return c
		}
	}
	return ref{}
}
