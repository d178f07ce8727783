package cli

import (
	"cmp"
	"os"
	"os/exec"
	"runtime"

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
		Example:           examples("The current context's", "console", "Only the link", "console prod --print"),
		Args:              arguments(0, 1, "at most one context"),
		ValidArgsFunction: firstOnly(a.completeContexts(a.lasting, false)),
		RunE: func(_ *cobra.Command, args []string) error {
			config, names, _, err := a.contextsOrCurrent(args)
			if err != nil {
				return err
			}
			if len(names) > 1 {
				return ambiguous(args[0], names)
			}
			c := describe(config, names[0])
			switch {
			case c.Console == "":
				return problem.New("no console page is known for context %q", c.Name).
					Try("that takes a cluster on EKS, AKS or GKE, and its full address; sync --refresh can supply one")
			case format == formatJSON:
				return printJSON(a.Out, c)
			}
			if err := a.printLines(c.Console); err != nil {
				return err
			}
			if c.Account != "" {
				a.statusf("%s", signIn(c.Platform, c.Account))
			}
			if !onlyPrint {
				a.browse(c.Console)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&onlyPrint, "print", false, "do not open a browser")
	outputFlag(cmd, &format)
	return cmd
}

func signIn(p cluster.Platform, account string) string {
	kind := map[cluster.Platform]string{cluster.EKS: "AWS account", cluster.AKS: "Azure subscription", cluster.GKE: "Google project"}
	return "sign in to the " + kind[p] + " " + cmp.Or(account, "that has it")
}

// browse opens a link if it can. The link has been printed in any case.
func (a *app) browse(link string) {
	var argv []string
	switch browser := os.Getenv("BROWSER"); {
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
