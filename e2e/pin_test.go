//go:build e2e

package e2e

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
)

// awkwardName would run a command if a shell ever took it for code.
const awkwardName = `dev'"$(touch ran)`

func TestStartUpFilesDoNotUndoThePin(t *testing.T) {
	const (
		undo   = `export KUBECONFIG="$HOME/.kube/config" KUBE_CTX=prod KUBE_CONFIG_PATH="$HOME/.kube/config" MINE=read` + "\n"
		inside = "PS1='inside> '\n"
	)
	for name, c := range map[string]struct {
		shell, env string
		files      map[string]string
		// zdotdir is what the user's own settings make of that variable.
		zdotdir string
	}{
		"bash":             {shell: "bash", files: map[string]string{".bashrc": undo + inside}},
		"zsh":              {shell: "zsh", files: map[string]string{".zshenv": undo, ".zshrc": undo + inside}},
		"zsh, ZDOTDIR set": {shell: "zsh", env: "ZDOTDIR=z", files: map[string]string{"z/.zshrc": undo + inside}, zdotdir: "z"},
		"zsh, ZDOTDIR moved": {
			shell: "zsh", files: map[string]string{".zshenv": "export ZDOTDIR='my z'", "my z/.zshrc": undo + inside}, zdotdir: "my z",
		},
		"fish": {shell: "fish", files: map[string]string{".config/fish/config.fish": undo + "function fish_prompt; echo -n 'inside> '; end"}},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t).with("SHELL=/bin/sh")
			u.write("state", string(fixture.State("a", 1, "eks:dev", "eks:prod")))
			u.run("kubectl tfctx sync state && kubectl tfctx use prod && kubectl config rename-context dev " + plain.Shell(awkwardName))
			term := u.open("bash --norc", "PS1='"+prompt+" '")
			for path, text := range c.files {
				u.write(path, text)
			}
			u.write("report", `echo "kubectl: $(kubectl config current-context), mine: $MINE, zdotdir: $ZDOTDIR."
echo "terraform: $KUBE_CTX of $(kubectl --kubeconfig "$KUBE_CONFIG_PATH" config get-contexts -o name)."`)

			term.enter("SHELL=/usr/bin/" + c.shell + " " + c.env + " kubectl tfctx shell dev --terraform")
			term.await("inside>")
			term.enter("sh report; exit")
			term.await("terraform: ")
			term.await(regexp.QuoteMeta(fmt.Sprintf("kubectl: %s, mine: read, zdotdir: %s.\nterraform: %[1]s of %[1]s.", awkwardName, c.zdotdir)))
			u.run("test ! -e ran")
		})
	}
}

// startIssuer starts an OIDC issuer that takes each refresh token only once, and
// whose ID tokens have always expired. It also answers kubectl, as a cluster.
func startIssuer(t *testing.T) *httptest.Server {
	t.Helper()
	var renewals atomic.Int32
	routes := http.NewServeMux()
	server := httptest.NewTLSServer(routes)
	t.Cleanup(server.Close)

	routes.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"token_endpoint": %q}`, server.URL+"/token")
	})
	routes.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.FormValue("refresh_token") != fmt.Sprint("refresh-", renewals.Load()) {
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
			return
		}
		expired := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp": 1}`)) + ".e30"
		fmt.Fprintf(w, `{"access_token": "a", "id_token": %q, "refresh_token": "refresh-%d"}`, expired, renewals.Add(1))
	})
	routes.HandleFunc("/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "logged in") })
	return server
}

func TestARenewedOIDCLoginOutlivesExec(t *testing.T) {
	issuer := startIssuer(t)
	u := newUser(t).with("URL=" + issuer.URL)
	u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: issuer.Certificate().Raw})))
	u.run(`kubectl config set-cluster c --server $URL --certificate-authority ca.pem
kubectl config set-context dev --cluster c --user me
kubectl config set-credentials me --auth-provider oidc --auth-provider-arg \
  idp-issuer-url=$URL,idp-certificate-authority=$HOME/ca.pem,client-id=kubernetes,refresh-token=refresh-0`)

	for range 2 {
		u.want("kubectl tfctx exec dev -- kubectl get --raw /healthz", "logged in")
		u.want("kubectl --context dev get --raw /healthz", "logged in")
	}
}
