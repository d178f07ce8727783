package tfeval

import (
	"embed"
	"regexp"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// outlines has, for each well-known module, the least code that has its
// cluster at the same address, and the outputs that expose it.
//
//go:embed outlines/*.tf
var outlines embed.FS

// beforeEKS18 is a variable that the outline of the EKS module is given by its version.
const beforeEKS18 = "is_before_18"

type known struct {
	source *regexp.Regexp
	code   *tfconfig.Module
}

var knownModules = sync.OnceValue(func() (all []known) {
	for _, m := range [][2]string{
		{"eks", `terraform-aws-modules/(eks/aws|terraform-aws-eks)`},
		{"eks-auth", `terraform-aws-modules/(eks/aws|terraform-aws-eks(\.git)?)//modules/aws-auth`},
		{"cloudposse", `cloudposse/(eks-cluster/aws|terraform-aws-eks-cluster)`},
		{"gke", `terraform-google-modules/(kubernetes-engine/google|terraform-google-kubernetes-engine)(//modules/((beta-)?(autopilot-)?(public|private)-cluster(-update-variant)?))?`},
		{"aks", `Azure/(aks/azurerm|terraform-azurerm-aks)`},
	} {
		name := "outlines/" + m[0] + ".tf"
		text, _ := outlines.ReadFile(name)
		code, err := tfconfig.FromText(text, name)
		if err != nil || len(code.Resources) == 0 {
			panic("the outline is missing or broken: " + name)
		}
		all = append(all, known{regexp.MustCompile(`(?i)(^|[/:])` + m[1] + `(\.git)?/?(\?.*)?$`), code})
	}
	return all
})

// outline returns the stand-in for a module's source, or nil.
func outline(source string) *tfconfig.Module {
	for _, m := range knownModules() {
		if m.source.MatchString(source) {
			return m.code
		}
	}
	return nil
}
