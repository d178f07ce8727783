//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// whereAmI asks the server that a terminal reaches for its name.
const whereAmI = "kubectl get configmap server-name -o 'jsonpath=on {.data.name}.'"

func (t terminal) isOnServer(name string) {
	t.Helper()
	t.enter("clear")
	t.await(`\A` + prompt + `\s*\z`)
	t.enter(whereAmI)
	t.await(`on ` + name + `\.`)
}

// do runs a line, and waits until it has ended.
func (t terminal) do(line string) {
	t.Helper()
	t.enter(line + "; clear")
	t.await(`\A` + prompt + `\s*\z`)
}

func TestEachTerminalKeepsItsCluster(t *testing.T) {
	const evalLine = `eval "$(kubectl tfctx env %s)"`
	shells := []struct{ name, command, setup, env string }{
		{name: "bash", command: "bash --norc", setup: "PS1='" + prompt + " '", env: evalLine},
		{name: "zsh", command: "zsh -f", setup: "PS1='" + prompt + " '; setopt noclobber", env: evalLine},
		{name: "fish", command: "fish --no-config --private", setup: "function fish_prompt; echo -n '" + prompt + " '; end; set fish_autosuggestion_enabled 0", env: evalLine},
		{
			name: "powershell", command: tool("powershell", "pwsh") + " -NoProfile -NoLogo -NonInteractive",
			setup: "function prompt { '" + prompt + " ' }", env: "kubectl tfctx env %s | Invoke-Expression",
		},
	}
	for _, shell := range shells {
		t.Run(shell.name, func(t *testing.T) {
			dir := stack(t, "eks")
			t.Parallel()
			// The quote and the space in this path have to reach each shell as they are.
			u := newUser(t).with(awsEnv()...)
			u = u.with("XDG_STATE_HOME="+filepath.Join(u.home, "it's $here"), "SHELL=/bin/sh")
			u.run("kubectl tfctx sync " + dir + " && kubectl tfctx use beta")

			first := u.open(shell.command, shell.setup)
			second := u.open(shell.command, shell.setup)
			first.do(fmt.Sprintf(shell.env, "alpha"))
			second.do(fmt.Sprintf(shell.env, ""))

			// A third terminal syncs and switches, and the vendor's program adds a context in the first.
			u.run("kubectl tfctx sync --aws-profile ops " + dir + " && kubectl tfctx use alpha")
			second.isOnServer("beta")
			first.do("aws eks update-kubeconfig --region us-east-1 --name alpha --alias vendor")
			first.isOnServer("alpha")
			second.enter("kubectl auth whoami")
			second.await(`aws-OPS`)
			u.want("kubectl config current-context", "alpha")

			first.do("kubectl config use-context beta")
			second.do("kubectl tfctx use alpha")
			first.isOnServer("beta")
			second.isOnServer("alpha")

			first.do(fmt.Sprintf(shell.env, "--unset"))
			first.isOnServer("alpha")
			u.want("kubectl --context vendor get configmap server-name -o yaml", "name: alpha")
		})
	}
}

func TestDirenvSelectsAStacksClusterForTerraformToo(t *testing.T) {
	alpha, _ := servers()
	u := newUser(t).withContexts().in("stack")
	u.write(".envrc", `eval "$(kubectl tfctx env alpha --terraform)"`+"\n")
	u.write("main.tf", "provider \"kubernetes\" {\n  alias       = \"file\"\n  config_path = \"~/.kube/config\"\n}\n"+
		configMap("by-list", "kubernetes")+configMap("by-path", "kubernetes.file"))
	u.run("direnv allow && terraform init")

	// The shell that has run the .envrc is dead by the time that another terminal clears overlays away.
	u.want(`eval "$(direnv export bash)"; env -u KUBECONFIG sh -c 'eval "$(kubectl tfctx env)"' && terraform apply -auto-approve && `+whereAmI, "on alpha.")
	u.wantOnlyIn(alpha, "by-list")
	u.wantOnlyIn(alpha, "by-path")
	u.want("kubectl config current-context", "beta")
}

func TestProtectedContextAsksOnATerminal(t *testing.T) {
	u := newUser(t).withContexts()
	u.write(".config/tfctx/config.yaml", "rules: [{match: {cluster: alpha}, protect: true}]\n")
	recipe := regexp.MustCompile("(?s)```bash\n(.*?)```").FindStringSubmatch(string(got(os.ReadFile("../docs/terminals.md"))))
	u.write("recipe", recipe[1])
	term := u.open("bash --norc", "PS1='"+prompt+" '")

	term.enter("kubectl tfctx use alpha; echo code $?")
	term.await(`"alpha" is protected. Go on\? \[y/N\]`)
	term.enter("")
	term.await(`code 1`)
	term.clear()
	term.enter(`eval "$(kubectl tfctx env alpha)"`)
	term.await(`Go on`)
	term.enter("y")
	term.await(`this terminal is on "alpha"`)

	term.enter("kubectl tfctx use; echo left with $?")
	term.await(`(?s)alpha +protected.*login: +certificate`)
	term.press("Escape")
	term.await(`left with 130`)
	term.clear()
	term.enter("kubectl tfctx ns --pick")
	term.await(`kube-public`)
	term.typ("kube-pub")
	term.await(`1/\d`)
	term.press("Enter")
	term.await(`is "kube-public"`)

	term.enter("source recipe")
	term.await(`alpha/kube-public`)
	u.want(term.tmux+"capture-pane -p -e", "\x1b[31malpha/kube-public")
}
