package tfeval

import (
	"cmp"
	"embed"
	"regexp"
	"strings"
	"sync"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
)

// outlineFiles has, for each well-known module, the least code that has its
// cluster at the same address, and the outputs that expose it.
//
//go:embed outlines/*.tf
var outlineFiles embed.FS

// outline stands in for the modules whose source matches a pattern.
type outline struct {
	source *regexp.Regexp
	code   *tfconfig.Module
}

var outlines = sync.OnceValue(func() []outline {
	const gkeSubmodules = `(//modules/((beta-)?(autopilot-)?(public|private)-cluster(-update-variant)?))?`
	return []outline{
		newOutline("eks.tf", `terraform-aws-modules/(eks/aws|terraform-aws-eks)`),
		newOutline("eks-auth.tf", `terraform-aws-modules/(eks/aws|terraform-aws-eks(\.git)?)//modules/aws-auth`),
		newOutline("cloudposse.tf", `cloudposse/(eks-cluster/aws|terraform-aws-eks-cluster)`),
		newOutline("gke.tf", `terraform-google-modules/(kubernetes-engine/google|terraform-google-kubernetes-engine)`+gkeSubmodules),
		newOutline("aks.tf", `Azure/(aks/azurerm|terraform-azurerm-aks)`),
	}
})

// newOutline takes the pattern of a module's name in the registry and on GitHub.
func newOutline(file, pattern string) outline {
	name := "outlines/" + file
	text, _ := outlineFiles.ReadFile(name)
	code, err := tfconfig.FromText(text, name)
	if err != nil || len(code.Resources) == 0 {
		panic("the outline is missing or broken: " + name)
	}
	return outline{source: regexp.MustCompile(`(?i)(^|[/:])` + pattern + `(\.git)?/?(\?.*)?$`), code: code}
}

// outlineOf returns the stand-in for a module's source, or nil.
func outlineOf(source string) *tfconfig.Module {
	for _, o := range outlines() {
		if o.source.MatchString(source) {
			return o.code
		}
	}
	return nil
}

// beforeEKS18 is the variable that tells the EKS module's outline which version is called.
const beforeEKS18 = "is_before_18"

// callsVersionBelow reports whether a call pins its module, by version or by Git
// ref, to a version before a major one.
func callsVersionBelow(call *tfconfig.Block, major int) bool {
	_, ref, _ := strings.Cut(call.Literal("source"), "ref=")
	return tfconfig.Below(cmp.Or(call.Literal("version"), ref), major)
}
