package doctor

import (
	"fmt"

	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// These are what Terraform prints for the wrong CA, and for the wrong login.
const (
	unknownAuthority = "x509: certificate signed by unknown authority"
	unauthorized     = "Unauthorized; the server has asked for the client to provide credentials"
)

func mismatchedCluster(p *wiring.Provider) []Finding {
	if !hasHost(p) {
		return nil
	}
	ofCA := p.CACluster()
	ofLogin := p.LoginCluster()
	f := Finding{Severity: Error, Advice: "Take all three from one cluster."}
	switch {
	case p.Cluster.Differs(ofCA):
		f.at = placeOf(p, wiring.CA)
		f.Message = fmt.Sprintf("The host of %s is that of %s, and its CA is that of %s.", p.Address, p.Cluster, ofCA)
		f.Terraform = unknownAuthority
	case refusesLogin(p.Cluster, ofLogin):
		f.Message = fmt.Sprintf("The host of %s is that of %s, and its login is for %s.", p.Address, p.Cluster, ofLogin)
		f.Terraform = unauthorized
	case logsInByEmptyID(p):
		f.at = placeOf(p, wiring.Exec)
		f.Message = fmt.Sprintf("The login of %s names its cluster by cluster_id, which is empty except on Outposts. "+
			"The EKS module's output of that name was the cluster's name only until version 19.", p.Address)
		f.Terraform = "getting credentials: exec: executable aws failed"
		f.Advice = "Give the login the cluster's name."
	default:
		return nil
	}
	f.Fix = rewire(p, p.Cluster)
	return []Finding{f}
}

// logsInByEmptyID reports whether the login is given the cluster_id of an EKS cluster that is not on Outposts.
func logsInByEmptyID(p *wiring.Provider) bool {
	for _, arg := range p.Given(wiring.Exec).Get("args").Items() {
		if len(arg.Origins) == 0 {
			continue
		}
		made := arg.Origins[0].Resource
		isID := made.Type() == "aws_eks_cluster" && arg.Is(made, "cluster_id", "")
		if isID && made.IsManaged() && made.Config.Get("outpost_config").IsEmpty() {
			return true
		}
	}
	return false
}

// refusesLogin reports whether a cluster is sure to refuse the login that is for another.
func refusesLogin(c, ofLogin wiring.Cluster) bool {
	areNamedEKS := c.Platform == cluster.EKS && ofLogin.Platform == cluster.EKS && c.Name != "" && ofLogin.Name != ""
	if !areNamedEKS {
		return c.Differs(ofLogin)
	}
	// An EKS token names its cluster and no more, so it serves for a namesake too.
	return c.Name != ofLogin.Name && !isOutpostID(ofLogin.Name)
}

// isOutpostID reports whether a token's name is the UUID of a local cluster on Outposts.
func isOutpostID(name string) bool {
	return len(name) == len("01234567-0123-0123-0123-0123456789ab") && name[8] == '-'
}
