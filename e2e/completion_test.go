//go:build e2e

package e2e

import (
	"fmt"
	"net"
	"regexp"
	"testing"
)

const awkwardContexts = `contexts:
- name: arn:aws:eks:us-east-1:012345678901:cluster/shop
- name: me@example.com
- name: my cluster
- name: my other cluster
- name: x$(touch ran)
- name: "x` + "`touch ran`" + `"
- name: x; touch ran
- name: x-harmless
`

func TestTab(t *testing.T) {
	for _, shell := range []struct{ name, command, setup string }{
		{"bash", "bash --norc", "PS1='" + prompt + " '; source /usr/share/bash-completion/bash_completion; " +
			`source <(kubectl completion bash); eval "$(kubectl tfctx completion bash)"`},
		{"zsh", "zsh -f", "PS1='" + prompt + " '; bindkey -e; unsetopt auto_menu; autoload compinit; compinit -u; " +
			"source <(kubectl completion zsh); source <(kubectl tfctx completion zsh)"},
		{"fish", "fish --no-config --private", "function fish_prompt; echo -n '" + prompt + " '; end; set fish_autosuggestion_enabled 0; " +
			"kubectl completion fish | source; kubectl tfctx completion fish | source"},
	} {
		t.Run(shell.name, func(t *testing.T) {
			u := newKrewUser(t)
			writeFile(u.kubeconfig(), awkwardContexts)
			u.run("kubectl tfctx sync " + stack(t, "eks"))
			term := u.open(shell.command, shell.setup)
			for _, program := range []string{"kubectl tfctx", "kubectl-tfctx"} {
				pressTab(term, program)
			}
			u.run("test ! -e ran")
		})
	}
}

// TestShortName loads the manual's lines for an alias, and presses Tab after it.
func TestShortName(t *testing.T) {
	for _, shell := range []struct{ name, command, setup string }{
		{"bash", "bash --norc", "PS1='" + prompt + " '"},
		{"zsh", "zsh -f", "PS1='" + prompt + " '; bindkey -e; autoload compinit; compinit -u"},
		{"fish", "fish --no-config --private", "function fish_prompt; echo -n '" + prompt + " '; end; set fish_autosuggestion_enabled 0"},
	} {
		t.Run(shell.name, func(t *testing.T) {
			u := newUser(t)
			writeFile(u.kubeconfig(), awkwardContexts)
			startup := writeFile(u.home+"/startup", codeBlocks(t, "docs/switching.md", shell.name)[0]+"\n")
			term := u.open(shell.command, shell.setup+"; source "+startup)
			term.typ("tfctx use me@e")
			term.press("Tab")
			term.await(`tfctx use me@example\.com`)
			term.press("Enter")
			term.await(`switched to "me@example\.com"`)
		})
	}
}

func pressTab(term terminal, program string) {
	// Each name is completed and then used, which shows that it was quoted rightly.
	for _, c := range [][2]string{
		{"ar", "arn:aws:eks:us-east-1:012345678901:cluster/shop"},
		{"me@e", "me@example.com"},
		{"arn:aws:eks:us-east-1:012345678901:cluster/s", "arn:aws:eks:us-east-1:012345678901:cluster/shop"},
		{`my\ c`, "my cluster"},
		{"x", "x-harmless"},
		{"bet", "beta"},
	} {
		term.typ(program + " use " + c[0])
		term.press("Tab")
		term.await(`use \S*(\\ \S*)?` + regexp.QuoteMeta(c[1][len(c[1])-3:]) + `'?\s*\z`)
		term.press("Enter")
		term.await(regexp.QuoteMeta(fmt.Sprintf("switched to %q", c[1])))
		term.clear()
	}
	for _, c := range [][2]string{
		{"curr", "current"},
		{"sync --dry", "sync --dry-run"},
		{"sync --endpoint pri", "sync --endpoint private"},
		{"sync --endpoint=pri", "sync --endpoint=private"},
		{"sync terraformr", "sync terraformrc"},
		{"ns kube-sy", "ns kube-system"}, // from the cluster, through aws
	} {
		term.typ(program + " " + c[0])
		term.press("Tab")
		term.await(regexp.QuoteMeta(program + " " + c[1]))
		term.clear()
	}
	term.typ(program + " use ")
	term.press("Tab Tab")
	term.await(`alpha .*eks us-east-1`)
	term.press("C-c")
	term.clear()
}

// kubectl's own PowerShell script is kubectl's to test; this is ours.
func TestPowerShellCompletion(t *testing.T) {
	u := newUser(t).with("POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_ROOT="+tool("powershell", "../lib/dotnet"))
	writeFile(u.kubeconfig(), awkwardContexts)
	writeFile(u.home+"/tab.ps1", `kubectl-tfctx completion powershell | Out-String | Invoke-Expression
foreach ($rest in 'curr', 'use ', 'use arn:aws:e', "use 'my o", 'sync --endpoint=pri', 'use $(touch ran) ') {
    $line = "kubectl-tfctx $rest"
    try { (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText -join '|' } catch { '' }
}
(TabExpansion2 'kubectl-tfctx sy' 16).CompletionMatches.ToolTip`)
	const arn = "arn:aws:eks:us-east-1:012345678901:cluster/shop"
	u.want(tool("powershell", "pwsh")+" -NoProfile -File tab.ps1 && test ! -e ran",
		"current\n"+arn+"|me@example.com|'my cluster'|'my other cluster'|x-harmless\n"+arn+"\n'my other cluster'\n--endpoint=private\n",
		"Write a context for each cluster")
}

func TestNamespaceCompletionGivesUpOnASilentCluster(t *testing.T) {
	silent := got(net.Listen("tcp", "127.0.0.1:0"))
	defer func() { must(silent.Close()) }()
	u := newUser(t)
	writeFile(u.kubeconfig(), `{current-context: c, contexts: [{name: c, context: {cluster: c, namespace: mine}}],
  clusters: [{name: c, cluster: {server: "http://`+silent.Addr().String()+`"}}]}`)
	u.want("kubectl-tfctx __complete ns ''", "default\nmine\n:4")
}
