package cli

import (
	"maps"
	"net/url"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

func (a *app) listCommand() *cobra.Command {
	var format string
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List every context, with its cloud, region and source",
		Example: examples("All contexts; * is the current one", "list", "With accounts, servers and resource addresses", "list -o wide"),
		Args:    arguments(0, 0, "no argument"),
		RunE:    func(*cobra.Command, []string) error { return a.list(format) },
	}
	outputFlag(cmd, &format, "wide", "name")
	return cmd
}

func (a *app) list(format string) error {
	store := a.store()
	if format == "name" {
		outline, err := store.Outline()
		if err != nil {
			return err
		}
		return a.printLines(outline.Names()...)
	}
	config, err := store.Load()
	if err != nil {
		return err
	}
	contexts := describeAll(config)
	switch {
	case format == formatJSON:
		return printJSON(a.Out, struct {
			CurrentContext string        `json:"currentContext"`
			Contexts       []contextJSON `json:"contexts"`
		}{config.CurrentContext, contexts})
	case len(contexts) == 0:
		a.statusf("no contexts in %s; add some with: kubectl tfctx sync", newPlaces().shortAll(store.Paths))
		return nil
	default:
		return a.printTable(contextRows(contexts, format == "wide"))
	}
}

// contextRows returns a heading, and a row for each context.
func contextRows(contexts []contextJSON, wide bool) []row {
	p := newPlaces()
	rows := []row{{cells: []string{"  NAME", "CLOUD", "REGION", "NAMESPACE", "SOURCE", "ACCOUNT", "SERVER", "ADDRESS", "CONSOLE"}}}
	for _, c := range contexts {
		r := row{cells: []string{"  " + c.Name, string(c.Platform), c.Region, c.Namespace, c.source(p), c.Account, c.Server, c.best.Address, c.Console}}
		if c.Current {
			r.colour, r.cells[0] = green, "* "+c.Name
		}
		rows = append(rows, r)
	}
	if !wide {
		const narrow = 5
		for i := range rows {
			rows[i].cells = rows[i].cells[:narrow]
		}
	}
	return rows
}

// contextJSON is a context as scripts read it. Keys are only ever added.
type contextJSON struct {
	Name       string `json:"name"`
	Current    bool   `json:"current"`
	Namespace  string `json:"namespace,omitempty"`
	Server     string `json:"server,omitempty"`
	Kubeconfig string `json:"kubeconfig"`
	Managed    bool   `json:"managed"`
	Stale      bool   `json:"stale"`
	identityJSON
	Variant string       `json:"variant,omitempty"`
	Console string       `json:"console,omitempty"`
	Sources []mark.Claim `json:"sources,omitempty"`

	best mark.Claim
}

func describeAll(config *api.Config) []contextJSON {
	contexts := []contextJSON{}
	for _, name := range slices.Sorted(maps.Keys(config.Contexts)) {
		contexts = append(contexts, describe(config, name))
	}
	return contexts
}

func describe(config *api.Config, name string) contextJSON {
	entry := config.Contexts[name]
	c := contextJSON{Name: name, Current: name == config.CurrentContext, Namespace: entry.Namespace, Kubeconfig: entry.LocationOfOrigin}
	if server := config.Clusters[entry.Cluster]; server != nil {
		c.Server = withoutPassword(server.Server)
	}
	if m, status := mark.Read(entry.Extensions); status == mark.Ours {
		c.Managed, c.Variant, c.Stale, c.Sources, c.best = true, m.Variant, m.Stale(), m.Claims, m.Terraform()
		c.identityJSON, c.Console = newIdentityJSON(m.ID, m.Identity()), platform.Console(m.Identity(), c.Server)
	} else {
		known := platform.Identify(config, name)
		c.identityJSON, c.Console = newIdentityJSON(known.ID(), known.Identity), platform.Console(known.Identity, c.Server)
	}
	return c
}

func withoutPassword(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.User == nil {
		return address
	}
	u.User = nil
	return u.String()
}

func (c contextJSON) source(p places) string {
	text := p.source(c.best)
	if len(c.Sources) > 1 {
		text += " and " + count(len(c.Sources)-1, "other")
	}
	if c.Stale {
		text += " (stale)"
	}
	return text
}
