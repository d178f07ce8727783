package platform

import (
	"fmt"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// A region has a name such as us-phoenix-1, and a short code such as phx.
const ociRegionExpr = `[a-z]+(?:-[a-z]+)+-\d{1,2}|[a-z]{3}`

var (
	ociRegion = pattern(ociRegionExpr)
	okeID     = pattern(`ocid1\.cluster\.(oc\d+)\.(?:` + ociRegionExpr + `)\.[a-z0-9]{1,128}`)
	// Only older clusters have a name. The rest serve on a bare address, which may be anyone's.
	okeHost = pattern(`[a-z0-9]+\.(?:` + ociRegionExpr + `)\.clusters\.oci\.oraclecloud\.com`)
)

func oracle() vendor {
	return vendor{
		platform: "oci",
		carriers: map[string]carrier{
			"oci_containerengine_cluster_kube_config": {kubeconfig: "content", parent: "oci_containerengine_cluster"},
		},
		ownsHost:  func(host string) bool { return okeHost().MatchString(host) },
		login:     oracleLogin,
		recognise: recogniseOracle,
		// A server does not tell its cluster's OCID, so the link comes from the login.
		console: func(string) string { return "" },
	}
}

func ociSubcommand() []string { return []string{"ce", "cluster", "generate-token"} }

func oracleLogin(s cluster.Sighting) (*api.AuthInfo, error) {
	if !okeID().MatchString(s.Access.Handle) {
		return nil, fmt.Errorf("%.120q is not the OCID of a cluster", s.Access.Handle)
	}
	if !ociRegion().MatchString(s.Region) {
		return nil, fmt.Errorf("%.120q is not an Oracle Cloud region", s.Region)
	}
	args := append(ociSubcommand(), "--cluster-id", s.Access.Handle, "--region", s.Region)
	return execUser("Install the OCI CLI: https://github.com/oracle/oci-cli", "oci", args...), nil
}

func recogniseOracle(c command) (Recognised, bool) {
	words, fits := c.operands(ociSubcommand(), "--cluster-id", "--region")
	if c.program() != "oci" || !fits || len(words) > 0 {
		return Recognised{}, false
	}
	var r Recognised
	r.Region = c.flag("--region")
	r.Access.Handle = c.flag("--cluster-id")
	r.Console = oracleConsole(r.Access.Handle, r.Region)
	return r, true
}

// oracleConsole knows the commercial realm alone. The others have consoles of their own.
func oracleConsole(id, region string) string {
	m := okeID().FindStringSubmatch(id)
	if m == nil || m[1] != "oc1" || !ociRegion().MatchString(region) {
		return ""
	}
	return "https://cloud.oracle.com/containers/clusters/" + id + "?region=" + region
}
