package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
)

func (a *app) consoleCommand() *cobra.Command {
	var onlyPrint bool
	var format string
	cmd := &cobra.Command{
		Use:   "console [CONTEXT|DIR]",
		Short: "Open a cluster's page in its cloud's console",
		Long: `Print the link to a cluster's page in its cloud's console, with the account to be
signed in to, and open it if there is a browser.`,
		Example:           examples("The current context's cluster", "console", "Only the link", "console prod --print"),
		Args:              arguments(0, 1, "at most one context"),
		ValidArgsFunction: firstOnly(a.completeContexts(a.userStore, false)),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.console(cmd.Context(), args, format, onlyPrint)
		},
	}
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "do not open a browser")
	envFlag(cmd, &a.env)
	outputFlag(cmd, &format)
	return cmd
}

func (a *app) console(ctx context.Context, words []string, format string, onlyPrint bool) error {
	set, chosen, err := a.contextsOrCurrent(ctx, words)
	if err != nil {
		return err
	}
	if len(chosen.names) > 1 {
		return ambiguous(strings.Join(words, " "), chosen.names)
	}
	c := set.Named(chosen.names[0])
	link := c.Console()
	if link == "" {
		return problem.New("no console page is known for context %q", c.Name).
			Try("that takes a cluster on EKS, AKS or GKE, and its full address; sync --refresh can supply one", "DigitalOcean, Oracle and Rancher have pages too")
	}
	if format == formatJSON {
		return printJSON(a.Out, newContextJSON(c, set.Config.CurrentContext, a.userSettings()))
	}
	if err := a.printLines(link); err != nil {
		return err
	}
	if c.Identity.Account != "" {
		a.statusf("%s", signIn(c.Identity.Platform, c.Identity.Account))
	}
	if !onlyPrint {
		a.browse(link)
	}
	return nil
}

func signIn(p cluster.Platform, account string) string {
	kind := map[cluster.Platform]string{cluster.EKS: "AWS account", cluster.AKS: "Azure subscription", cluster.GKE: "Google project"}
	return "sign in to the " + kind[p] + " " + cmp.Or(account, "that has it")
}

// browse opens a link if it can. The link has been printed in any case.
func (a *app) browse(link string) {
	var argv []string
	browser := os.Getenv("BROWSER")
	switch {
	case browser != "":
		argv = []string{browser}
	case runtime.GOOS == "darwin":
		argv = []string{"open"}
	case runtime.GOOS == "windows":
		argv = []string{"rundll32", "url.dll,FileProtocolHandler"}
	case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") != "":
		argv = []string{"xdg-open"}
	default:
		return
	}
	if err := exec.Command(argv[0], append(argv[1:], link)...).Start(); err != nil {
		a.statusf("no browser was opened: %v", err)
	}
}
