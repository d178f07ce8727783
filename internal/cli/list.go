package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/contexts"
	"github.com/tfctx/kubectl-tfctx/internal/mark"
	"github.com/tfctx/kubectl-tfctx/internal/settings"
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
	set, err := contexts.Load(store)
	if err != nil {
		return err
	}
	switch {
	case format == formatJSON:
		return printJSON(a.Out, newListJSON(set, a.userSettings()))
	case len(set.All()) == 0:
		a.statusf("no contexts in %s; add some with: kubectl tfctx sync", newPlaces().shortAll(store.Paths))
		return nil
	default:
		return a.printTable(contextRows(set.All(), set.Config.CurrentContext, format == "wide", a.userSettings()))
	}
}

// contextRows returns a heading, and a row for each context.
func contextRows(listed []*contexts.Context, current string, wide bool, user settings.User) []row {
	p := newPlaces()
	rows := []row{{cells: []string{"  NAME", "CLOUD", "REGION", "NAMESPACE", "SOURCE"}}}
	if wide {
		rows[0].cells = append(rows[0].cells, "ACCOUNT", "SERVER", "ADDRESS", "CONSOLE", "LOGIN")
	}
	// This column is left out unless it has something.
	protectedColumn := len(rows[0].cells)
	rows[0].cells = append(rows[0].cells, "")
	for _, c := range listed {
		r := row{cells: []string{"  " + c.Name, string(c.Identity.Platform), c.Identity.Region, c.Entry.Namespace, sourcesOf(c, p)}}
		if wide {
			r.cells = append(r.cells, c.Identity.Account, c.PrintableServer(), c.Mark.Terraform().Address, c.Console(), c.LoginSummary())
		}
		if c.Brief().IsProtected(user) {
			rows[0].cells[protectedColumn] = "GUARD"
			r.cells = append(r.cells, "protected")
			r.colour = red
		}
		if c.Name == current {
			r.colour = cmp.Or(r.colour, green)
			r.cells[0] = "* " + c.Name
		}
		rows = append(rows, r)
	}
	return rows
}

// sourcesOf names a context's best source, and counts the others.
func sourcesOf(c *contexts.Context, p places) string {
	text := p.source(c.Mark.Terraform())
	if others := len(c.Mark.Claims) - 1; others > 0 {
		text += " and " + count(others, "other")
	}
	if c.IsStale() {
		text += " (stale)"
	}
	return text
}

// These types are the JSON that scripts read. Keys are only ever added.

type listJSON struct {
	CurrentContext string        `json:"currentContext"`
	Contexts       []contextJSON `json:"contexts"`
}

type contextJSON struct {
	Name       string `json:"name"`
	Current    bool   `json:"current"`
	Namespace  string `json:"namespace,omitempty"`
	Server     string `json:"server,omitempty"`
	Kubeconfig string `json:"kubeconfig"`
	Managed    bool   `json:"managed"`
	Stale      bool   `json:"stale"`
	Protected  bool   `json:"protected,omitempty"`
	identityJSON
	Variant string       `json:"variant,omitempty"`
	Console string       `json:"console,omitempty"`
	Sources []mark.Claim `json:"sources,omitempty"`
}

func newListJSON(set *contexts.Set, user settings.User) listJSON {
	out := listJSON{CurrentContext: withoutPlaceholder(set.Config.CurrentContext), Contexts: []contextJSON{}}
	for _, c := range set.All() {
		out.Contexts = append(out.Contexts, newContextJSON(c, out.CurrentContext, user))
	}
	return out
}

func newContextJSON(c *contexts.Context, current string, user settings.User) contextJSON {
	return contextJSON{
		Name:         c.Name,
		Current:      c.Name == current,
		Namespace:    c.Entry.Namespace,
		Server:       c.PrintableServer(),
		Kubeconfig:   c.Entry.LocationOfOrigin,
		Managed:      c.IsOurs(),
		Stale:        c.IsStale(),
		Protected:    c.Brief().IsProtected(user),
		identityJSON: newIdentityJSON(c.ID(), c.Identity),
		Variant:      c.Mark.Variant,
		Console:      c.Console(),
		Sources:      c.Mark.Claims,
	}
}
