//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPicker(t *testing.T) {
	for _, picker := range []string{"built-in", "installed"} {
		t.Run(picker, func(t *testing.T) {
			u := newUser(t)
			u.run("kubectl tfctx sync " + stack(t, "eks") + " && ln -s /usr/bin/clear bin/")
			if picker == "installed" {
				writeFile(filepath.Join(u.home, "bin", "fzf"), "#!/bin/sh\n: >~/fzf-ran\nexec /usr/bin/fzf \"$@\"\n")
			}
			term := u.open("bash --norc", "PS1='"+prompt+" ' PATH=~/bin")

			term.enter("kubectl tfctx use")
			term.await(`alpha +eks +us-east-1 +/.*stacks/eks\n.*beta +eks +eu-west-1`)
			term.typ("eu-w1")
			term.await(`1/2`)
			term.press("Enter")
			term.await(`switched to "beta"`)
			term.clear()

			term.enter("kubectl tfctx use; echo code $?")
			term.await(`\* beta`)
			term.press("Escape")
			term.await(`code 130`)
			u.want("kubectl config current-context", "beta")
			if _, err := os.Stat(filepath.Join(u.home, "fzf-ran")); (err == nil) != (picker == "installed") {
				t.Errorf("the user's fzf: %v", err)
			}
		})
	}
}

func TestShellIsPinned(t *testing.T) {
	alpha, beta := servers()
	u := newUser(t).with("SHELL=/bin/sh")
	u.run("kubectl tfctx sync " + stack(t, "eks") + " && kubectl tfctx use beta")
	term := u.open("bash --norc", "PS1='"+prompt+" '")
	term.enter("kubectl tfctx shell beta; echo left with $?")
	term.await(`pinned to "beta"`)

	u.run("kubectl tfctx use alpha && kubectl create configmap outside")
	term.press("C-c")
	term.enter("kubectl create configmap inside; exit 4")
	term.await(`left with 4`)
	u.wantOnlyIn(alpha, "outside")
	u.wantOnlyIn(beta, "inside")
	u.run(`test -z "$(ls "$TMPDIR")"`)
}

// Terraform takes a second interrupt as an order to abandon its state.
func TestCtrlCArrivesOnce(t *testing.T) {
	u := newUser(t)
	u.run("kubectl tfctx sync " + stack(t, "eks"))
	writeFile(filepath.Join(u.home, "bin", "count"), `#!/bin/bash
trap 'n=$((n + 1))' INT
echo counting
until [[ -e stop ]]; do :; done
echo "interrupts: $n"
`)
	term := u.open("bash --norc", "PS1='"+prompt+" '")
	term.enter("kubectl tfctx exec beta -- count")
	term.await("counting")
	term.press("C-c")
	u.run("sleep 1; touch stop")
	term.await("interrupts: 1\n")
}

func TestExecOnEveryCluster(t *testing.T) {
	u := newUser(t)
	u.run("kubectl tfctx sync " + stack(t, "eks"))
	u.want("kubectl tfctx exec '*a' -- kubectl get configmap server-name -o jsonpath='{.data.name}'", "alpha | alpha", "beta  | beta")
}

func TestExecPointsTerraformAtTheContext(t *testing.T) {
	_, beta := servers()
	u := newUser(t)
	u.run("kubectl tfctx sync " + stack(t, "eks") + " && kubectl tfctx use alpha")
	writeFile(filepath.Join(u.home, "main.tf"), configMap("through-exec", "kubernetes"))
	u.run("terraform init && kubectl tfctx exec beta --terraform -- terraform apply -auto-approve")
	u.wantOnlyIn(beta, "through-exec")
}
