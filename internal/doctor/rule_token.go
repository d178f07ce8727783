package doctor

import (
	"fmt"
	"strings"

	"github.com/tfctx/kubectl-tfctx/internal/tfconfig"
	"github.com/tfctx/kubectl-tfctx/internal/tfeval"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/snippet"
)

func expiringToken(w *wiring) []Finding {
	for _, o := range w.given(token).Origins {
		c, life := ref{Identity: cluster.Identity{Platform: cluster.GKE}}, "up to an hour"
		switch o.Type() {
		case eksToken:
			c, life = w.root.refTo(o.Resource), "15 minutes"
		case "google_client_config":
		default:
			continue
		}
		return []Finding{{
			Severity: Warning, at: w.place(token), Terraform: "Unauthorized",
			Message: fmt.Sprintf("The token of %s lasts %s, so a long apply or a saved plan fails half way.", o.Address, life),
			Advice:  "Log in with a command, which renews it. The runner needs that program, or kubectl-tfctx for hcl --auth builtin.",
			Fix:     w.edit(func(settings *code) bool { return w.replaceToken(settings, c, o.Resource) }),
		}}
	}
	return nil
}

func (w *wiring) replaceToken(settings *code, c ref, source *tfeval.Resource) bool {
	login := w.execFor(c, source)
	if login == nil {
		return false
	}
	login.restyle(settings.isObject)
	settings.remove(token, exec)
	settings.body = append(settings.body, login)
	return true
}

// execFor returns the exec block that takes the place of a token's data source.
func (w *wiring) execFor(c ref, source *tfeval.Resource) *code {
	t, sources := w.root.snippetTarget(c, w.Module)
	t.References.Host = `""`
	name := source.Block.Arguments["name"]
	repeats := source.Block.Has("for_each") && !w.Block.Has("for_each") || strings.Contains(string(name.Source), "count.index")
	if source.Module == w.Module && !repeats {
		t.References.Name = string(name.Source)
	} else if c.Platform == cluster.EKS && (c.Name == "" || w.Block.Has("for_each")) {
		return nil
	}
	text, _ := snippet.Blocks([]snippet.Target{t}, snippet.Options{Style: snippet.Resource}) // without it there is no block below
	m, _ := tfconfig.FromText([]byte(sources.Replace(string(text))), "")
	for _, block := range m.Providers {
		return copyBlock(block).find(exec)
	}
	return nil
}
