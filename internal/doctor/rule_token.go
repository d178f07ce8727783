package doctor

import (
	"fmt"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/internal/wiring"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

func expiringToken(p *wiring.Provider) []Finding {
	for _, origin := range p.Given(wiring.Token).Origins {
		var c wiring.Cluster
		var lifetime string
		switch origin.Type() {
		case wiring.EKSTokenType:
			c = p.Wiring.ClusterOf(origin.Resource)
			lifetime = "15 minutes"
		case "google_client_config":
			c.Platform = cluster.GKE
			lifetime = "up to an hour"
		default:
			continue
		}
		f := Finding{
			Severity:  Warning,
			at:        placeOf(p, wiring.Token),
			Message:   fmt.Sprintf("The token of %s lasts %s, so a long apply or a saved plan fails half way.", origin.Address, lifetime),
			Terraform: "Unauthorized",
			Advice:    "Log in with a command, which renews it. The runner needs that program, or kubectl-tfctx for hcl --auth builtin.",
		}
		if p.Wiring.IsRunRemotely() {
			f.Severity = Note
			f.Message += " On the backend's own workers, which may lack a login program, it is still the usual way."
		}
		f.offer(p, whyTokenStays(p, origin.Resource), tokenToLogin(p, c, origin.Resource))
		f.caution(needsLoginProgram)
		return []Finding{f}
	}
	return nil
}

// whyTokenStays returns what keeps a login command from being sure to do what a data source's token does, or "".
func whyTokenStays(p *wiring.Provider, tokenSource *tfeval.Resource) string {
	token := p.Given(wiring.Token)
	isEKS := tokenSource.Type() == wiring.EKSTokenType
	switch {
	case p.Wiring.IsRunRemotely():
		return runsRemotely
	case len(token.Origins) > 1 || token.IsFromVariable || token.HasFallback || !p.Given(wiring.Exec).IsEmpty():
		return "choose how it logs in: the token is one of several ways"
	case isEKS && !canCopyName(p, tokenSource):
		return "the block cannot refer to the cluster's name, so pass that to it"
	case isEKS:
		return whyAWSLoginIsNotCopied(tokenSource.Provider(), p.Module)
	case wiring.LoginSettingOf(tokenSource.Provider()) != "":
		return "choose who logs in: a command cannot be given the credentials of the google provider"
	default:
		return ""
	}
}

// canCopyName reports whether the data source's own expression for the cluster's name means the same in the provider.
func canCopyName(p *wiring.Provider, tokenSource *tfeval.Resource) bool {
	needsEach := tokenSource.Block.Has("for_each") && !p.Block.Has("for_each")
	needsCount := strings.Contains(string(tokenSource.Block.Arguments["name"].Source), "count.index")
	return tokenSource.Module == p.Module && !needsEach && !needsCount
}

// tokenToLogin returns the change that puts a login command in the place of a data source's token.
func tokenToLogin(p *wiring.Provider, c wiring.Cluster, tokenSource *tfeval.Resource) func(providerCode) bool {
	return func(code providerCode) bool {
		login := loginBlock(p, c, tokenSource)
		if login == nil {
			return false
		}
		code.remove(wiring.Token, wiring.Exec)
		code.add(login)
		return true
	}
}

// loginBlock returns the exec block for a cluster, or nil if it cannot name that cluster.
func loginBlock(p *wiring.Provider, c wiring.Cluster, tokenSource *tfeval.Resource) *node {
	// The command is to be the user that the token is, and that user's provider has the region.
	if c.Platform == cluster.EKS {
		c.Resource = tokenSource
		c.Region = ""
	}
	t := imagineContext(c, p.Module)
	// Only the login is taken from the block, but it is not written without a host.
	t.References.Host = `""`
	if canCopyName(p, tokenSource) {
		t.References.Name = string(tokenSource.Block.Arguments["name"].Source)
	} else if c.Platform == cluster.EKS && (c.Name == "" || p.Block.Has("for_each")) {
		return nil
	}

	// If this fails, there is no provider block.
	code, _ := t.blocks(snippet.Options{Style: snippet.Resource})
	return firstProviderIn(code).find("exec")
}
