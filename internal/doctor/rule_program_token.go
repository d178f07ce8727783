package doctor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

// offerToken has a data source's token take the place of a login command, on EKS and GKE.
func (f *Finding) offerToken(p *wiring.Provider) {
	source, attribute, obstacle := tokenSourceFor(p)
	if source == nil {
		f.Manual = "choose where its token comes from"
		return
	}
	useToken := func(code providerCode) bool {
		code.remove(wiring.Exec)
		code.set(wiring.Token, "data."+source.name+"."+attribute)
		return true
	}
	f.Fix = source.String() + "\n" + edit(p, useToken)
	f.mend = func(x *patch) {
		x.leave(obstacle)
		x.changeProvider(p, useToken)
		x.addBlock(p.Block, x.sourceOf(source))
		x.caution = "the token is kept in the state and in saved plans, and may expire during a long apply"
	}
}

// tokenSourceFor returns a new data source, whose name is its address, with the attribute that has the token.
func tokenSourceFor(p *wiring.Provider) (source *node, attribute, obstacle string) {
	const otherUser = "choose who logs in: the token would be that of the cloud's provider, which may be another user"
	login, _ := p.Login()
	if !p.Given(wiring.Exec).Get("env").IsEmpty() || p.Block.Has("for_each") {
		obstacle = otherUser
	}
	switch login.Platform {
	case cluster.GKE:
		if wiring.LoginSettingOf(p.Module.Default("google")) != "" {
			obstacle = otherUser
		}
		return newDataSource(p, "google_client_config"), "access_token", obstacle
	case cluster.EKS:
		name := clusterNameInLogin(p)
		if name == "" {
			return nil, "", ""
		}
		source = newDataSource(p, wiring.EKSTokenType)
		source.set("name", name)
		aws := cmp.Or(awsProviderOf(p), p.Module.Default("aws"))
		if aws.Alias != "" && aws.Module == p.Module {
			source.set("provider", aws.LocalName())
		}
		profile, role := aws.AWSLogin()
		if profile.Text() != login.Options.AWSProfile || role.Text() != login.Options.AWSRoleARN || !profile.IsKnown() || !role.IsKnown() {
			obstacle = otherUser
		}
		if expr, _ := parseValue(name); slices.ContainsFunc(expr.Variables(), isOfResource(p)) {
			obstacle = "a data source that refers to the cluster's resource would be put off, so give it the name another way"
		}
		return source, "token", obstacle
	default:
		return nil, "", ""
	}
}

func isOfResource(p *wiring.Provider) func(hcl.Traversal) bool {
	return func(reference hcl.Traversal) bool {
		words := tfconfig.Names(reference)
		block := p.Module.Code.Named[strings.Join(words[:min(2, len(words))], ".")]
		return block != nil && block.Type == "resource"
	}
}

// clusterNameInLogin returns the code by which an EKS login is given its cluster's name, or "".
func clusterNameInLogin(p *wiring.Provider) string {
	args := codeOf(p).find(wiring.Exec).find("args")
	if args == nil {
		return ""
	}
	items := itemsOf(args.value)
	for i := 1; i < len(items); i++ {
		if slices.Contains([]string{`"--cluster-name"`, `"--cluster-id"`, `"-i"`}, items[i-1]) {
			return items[i]
		}
	}
	return ""
}

// newDataSource returns an empty block under a name that the provider's module does not have yet.
func newDataSource(p *wiring.Provider, dataType string) *node {
	name := strings.ReplaceAll(p.LocalName(), ".", "_")
	for p.Module.Code.Declares("data." + dataType + "." + name) {
		name += "_login"
	}
	return &node{name: dataType + "." + name, header: "data " + quote(dataType) + " " + quote(name)}
}
