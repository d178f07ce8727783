package snippet

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// The types whose attributes are known here. The first three also serve as data sources.
const (
	eksType = "aws_eks_cluster"
	aksType = "azurerm_kubernetes_cluster"
	gkeType = "google_container_cluster"

	awsccType        = "awscc_eks_cluster"
	aksAutomaticType = "azurerm_kubernetes_automatic_cluster"
)

// blockName is for the blocks that we add. Its prefix keeps it apart from the user's.
func (w *wiring) blockName() string { return "tfctx_" + w.name }

// read adds a data source, and returns its address.
func (w *wiring) read(source item) expr {
	w.support = append(w.support, source)
	return expr("data." + strings.Join(source.labels, "."))
}

func (w *wiring) dataValues() (values, error) {
	source, err := w.dataSource()
	if err != nil {
		return values{}, err
	}
	return w.attributes(source.labels[0], w.read(source))
}

// dataSource names the cluster by literals. A reference to a managed resource
// would put the read off whenever that has a change pending, and the provider
// would dial localhost.
func (w *wiring) dataSource() (item, error) {
	var source item
	var condition expr
	name := argument("name", quote(w.Name))
	switch {
	case w.Platform == cluster.EKS && w.Name != "" && w.Region != "":
		source = block("data", []string{eksType, w.blockName()}, append([]item{name}, w.awsRegion("")...)...)
		condition = "self.arn == " + quote(w.ID())
		if w.ID() == "" {
			condition = `split(":", self.arn)[3] == ` + quote(w.Region)
		}
	case w.Platform == cluster.AKS && w.Name != "" && w.Group != "":
		source = block("data", []string{aksType, w.blockName()}, name, argument("resource_group_name", quote(w.Group)))
		condition = "lower(self.id) == " + quote(w.ID())
		if w.ID() == "" {
			condition = call("contains", "[self.fqdn, self.private_fqdn]", quote(w.host()))
		}
	case w.Platform == cluster.GKE && w.ID() != "":
		return block("data", []string{gkeType, w.blockName()}, name, argument("location", quote(w.Region)), argument("project", quote(w.Account))), nil
	case w.Platform == cluster.EKS, w.Platform == cluster.AKS, w.Platform == cluster.GKE:
		return item{}, errors.New("the cluster's name and place in its cloud are not all known")
	default:
		return item{}, errors.New("it is not on EKS, AKS or GKE")
	}
	// The account is the provider's to choose, and another may have a namesake.
	if condition != "" {
		message := quote(fmt.Sprintf("The provider's account or region has another cluster of this name than the context %s.", w.Context))
		source.body = append(source.body, block("lifecycle", nil,
			block("postcondition", nil, argument("condition", condition), argument("error_message", message))))
	}
	return source, nil
}

// awsRegion returns the argument, which data sources have had since aws 6.
func (w *wiring) awsRegion(region expr) []item {
	if w.options.AWS5 || w.Region == "" {
		return nil
	}
	return []item{argument("region", cmp.Or(region, quote(w.Region)))}
}

func (w *wiring) resourceValues() (values, error) {
	if r := w.References; r.Host != "" {
		return r.values()
	}
	if w.Address == "" {
		return values{}, errors.New("this directory has no resource or data source for its cluster")
	}
	a, err := parseAddress(w.Address)
	switch {
	case err != nil:
		return values{}, err
	case a.module != "":
		return values{}, fmt.Errorf("its cluster is inside %s, whose outputs do not give its host and CA", a.module)
	default:
		return w.attributes(a.resourceType, a.reference)
	}
}

func (r References) values() (values, error) {
	for _, source := range []string{r.Host, r.CA, r.Certificate, r.Key, r.Token, r.Name, r.ID} {
		if _, diagnostics := hclsyntax.ParseExpression([]byte(source), "", hcl.InitialPos); source != "" && diagnostics.HasErrors() {
			return values{}, fmt.Errorf("%.120q is not an expression", source)
		}
	}
	return values{
		host: expr(r.Host), ca: expr(r.CA), name: expr(r.Name), id: expr(r.ID),
		certificate: expr(r.Certificate), key: expr(r.Key), token: expr(r.Token),
	}, nil
}

// address is a resource's. module is the call in the root that it is under, if any.
type address struct {
	reference    expr
	module       expr
	resourceType string
}

// parseAddress writes an address anew, since it comes from state.
func parseAddress(text string) (address, error) {
	steps, diagnostics := hclsyntax.ParseTraversalAbs([]byte(text), "", hcl.InitialPos)
	if diagnostics.HasErrors() || len(steps) < 2 {
		return address{}, fmt.Errorf("%.120q is not a resource's address", text)
	}
	source := func(t hcl.Traversal) expr { return expr(hclwrite.TokensForTraversal(t).Bytes()) }
	a := address{reference: source(steps), resourceType: steps.RootName()}
	second, _ := steps[1].(hcl.TraverseAttr)
	switch steps.RootName() {
	case "module":
		a.module = source(steps[:2])
	case "data":
		a.resourceType = second.Name
	}
	return a, nil
}

// attributes returns the parts of a connection as a resource or data source has them.
func (w *wiring) attributes(resourceType string, r expr) (values, error) {
	switch resourceType {
	case eksType:
		return values{host: r + ".endpoint", ca: r + ".certificate_authority[0].data"}, nil
	case awsccType:
		return values{host: r + ".endpoint", ca: r + ".certificate_authority_data"}, nil
	case aksType, aksAutomaticType:
		user := r + ".kube_config[0]."
		if w.Group == "" { // not az's context, nor ours: its credentials may be anyone's
			return values{host: user + "host", ca: user + "cluster_ca_certificate"}, nil
		}
		credential := func(name expr) expr {
			if w.Options.Admin { // without Entra ID there is no admin's, and the user's are an admin's
				return call("try", r+".kube_admin_config[0]."+name, user+name)
			}
			return user + name
		}
		return values{
			host: user + "host", ca: user + "cluster_ca_certificate",
			certificate: credential("client_certificate"), key: credential("client_key"), token: credential("password"),
		}, nil
	case gkeType:
		return w.gkeAttributes(r)
	default:
		return values{}, fmt.Errorf("the attributes of %s are not known to it", resourceType)
	}
}

func (w *wiring) host() string {
	u, err := url.Parse(w.Cluster.Server)
	if err != nil {
		return ""
	}
	return u.Hostname()
}

func (w *wiring) gkeAttributes(r expr) (values, error) {
	host := w.host()
	ip, _ := netip.ParseAddr(host)
	// The provider gives no scheme, and without one a host with no CA becomes http.
	https := func(attribute expr) expr { return `"https://${` + r + attribute + `}"` }
	const private = ".private_cluster_config[0].private_endpoint"
	v := values{host: https(".endpoint"), ca: r + ".master_auth[0].cluster_ca_certificate"}
	switch {
	case strings.HasSuffix(host, ".googleapis.com"):
		return values{}, errors.New("it goes through Connect Gateway")
	case strings.HasSuffix(host, ".gke.goog"):
		return values{host: https(".control_plane_endpoints_config[0].dns_endpoint_config[0].endpoint")}, nil
	case w.Options.Endpoint == platform.Private:
		v.host = https(private)
	case ip.IsPrivate():
		v.host = call("try", https(private), v.host)
	}
	return v, nil
}
