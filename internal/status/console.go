package status

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/cloud/aws"
	"github.com/tfctx/kubectl-tfctx/internal/kube"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// ConsoleAccess says whether the EKS console can show a principal what is in a cluster.
type ConsoleAccess struct {
	Principal string `json:"principal"`
	Mode      string `json:"authenticationMode"`
	// Through is what gives it access, or "" if nothing does. Fix is then the HCL that would.
	Through string `json:"through,omitempty"`
	Fix     string `json:"fix,omitempty"`
}

func (c *checker) checkConsole(ctx context.Context, p *Probe) {
	ctx, cancel := cloud.Limit(ctx, c.Timeout)
	defer cancel()
	a, err := c.eks.Access(ctx, p.of.Identity, c.Principal)
	result := &ConsoleAccess{Principal: a.Principal, Mode: a.Mode}
	switch {
	case err != nil:
	case len(a.Grants) > 0:
		result.Through = "an access entry with " + problem.All(a.Grants)
	case a.UsesConfigMap && !a.HasEntry: // an entry hides a row
		result.Through, err = c.inConfigMap(ctx, p, a)
	}
	if err != nil {
		c.report.addUnchecked(fmt.Errorf("the console's access to %s: %w", p.Context, err))
		return
	}
	p.ConsoleAccess = result
	if result.Through != "" {
		return
	}
	result.Fix = grant(p.of.Identity, a)
	c.report.addProblem(ConsoleBlind, problem.New("the EKS console shows %s nothing in %s: it has %s", a.Principal, p.Context, missingAccess(a)).
		Try("if the browser is signed in as another, pass --console-principal ARN; else grant it viewing:").
		Try(strings.Split("  "+strings.ReplaceAll(strings.TrimSpace(result.Fix), "\n", "\n  "), "\n")...))
}

// missingAccess says what a principal without access has, given how the cluster admits people.
func missingAccess(a aws.Access) string {
	switch {
	case a.HasEntry:
		return "an access entry with no policy and no group"
	case a.UsesEntries && a.UsesConfigMap:
		return "no access entry and no row in aws-auth"
	case a.UsesEntries:
		return "no access entry"
	default:
		return "no row in aws-auth"
	}
}

func (c *checker) inConfigMap(ctx context.Context, p *Probe, a aws.Access) (through string, err error) {
	if !p.Reachable {
		return "", errors.New("aws-auth can be read only in the cluster")
	}
	data, err := p.client.ConfigMap(ctx, "kube-system", "aws-auth")
	if err != nil && !errors.Is(err, kube.ErrNotFound) {
		return "", fmt.Errorf("aws-auth: %w", err)
	}
	type row struct {
		RoleARN, UserARN string
		Groups           []string
	}
	for _, key := range []string{"mapRoles", "mapUsers"} {
		var rows []row
		if yaml.Unmarshal([]byte(data[key]), &rows) != nil {
			return "", problem.New("the %s of aws-auth is not a list in YAML", key).Run("kubectl -n kube-system edit configmap aws-auth")
		}
		// A role's row with a path in it matches nobody.
		if i := slices.IndexFunc(rows, func(r row) bool {
			return aws.SamePrincipal(r.RoleARN+r.UserARN, a.Principal) && strings.Count(r.RoleARN, "/") < 2
		}); i >= 0 {
			if len(rows[i].Groups) == 0 {
				return "", errors.New("its row in aws-auth has no group, so RBAC by its name decides")
			}
			return "aws-auth with " + problem.All(rows[i].Groups), nil
		}
	}
	// Whoever made the cluster is in neither place, and is known only by getting in.
	login := p.of.Login()
	logsInAsPrincipal := a.IsCaller && login.Name != "" && login.Options.AWSRoleARN == ""
	if logsInAsPrincipal && !a.UsesEntries && p.User == "kubernetes-admin" {
		return "having made the cluster", nil
	}
	return "", nil
}

// grant returns the HCL that lets a principal view a cluster.
func grant(id cluster.Identity, a aws.Access) string {
	file := hclwrite.NewEmptyFile()
	comment := func(text string) {
		file.Body().AppendUnstructuredTokens(hclwrite.Tokens{{Bytes: []byte("# " + text + "\n")}})
	}
	resource := func(resourceType string) *hclwrite.Body {
		body := file.Body().AppendNewBlock("resource", []string{resourceType, "console"}).Body()
		body.SetAttributeValue("cluster_name", cty.StringVal(id.Name))
		body.SetAttributeValue("principal_arn", cty.StringVal(a.Principal))
		return body
	}
	if !a.UsesEntries {
		comment(`First give the cluster: access_config { authentication_mode = "API_AND_CONFIG_MAP" }`)
	}
	if !a.HasEntry {
		if strings.Contains(a.Principal, ":role/AWSReservedSSO_") {
			comment("Put in the role's whole ARN, with its path; aws iam get-role shows it.")
		}
		resource("aws_eks_access_entry")
		file.Body().AppendNewline()
	}
	comment("This policy shows neither nodes nor Secrets; AmazonEKSAdminViewPolicy shows both.")
	association := resource("aws_eks_access_policy_association")
	if !a.HasEntry {
		association.SetAttributeTraversal("principal_arn", hcl.Traversal{
			hcl.TraverseRoot{Name: "aws_eks_access_entry"}, hcl.TraverseAttr{Name: "console"}, hcl.TraverseAttr{Name: "principal_arn"},
		})
	}
	association.SetAttributeValue("policy_arn", cty.StringVal("arn:"+id.Partition+":eks::aws:cluster-access-policy/AmazonEKSViewPolicy"))
	association.AppendNewline()
	association.AppendNewBlock("access_scope", nil).Body().SetAttributeValue("type", cty.StringVal("cluster"))
	return string(hclwrite.Format(file.Bytes()))
}
