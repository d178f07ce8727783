package kube

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	clientauth "k8s.io/client-go/pkg/apis/clientauthentication/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/plain"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/pkg/cluster"
	"github.com/tfctx/kubectl-tfctx/pkg/platform"
)

// CheckProgram says whether the login program, if there is one, is installed.
func (c *Client) CheckProgram() error {
	if login := c.config.ExecProvider; login != nil {
		if _, err := exec.LookPath(login.Command); err != nil {
			hint, _, _ := strings.Cut(strings.TrimSpace(login.InstallHint), "\n")
			return &Failure{problem.New("its login program, %s, is not on PATH", login.Command).Try(cmp.Or(hint, "install it")), LoginProgram}
		}
	}
	return nil
}

// Program says who logs in with what, whatever the cluster, or is "".
func (c *Client) Program() string {
	if login := c.config.ExecProvider; login != nil {
		r, _ := platform.Recognise(login)
		who := append([]string{login.Command, r.Options.AWSProfile}, r.Wrapper...)
		return strings.Join(who, " ") + r.Options.GCPAccount + r.Options.GCPImpersonate
	}
	return ""
}

// Login runs the login program, if there is one, with no terminal. When quiet,
// one that may open a browser is not run.
func (c *Client) Login(ctx context.Context, quiet bool) error {
	login := c.config.ExecProvider
	if err := c.CheckProgram(); err != nil || login == nil {
		return err
	}
	if quiet && mayPrompt(login) {
		return &Failure{problem.New("its login may prompt, and was not run").Try("switch to it, and run status there"), Skipped}
	}
	cmd, err := c.loginCommand(ctx, false)
	if err != nil {
		return err
	}
	detach(cmd)
	if quiet {
		cmd.Env = append(cmd.Env, "BROWSER=false", "DISPLAY=", "WAYLAND_DISPLAY=")
	}
	_, err = c.logInWith(ctx, cmd)
	return err
}

// loginCommand prepares the login program, and tells it whether it may ask questions.
func (c *Client) loginCommand(ctx context.Context, interactive bool) (*exec.Cmd, error) {
	info, err := c.execInfo(interactive)
	if err != nil {
		return nil, unusable(err)
	}
	login := c.config.ExecProvider
	cmd := exec.CommandContext(ctx, login.Command, login.Args...)
	cmd.Env = append(os.Environ(), "KUBERNETES_EXEC_INFO="+info)
	cmd.WaitDelay = 200 * time.Millisecond
	for _, v := range login.Env {
		cmd.Env = append(cmd.Env, v.Name+"="+v.Value)
	}
	return cmd, nil
}

// logInWith runs the login program, and connects with the credentials that it prints.
// It returns when they expire, or the zero time if the program does not say.
func (c *Client) logInWith(ctx context.Context, cmd *exec.Cmd) (time.Time, error) {
	login := c.config.ExecProvider
	var reply struct {
		APIVersion string
		Status     struct {
			Token, ClientCertificateData, ClientKeyData string
			ExpirationTimestamp                         time.Time
		}
	}
	out, err := cloud.Output(ctx, cmd)
	if errors.Is(err, exec.ErrWaitDelay) {
		// The program has succeeded, and something that it started, such as a browser, lives on.
		err = nil
	}
	if err != nil || json.Unmarshal(out, &reply) != nil || reply.Status.Token+reply.Status.ClientCertificateData == "" {
		return time.Time{}, &Failure{problem.New("its login fails, and may have expired: %s %s", login.Command, outcome(ctx, err)).Try(renewal(login)), Login}
	}
	if reply.APIVersion != "" && reply.APIVersion != login.APIVersion {
		err := problem.New("its login program, %s, does not answer in %.60s", login.Command, login.APIVersion)
		return time.Time{}, &Failure{err.Try("ask it for client.authentication.k8s.io/v1beta1"), Login}
	}
	return reply.Status.ExpirationTimestamp, c.connect(func(settings *rest.Config) {
		settings.BearerToken = reply.Status.Token
		settings.CertData = []byte(reply.Status.ClientCertificateData)
		settings.KeyData = []byte(reply.Status.ClientKeyData)
	})
}

// outcome quotes nothing that the program printed, which may be a secret.
func outcome(ctx context.Context, err error) string {
	failure, ok := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return "gives no answer in time"
	case ok:
		return "ends with " + failure.String()
	default:
		return "gives no credentials"
	}
}

func renewal(login *api.ExecConfig) string {
	const see = "; kubectl version shows the program's own message"
	r, _ := platform.Recognise(login)
	switch {
	case len(r.Wrapper) > 0:
		return "check that its wrapper, " + login.Command + ", works and is logged in" + see
	case r.Options.GCPAccount != "":
		return "run: gcloud auth login " + plain.Shell(r.Options.GCPAccount) + see
	case r.Platform == cluster.EKS && r.Options.AWSProfile != "":
		return "run: aws sso login --profile " + plain.Shell(r.Options.AWSProfile) + ", or renew its keys" + see
	case r.Platform == cluster.EKS:
		return "run: aws sso login, or renew the keys" + see
	case r.Platform == cluster.AKS:
		return "run: az login" + see
	case r.Platform == cluster.GKE:
		return "run: gcloud auth login" + see
	default:
		return "log in again" + see
	}
}

// mayPrompt errs towards yes. Only on Linux can an unknown program be kept from a browser.
func mayPrompt(login *api.ExecConfig) bool {
	r, known := platform.Recognise(login)
	switch {
	case login.InteractiveMode == api.AlwaysExecInteractiveMode, r.Prompts:
		return true
	case r.Platform == cluster.AKS && !r.Options.Builtin && slices.Contains([]string{"", "devicecode", "interactive"}, r.Options.AzureLogin):
		return true
	case known && len(r.Wrapper) == 0:
		return false
	default:
		words := login.Command[strings.LastIndexAny(login.Command, `/\`)+1:] + " " + strings.Join(login.Args, " ")
		return runtime.GOOS != "linux" || regexp.MustCompile(`oidc|sso|browser|devicecode|interactive|^tsh|pinniped`).MatchString(words)
	}
}

// execInfo is what kubectl tells a login program. Its form is the same in every version.
func (c *Client) execInfo(interactive bool) (string, error) {
	var info clientauth.ExecCredential
	info.APIVersion = c.config.ExecProvider.APIVersion
	info.Kind = "ExecCredential"
	info.Spec.Interactive = interactive
	if c.config.ExecProvider.ProvideClusterInfo {
		details, err := rest.ConfigToExecCluster(c.config)
		if err != nil {
			return "", err
		}
		info.Spec.Cluster = &clientauth.Cluster{}
		if err := clientauth.Convert_clientauthentication_Cluster_To_v1_Cluster(details, info.Spec.Cluster, nil); err != nil {
			return "", err
		}
	}
	text, err := json.Marshal(info)
	return string(text), err
}
