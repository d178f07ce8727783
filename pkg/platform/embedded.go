package platform

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// The parser's own message is withheld: it can quote credentials.
var errBadKubeconfig = errors.New("its kubeconfig cannot be read")

// embedded is one context of a kubeconfig that was found inside state.
type embedded struct {
	clusterName, userName string
	cluster               *api.Cluster
	user                  *api.AuthInfo
}

// parseKubeconfig returns a kubeconfig's whole contexts, the current one first.
func parseKubeconfig(data []byte) []embedded {
	config, err := clientcmd.Load(data)
	if err != nil {
		return nil
	}
	names := slices.Sorted(maps.Keys(config.Contexts))
	if i := slices.Index(names, config.CurrentContext); i > 0 {
		names[0], names[i] = names[i], names[0]
	}
	var contexts []embedded
	for _, name := range names {
		context := config.Contexts[name]
		if c := config.Clusters[context.Cluster]; c != nil {
			contexts = append(contexts, embedded{
				context.Cluster, context.AuthInfo, c, cmp.Or(config.AuthInfos[context.AuthInfo], &api.AuthInfo{}),
			})
		}
	}
	return contexts
}

// readKubeconfig takes the current context of a kubeconfig.
func (d *draft) readKubeconfig(data []byte, admin bool) {
	contexts := parseKubeconfig(data)
	if len(contexts) == 0 {
		d.fail(errBadKubeconfig)
		return
	}
	d.readEmbedded(contexts[0], admin)
}

// readEmbedded takes the server, the CA and inline credentials. Commands,
// file paths, proxies and impersonation are left behind.
func (d *draft) readEmbedded(e embedded, admin bool) {
	d.Endpoints.Default = d.server(e.cluster.Server)
	d.setCA(string(e.cluster.CertificateAuthorityData))
	if !slices.Contains([]string{"default", "kubernetes", "local", "cluster"}, e.clusterName) {
		d.Label = e.clusterName
	}
	if id, ok := parseARN(e.clusterName); ok {
		d.learn(id)
	}
	if id, ok := identifyServer(d.Endpoints.Default); ok {
		d.learn(id)
	}

	d.userName = e.userName
	u := e.user
	credentials := cluster.Credentials{
		Token: u.Token, Username: u.Username, Password: u.Password,
		Certificate: u.ClientCertificateData, Key: u.ClientKeyData,
	}
	d.setCredentials(credentials, admin || strings.HasPrefix(e.userName, "clusterAdmin_"))
	if !credentials.Usable() {
		d.rebuildLogin(u)
	}
	if d.Platform == cluster.GKE {
		if id, ok := parseGKEEntry(e.clusterName); ok {
			d.learn(id)
		}
		d.sortGKEEndpoint()
	}

	if d.CA == nil && (e.cluster.InsecureSkipTLSVerify || e.cluster.CertificateAuthority != "") {
		d.fail(problem.New("its kubeconfig has no CA inline, and TLS is never switched off").
			Try("embed the CA as certificate-authority-data"))
	}
}

// rebuildLogin notes which of our own logins stands in for an embedded one.
func (d *draft) rebuildLogin(u *api.AuthInfo) {
	r, ok := recogniseBare(u.Exec)
	switch {
	case ok:
	case u.AuthProvider != nil && u.AuthProvider.Name == "gcp":
		r.Platform = cluster.GKE
	case u.AuthProvider != nil && u.AuthProvider.Name == "azure":
		r.Platform = cluster.AKS
		r.Access = cluster.Access{Entra: true, Tenant: u.AuthProvider.Config["tenant-id"]}
	case u.Exec != nil:
		d.fail(problem.New("its kubeconfig logs in by running %.60q, and commands in state are never copied", command{u.Exec}.program()).
			Try("add this cluster with its vendor's own tool"))
		return
	case u.AuthProvider != nil || u.TokenFile != "" || u.ClientKey != "":
		d.fail(problem.New("its kubeconfig logs in through a plugin or a file, and only inline credentials are copied").
			Try("add this cluster with its vendor's own tool"))
		return
	default:
		return
	}
	if d.Platform != r.Platform {
		d.Identity = cluster.Identity{}
	}
	d.learn(r.Identity)
	d.Access.Entra = d.Access.Entra || r.Access.Entra
	d.Access.Tenant = cmp.Or(d.Access.Tenant, r.Access.Tenant)
	d.Access.OutpostID = r.Access.OutpostID
	d.Access.Handle = r.Access.Handle
}
