//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tfctx/kubectl-tfctx/internal/fixture"
)

const mfaProfiles = `[profile keys]
aws_access_key_id = ADA
aws_secret_access_key = secret
mfa_serial = arn:aws:iam::181818181818:mfa/ada
[profile team-a]
role_arn = arn:aws:iam::181818181818:role/guarded-a
source_profile = keys
mfa_serial = arn:aws:iam::181818181818:mfa/ada
[profile team-b]
role_arn = arn:aws:iam::181818181818:role/guarded-b
source_profile = keys
mfa_serial = arn:aws:iam::181818181818:mfa/ada
[profile long]
role_arn = arn:aws:iam::181818181818:role/guarded-a
source_profile = keys
mfa_serial = arn:aws:iam::181818181818:mfa/ada
duration_seconds = 7200
[profile chained]
role_arn = arn:aws:iam::181818181818:role/further
source_profile = long
`

// mfaGuard checks what moto does not: that a code is right and new, and that a guarded role has been given one.
type mfaGuard struct {
	mu        sync.Mutex
	usedCodes map[string]bool
}

func (g *mfaGuard) admits(form url.Values, hasSession bool) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	code := form.Get("TokenCode")
	if code == "" {
		return hasSession || !strings.Contains(form.Get("RoleArn"), "guarded")
	}
	isNew := !g.usedCodes[code]
	g.usedCodes[code] = true
	return isNew && strings.HasPrefix(code, "1")
}

// startMFAGuard returns the URL of an STS that takes each code which starts with 1 once.
func startMFAGuard(t *testing.T, endpoint string) string {
	t.Helper()
	guard := &mfaGuard{usedCodes: map[string]bool{}}
	proxy := httputil.NewSingleHostReverseProxy(got(url.Parse(endpoint)))
	proxy.ModifyResponse = giveKnownSecret
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body := got(io.ReadAll(r.Body))
		r.Body = io.NopCloser(bytes.NewReader(body))
		form := got(url.ParseQuery(string(body)))
		if guard.admits(form, r.Header.Get("X-Amz-Security-Token") != "") {
			proxy.ServeHTTP(w, r)
			return
		}
		w.WriteHeader(http.StatusForbidden)
		fmt.Fprintf(w, "<ErrorResponse><Error><Code>AccessDenied</Code><Message>MultiFactorAuthentication failed: %s</Message></Error></ErrorResponse>",
			form.Get("TokenCode"))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// giveKnownSecret gives a session the secret with which the API servers check its tokens.
func giveKnownSecret(response *http.Response) error {
	body := string(got(io.ReadAll(response.Body)))
	if key := regexp.MustCompile(`<AccessKeyId>(\w+)`).FindStringSubmatch(body); key != nil {
		body = regexp.MustCompile(`<SecretAccessKey>[^<]*`).ReplaceAllLiteralString(body, "<SecretAccessKey>"+awsSecret(key[1]))
	}
	response.Body = io.NopCloser(strings.NewReader(body))
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	return nil
}

// answerOnce runs a line that must ask for a code once, and waits for what it then prints.
func (t terminal) answerOnce(line, code string, thinking time.Duration, pattern string) {
	t.Helper()
	t.clear()
	t.enter(line + `; echo "ended $?"`)
	t.await(`(?m)^MFA code for \S+mfa/ada:`)
	time.Sleep(thinking)
	t.enter(code)
	t.await(`ended \d`)
	screen := t.run(t.tmux + "capture-pane -p -J")
	isShownOnce := strings.Count(screen, "mfa/ada: "+code) == 1 && strings.Count(screen, code) == 1
	if !isShownOnce || !regexp.MustCompile(pattern).MatchString(screen) {
		t.Fatalf("want one question, the code only after that, and %s:\n%s", pattern, screen)
	}
}

func TestMFA(t *testing.T) {
	account := awsEnvOf("181818181818")
	endpoint := strings.TrimPrefix(account[0], "AWS_ENDPOINT_URL=")
	u := newUser(t).with(account...).with("AWS_ENDPOINT_URL_STS=" + startMFAGuard(t, endpoint)).in("stack")
	writeFile(u.home+"/.aws/config", mfaProfiles)
	for _, call := range []struct{ method, url, body string }{
		{http.MethodPut, endpoint + "/mfa-state", ""},
		{http.MethodPut, endpoint + "/mfa-state/state", string(fixture.State("a", 1, "eks:stored"))},
		{http.MethodPost, endpoint + "/clusters", `{"name": "beta", "roleArn": "arn:aws:iam::181818181818:role/eks", "resourcesVpcConfig": {}}`},
	} {
		// Moto tells the service and the region by the signature's scope.
		scope := map[string]string{http.MethodPut: "us-east-1/s3", http.MethodPost: "eu-west-1/eks"}[call.method]
		request := got(http.NewRequest(call.method, call.url, strings.NewReader(call.body)))
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=DEV/20260101/"+scope+"/aws4_request, SignedHeaders=host, Signature=0")
		if code := status(http.DefaultClient.Do(request)); code != http.StatusOK {
			t.Fatalf("%s: %d", call.url, code)
		}
	}
	u.write("main.tf", "terraform {\n backend \"s3\" {\n bucket = \"mfa-state\"\n key = \"state\"\n region = \"us-east-1\"\n use_path_style = true\n profile = \"chained\"\n }\n}\n")
	const (
		token    = "kubectl-tfctx token eks --cluster-name any --profile "
		forget   = "rm -r ~/.local/state/tfctx/mfa; rm -rf ~/.local/state/tfctx/tokens; "
		discover = "kubectl-tfctx sync --cloud aws --aws-profile 'team-*' --aws-region eu-west-1 --aws-region us-east-1 --auth builtin --timeout 3s"
		whoAmI   = "kubectl --context beta auth whoami"
	)
	u.want(token+"keys", "k8s-aws-v1.")
	u.fails("kubectl-tfctx sync", "no terminal to ask on")
	u.fails(token+"team-a", "first run: kubectl tfctx token eks --cluster-name any --profile team-a")

	term := u.open("bash --norc", "PS1='"+prompt+"'")
	term.answerOnce("kubectl-tfctx sync --dry-run", "100001", 0, `\+ stored`)
	term.answerOnce(discover, "999999", 0, `refused the MFA code(.|\n)*ended [13]`)
	term.answerOnce(discover, "100002", 3500*time.Millisecond, `1 added(.|\n)*ended 0`)
	u.want(whoAmI, "aws-ASIA")
	if modes := u.run("stat -c %a ~/.local/state/tfctx/mfa/* | xargs"); modes != "600 600 600" {
		t.Errorf("want three private sessions, got the modes %s", modes)
	}
	u.run("sed s/ADA/BOB/ ~/.aws/config >other")
	u.fails("AWS_CONFIG_FILE=other "+token+"team-a", "no terminal to ask on")

	term.answerOnce(forget+whoAmI, "100003", 0, `aws-ASIA(.|\n)*ended 0`)
	term.answerOnce(forget+"seq 3 | xargs -P3 -I{} sh -c '"+token+"team-b </dev/tty' | grep -c k8s-aws", "100004", time.Second, `(?m)^3\nended 0`)
	term.answerOnce(forget+"kubectl-tfctx clean --dry-run", "100005", 0, `ended 0`)
	u.run("kubectl-tfctx sync --cloud aws --aws-profile team-a --aws-region eu-west-1 --auth vendor && kubectl-tfctx use beta")
	term.answerOnce(forget+"cd; kubectl-tfctx status --timeout 30s", "100006", 0, `server and CA match(.|\n)*login +aws-ASIA`)
}
