package doctor

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
)

// needsAccessEntry returns the EKS cluster that a provider makes objects in, if the
// root makes that cluster and it is sure not to admit its creator. Otherwise it returns nil.
func needsAccessEntry(p *wiring.Provider) *tfeval.Resource {
	made := p.Cluster.Resource
	if !p.Cluster.IsMade() || !strings.HasSuffix(made.Type(), "_eks_cluster") || len(objectsOf(p)) == 0 {
		return nil
	}
	// A local cluster on Outposts has no access entries.
	if !made.Setting("outpost_config").IsEmpty() {
		return nil
	}
	const flag = "bootstrap_cluster_creator_admin_permissions"
	admitsCreator := made.Setting("access_config." + flag)
	// Only the aws provider sends false for a flag that is left out of the block.
	isDefault := admitsCreator.IsNull() && made.Type() != "aws_eks_cluster"
	hasAdmittedCreator := made.State().Get("access_config.0."+flag).Text() == "true"
	shutsCreatorOut := made.Setting("access_config").IsSet() && isOff(admitsCreator) && !isDefault
	if !shutsCreatorOut || hasAdmittedCreator {
		return nil
	}
	return made
}

// objectsOf returns what a provider is sure to make.
func objectsOf(p *wiring.Provider) []*tfeval.Resource {
	return slices.DeleteFunc(slices.Clone(p.Users), func(r *tfeval.Resource) bool { return !r.IsManaged() || !r.Certain })
}

// accessResources returns those of some types that are for a cluster, or may be.
func accessResources(w *wiring.Wiring, made *tfeval.Resource, types ...string) []*tfeval.Resource {
	hasType := func(_ *tfeval.Module, b *tfconfig.Block) bool {
		return b.Type == "resource" && slices.Contains(types, b.Labels[0])
	}
	own := made.Place().Name
	return slices.DeleteFunc(slices.Collect(w.Root.Resources(hasType)), func(r *tfeval.Resource) bool {
		name := r.Config.Get("cluster_name")
		if behind := w.ClusterBehind(name); behind.IsMade() {
			return behind.Resource != made
		}
		return name.Text() != "" && own != "" && name.Text() != own
	})
}

func noClusterAccess(p *wiring.Provider) []Finding {
	made := needsAccessEntry(p)
	if made == nil {
		return nil
	}
	entries := accessResources(p.Wiring, made, "aws_eks_access_entry", "awscc_eks_access_entry")
	isForPeople := func(entry *tfeval.Resource) bool {
		entryType := entry.Config.Get("type").Text()
		return entryType == "" || strings.EqualFold(entryType, "STANDARD")
	}
	// The users of an identity provider need no entry.
	hasOtherUsers := len(accessResources(p.Wiring, made, "aws_eks_identity_provider_config")) > 0
	// Objects that are in the state show that someone has been admitted.
	if slices.ContainsFunc(entries, isForPeople) || hasOtherUsers || mayGrantAccessUnseen(p.Wiring) || len(p.ObjectsInState()) > 0 {
		return nil
	}

	f := Finding{
		Severity:  Warning,
		at:        wiring.PlaceInRoot(made),
		Subject:   withoutIndexes(addressInRoot(made)),
		Message:   fmt.Sprintf("%s admits neither its creator nor any person or role, and %s makes objects in it.", made.Address, p.Address),
		Terraform: unauthorized,
		Advice:    "Add an access entry and a policy for whoever applies, and let the objects wait for them. Changing the creator's flag would replace the cluster.",
	}
	if isEKSModule(made.Module) {
		f.Advice = "Have the module admit whoever applies, or give it access_entries."
		if made.Module.Parent.IsRoot() {
			f.Fix = blockWith(made.Module.Call, "enable_cluster_creator_admin_permissions = true")
		}
		return []Finding{f}
	}
	references, _ := made.References("")
	if references.Name != "" {
		f.Fix = format(strings.ReplaceAll(accessForCaller, "CLUSTER", references.Name))
		f.Fix += "\n" + blockWith(blockIn(p.Wiring.Root.Module, objectsOf(p)[0]), "depends_on = [aws_eks_access_policy_association.applier]")
	}
	return []Finding{f}
}

func isEKSModule(m *tfeval.Module) bool {
	return !m.IsRoot() && m.Code.Declares("var.enable_cluster_creator_admin_permissions")
}

const accessForCaller = `data "aws_caller_identity" "applier" {}

data "aws_iam_session_context" "applier" {
  arn = data.aws_caller_identity.applier.arn
}

resource "aws_eks_access_entry" "applier" {
  cluster_name  = CLUSTER
  principal_arn = data.aws_iam_session_context.applier.issuer_arn
}

resource "aws_eks_access_policy_association" "applier" {
  cluster_name  = CLUSTER
  principal_arn = aws_eks_access_entry.applier.principal_arn
  policy_arn    = "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy"
  access_scope {
    type = "cluster"
  }
}
`

// mayGrantAccessUnseen reports whether a command, or a module that is not installed, seems to make access entries.
func mayGrantAccessUnseen(w *wiring.Wiring) bool {
	for m := range w.Root.Modules() {
		if m.Code != nil && m.Code.Mentions("create-access-entry") {
			return true
		}
		if m.Code != nil {
			continue
		}
		names := strings.ToLower(m.Call.Labels[0] + " " + m.Call.Literal("source"))
		if strings.Contains(names, "access") || strings.Contains(names, "team") || strings.Contains(names, "auth") {
			return true
		}
	}
	return !w.HasWholeCode()
}
