package doctor

import (
	"fmt"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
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
		return []Finding{{
			Severity:  Warning,
			at:        placeOf(p, wiring.Token),
			Message:   fmt.Sprintf("The token of %s lasts %s, so a long apply or a saved plan fails half way.", origin.Address, lifetime),
			Terraform: "Unauthorized",
			Advice:    "Log in with a command, which renews it. The runner needs that program, or kubectl-tfctx for hcl --auth builtin.",
			Fix:       replaceTokenByLogin(p, c, origin.Resource),
		}}
	}
	return nil
}

// replaceTokenByLogin returns the provider's block with a login command in the place of a data source's token.
func replaceTokenByLogin(p *wiring.Provider, c wiring.Cluster, tokenSource *tfeval.Resource) string {
	return edit(p, func(code providerCode) bool {
		login := loginBlock(p, c, tokenSource)
		if login == nil {
			return false
		}
		login.writeAsObject(code.settings.isObject)
		code.remove(wiring.Token, wiring.Exec)
		code.settings.children = append(code.settings.children, login)
		return true
	})
}

// loginBlock returns the exec block for a cluster, or nil if it cannot name that cluster.
func loginBlock(p *wiring.Provider, c wiring.Cluster, tokenSource *tfeval.Resource) *node {
	t := imagineContext(c, p.Module)
	// Only the login is taken from the block, but it is not written without a host.
	t.References.Host = `""`

	// The data source's own expression for the name serves, unless it needs each or count.
	name := string(tokenSource.Block.Arguments["name"].Source)
	needsEach := tokenSource.Block.Has("for_each") && !p.Block.Has("for_each")
	needsCount := strings.Contains(name, "count.index")
	if tokenSource.Module == p.Module && !needsEach && !needsCount {
		t.References.Name = name
	} else if c.Platform == cluster.EKS && (c.Name == "" || p.Block.Has("for_each")) {
		return nil
	}

	// If either step fails, there is no provider block.
	code, _ := t.blocks(snippet.Options{Style: snippet.Resource})
	module, _ := tfconfig.FromText([]byte(code), "")
	if len(module.Providers) == 0 {
		return nil
	}
	return copyBlock(module.Providers[0]).find("exec")
}
