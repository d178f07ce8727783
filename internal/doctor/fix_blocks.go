package doctor

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

// newBlock is the code of a provider's block, with the variables that it needs.
type newBlock struct {
	code string
	// readsResource is set if it takes its cluster from the resource, or from a module's outputs.
	readsResource bool
}

// newProviderBlock returns a block for the root that reaches a cluster. It reads
// the cluster's resource or a module's outputs; failing that it has the literal
// host; failing that it reads variables. If the caller has flux's git argument, that is left out.
func newProviderBlock(w *wiring.Wiring, c wiring.Cluster, providerType, alias string, hasGit bool) newBlock {
	t := imagineContext(c, w.Root.Module)
	options := snippet.Options{
		Style:     snippet.Variables,
		Providers: []snippet.Provider{snippet.Provider(providerType)},
		Alias:     alias,
		Helm2:     w.Versions.Below("helm", 3),
		Required:  snippet.HasKubectl,
		HasFlux:   true,
	}
	if hasGit {
		options.FluxGit = placeholderText
	}
	// The kubernetes block of argocd is written as that of helm 2 is.
	if providerType == "argocd" {
		options.Providers = []snippet.Provider{snippet.Helm}
		options.Helm2 = true
	}
	if c.Resource != nil && c.Resource.WaitsFor() == "" {
		references, areEnough := c.Resource.References("")
		t.References = references
		// An EKS login takes the name, as a reference or as a literal.
		lacksName := c.Platform == cluster.EKS && references.Name == "" && c.Name == ""
		if areEnough && !lacksName {
			options.Style = snippet.Resource
		}
	} else if c.Resource == nil && c.IsRecorded() && len(c.CA) > 0 {
		options.Style = snippet.Static
		t.Cluster = &api.Cluster{Server: c.Servers[0], CertificateAuthorityData: c.CA}
	}

	code, err := t.blocks(options)
	if err != nil {
		// This style can serve any context that is imagined here.
		options.Style = snippet.Variables
		code, _ = t.blocks(options)
	}
	code = strings.Replace(code, "\n  git = "+placeholderText+"\n", "", 1)
	code = strings.Replace(code, "provider "+quote(string(options.Providers[0])), "provider "+quote(providerType), 1)
	return newBlock{code: withoutDeclaredVariables(format(code), w.Root.Code), readsResource: options.Style == snippet.Resource}
}

// withoutDeclaredVariables drops the variable blocks that a module has already.
func withoutDeclaredVariables(code string, module *tfconfig.Module) string {
	paragraphs := slices.DeleteFunc(strings.SplitAfter(code, "\n\n"), func(paragraph string) bool {
		rest, isVariable := strings.CutPrefix(paragraph, `variable "`)
		name, _, _ := strings.Cut(rest, `"`)
		return isVariable && module.Declares("var."+name)
	})
	return strings.Join(paragraphs, "")
}

// imaginedContext is the context that sync would write for a cluster. pkg/snippet
// takes only literals for a login, so this one has placeholders. They become the
// aws provider's own expressions, and the fix does not freeze today's variables.
type imaginedContext struct {
	snippet.Target

	// replacements has each quoted placeholder, followed by its expression.
	replacements []string
}

// These stand for what is not known of a cluster, or is to be replaced. Each has
// a form that pkg/platform accepts.
const (
	placeholderText      = "unknown"
	placeholderNoRegion  = "zz-any-1"
	placeholderOwnRegion = "zz-own-1"
	placeholderProfile   = "any-profile"
	placeholderRole      = "arn:aws:iam::000000000000:role/any"
)

// imagineContext makes up the context for a cluster, for code in a module.
func imagineContext(c wiring.Cluster, in *tfeval.Module) imaginedContext {
	t := imaginedContext{Target: snippet.Target{
		Identity: c.Identity,
		Cluster:  &api.Cluster{Server: "https://" + placeholderText, CertificateAuthorityData: []byte(placeholderText)},
		User:     &api.AuthInfo{Token: placeholderText},
	}}
	s := cluster.Sighting{Identity: c.Identity, Access: cluster.Access{Entra: c.UsesEntra}}
	s.Name = cmp.Or(s.Name, placeholderText)
	s.Region = cmp.Or(s.Region, placeholderNoRegion)

	var options platform.Options
	if c.Platform == cluster.EKS && c.Resource != nil && c.Resource.Provider() != nil {
		aws := c.Resource.Provider()
		options.AWSProfile = t.placeholder(placeholderProfile, profileOf(aws), in)
		options.AWSRoleARN = t.placeholder(placeholderRole, roleOf(aws), in)
		if !c.Resource.Block.Has("region") {
			s.Region = cmp.Or(t.placeholder(placeholderOwnRegion, regionOf(aws), in), s.Region)
		}
	}

	user, err := platform.Login(s, options)
	if err != nil {
		if c.Platform == cluster.AKS || c.Resource != nil && c.Resource.Shape().Certificate != "" {
			t.User = &api.AuthInfo{ClientCertificateData: []byte(placeholderText)}
		}
		return t
	}
	// The aws command starts with --region and its value, which can be left out.
	if c.Platform == cluster.EKS && s.Region == placeholderNoRegion {
		user.Exec.Args = user.Exec.Args[2:]
	}
	t.User = user
	t.Name = s.Name
	return t
}

// placeholder returns the word that will be replaced by a setting's code. It
// returns "" if there is no such setting, or the module cannot write it.
func (t *imaginedContext) placeholder(word string, setting awsSetting, in *tfeval.Module) string {
	canBeWritten := setting.value.IsKnown() || setting.provider.Module == in
	if !setting.value.IsSet() || !canBeWritten {
		return ""
	}
	t.replacements = append(t.replacements, quote(word), setting.sourceIn(in))
	return word
}

func (t imaginedContext) blocks(options snippet.Options) (string, error) {
	code, err := snippet.Blocks([]snippet.Target{t.Target}, options)
	return strings.NewReplacer(t.replacements...).Replace(string(code)), err
}
