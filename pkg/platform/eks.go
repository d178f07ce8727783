package platform

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/tfstate"
)

const (
	awsPartitionExpr = `aws(?:-[a-z]+)*`
	awsRegionExpr    = `[a-z]{2,4}(?:-[a-z]+)+-\d{1,2}`
	eksNameExpr      = `[0-9A-Za-z][0-9A-Za-z_-]{0,99}`
)

var (
	awsRegion  = pattern(awsRegionExpr)
	awsProfile = pattern(`[^-\pC][^\pC]*`)
	awsRole    = pattern(`arn:` + awsPartitionExpr + `:iam::\d{12}:role/[!-~]+`)
	eksName    = pattern(eksNameExpr)
	eksARN     = pattern(`arn:(` + awsPartitionExpr + `):eks:(` + awsRegionExpr + `):(\d{12}):cluster/(` + eksNameExpr + `)`)

	// Anyone can have a name under amazonaws.com (a bucket, a load balancer),
	// so the "eks" label matters. Dual-stack hosts lack it and are known by
	// the cluster's hexadecimal ID.
	eksHost = pattern(`(?:[a-z0-9-]+\.)+(` + awsRegionExpr + `)\.eks\.` +
		`(?:amazonaws\.(?:com|com\.cn|eu)|c2s\.ic\.gov|sc2s\.sgov\.gov|cloud\.adc-e\.uk|csp\.hci\.ic\.gov)`)
	eksDualStackHost = pattern(`(?:[0-9a-f]{32}(?:\.[a-z0-9]{2,4})?|(?:[a-z0-9]+\.)*eks-cluster)\.(` + awsRegionExpr + `)\.` +
		`api\.(?:aws|amazonwebservices\.(?:com\.cn|eu))`)
)

func eks() cloud {
	return cloud{
		platform:   cluster.EKS,
		readers:    map[string]reader{"aws_eks_cluster": readEKS, "awscc_eks_cluster": readEKS},
		resource:   "aws_eks_cluster",
		signatures: []signature{{"vpc_config", "aws_eks_cluster"}},
		outputs: map[part]suggestion{
			partServer: {"cluster_endpoint", "endpoint"},
			partCA:     {"cluster_certificate_authority_data", "certificate_authority[0].data"},
			partName:   {"cluster_name", "name"},
			partRegion: {"cluster_arn", "arn"},
		},
		parseID:   parseARN,
		host:      eksHostRegion,
		check:     checkEKS,
		options:   func(o Options) Options { return Options{AWSProfile: o.AWSProfile, AWSRoleARN: o.AWSRoleARN} },
		login:     eksLogin,
		console:   eksConsole,
		recognise: recogniseEKS,
	}
}

func readEKS(a tfstate.Value) (draft, bool) {
	var d draft
	d.Name = a.Get("name").Text()
	if status := a.Get("status").Text(); status == "FAILED" || status == "DELETING" {
		d.fail(fmt.Errorf("its status is %s", status))
	}
	d.Endpoints.Default = d.server(a.Get("endpoint").Text())
	d.setCA(firstText(a, "certificate_authority.0.data", "certificate_authority_data"))
	d.setID(cluster.EKS, a.Get("arn").Text())
	if id, ok := identifyServer(d.Endpoints.Default); ok {
		d.learn(id)
	}

	// A local cluster on Outposts signs its ID in place of its name, unless it
	// has etcd instances of its own. The block is a list in aws, an object in awscc.
	outpost := a.Get("outpost_config.0")
	if a.Get("outpost_config.outpost_arns.0").IsString() {
		outpost = a.Get("outpost_config")
	}
	if !outpost.IsNull() && outpost.Get("etcd_instance_type").Text() == "" {
		d.Access.OutpostID = a.Get("cluster_id").Text()
	}
	return d, true
}

func parseARN(text string) (cluster.Identity, bool) {
	m := eksARN().FindStringSubmatch(text)
	if m == nil {
		return cluster.Identity{}, false
	}
	return cluster.Identity{Platform: cluster.EKS, Partition: m[1], Region: m[2], Account: m[3], Name: m[4]}, true
}

func eksHostRegion(host string) (string, bool) {
	m := eksHost().FindStringSubmatch(host)
	if m == nil {
		m = eksDualStackHost().FindStringSubmatch(host)
	}
	if m == nil {
		return "", false
	}
	return m[1], true
}

// eksInline reports whether s has credentials of its own, such as a service
// account's token, and too little to build the usual login from.
func eksInline(s cluster.Sighting) bool {
	return s.Name == "" && s.Access.OutpostID == "" && s.Access.User.Usable()
}

func checkEKS(s cluster.Sighting) error {
	name := cmp.Or(s.Access.OutpostID, s.Name)
	switch {
	case eksInline(s):
		return nil
	case name == "":
		return missingError{partName}
	case s.Region == "":
		return missingError{partRegion}
	case !eksName().MatchString(name):
		return fmt.Errorf("%.120q is not an EKS cluster name", name)
	case !awsRegion().MatchString(s.Region):
		return fmt.Errorf("%.120q is not an AWS region", s.Region)
	default:
		return nil
	}
}

func eksLogin(s cluster.Sighting, o Options) (*api.AuthInfo, error) {
	if eksInline(s) {
		return inline(s.Access.User)
	}
	args := []string{"--region", s.Region}
	if !o.Builtin {
		args = append(args, "eks", "get-token")
	}
	if s.Access.OutpostID != "" {
		args = appendFlag(args, "--cluster-id", s.Access.OutpostID)
	} else {
		args = appendFlag(args, "--cluster-name", s.Name)
	}
	if !o.Builtin {
		args = append(args, "--output", "json")
	}
	args = appendFlag(args, "--role-arn", o.AWSRoleARN)
	// An argument, because keys in the environment beat AWS_PROFILE.
	args = appendFlag(args, "--profile", o.AWSProfile)
	if o.Builtin {
		return builtinUser(cluster.EKS, args...), nil
	}
	return execUser("Install the AWS CLI: https://aws.amazon.com/cli/", "aws", args...), nil
}

// appendFlag adds a flag that has a value. One such as 012345678901 is joined
// to its flag: az drops the quotes when it rewrites a kubeconfig, and kubectl
// then refuses the whole file.
func appendFlag(args []string, flag, value string) []string {
	switch {
	case value == "":
		return args
	case plain.LooksTyped(value):
		return append(args, flag+"="+value)
	default:
		return append(args, flag, value)
	}
}

func recogniseEKS(c command) (Recognised, bool) {
	r := Recognised{Identity: cluster.Identity{Platform: cluster.EKS}}
	switch {
	case c.isBuiltin(cluster.EKS), c.program() == "aws" && slices.Contains(c.Args, "eks") && slices.Contains(c.Args, "get-token"):
		r.Name = c.flag("--cluster-name")
		r.Access.OutpostID = c.flag("--cluster-id")
	case c.program() == "aws-iam-authenticator" && slices.Contains(c.Args, "token"):
		r.Name = c.flag("-i", "--cluster-id")
	default:
		return Recognised{}, false
	}
	r.Region = cmp.Or(c.flag("--region"), c.env("AWS_REGION"), c.env("AWS_DEFAULT_REGION"))
	r.Options = Options{
		AWSProfile: cmp.Or(c.flag("--profile"), c.env("AWS_PROFILE"), c.env("AWS_DEFAULT_PROFILE")),
		AWSRoleARN: c.flag("--role-arn", "--role", "-r"),
	}
	return r, true
}

func eksConsole(id cluster.Identity, _ string) string {
	host := "console.aws.amazon.com"
	switch {
	case !eksName().MatchString(id.Name) || !awsRegion().MatchString(id.Region):
		return ""
	case strings.HasPrefix(id.Region, "cn-"):
		host = "console.amazonaws.cn"
	case strings.HasPrefix(id.Region, "us-gov-"):
		host = "console.amazonaws-us-gov.com"
	case strings.HasPrefix(id.Region, "eusc-") || strings.Contains(id.Region, "-iso"):
		return "" // their consoles' hosts are not known
	}
	return fmt.Sprintf("https://%[1]s.%[2]s/eks/home?region=%[1]s#/clusters/%[3]s", id.Region, host, id.Name)
}
