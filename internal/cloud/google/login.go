package google

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"
	"gopkg.in/ini.v1"

	"github.com/tfctx/kubectl-tfctx/internal/cloud"
	"github.com/tfctx/kubectl-tfctx/internal/problem"
	"github.com/tfctx/kubectl-tfctx/internal/verbose"
)

func configDir() string {
	home, _ := os.UserHomeDir()
	usual := filepath.Join(home, ".config", "gcloud")
	if runtime.GOOS == "windows" {
		usual = filepath.Join(os.Getenv("APPDATA"), "gcloud")
	}
	return cmp.Or(os.Getenv("CLOUDSDK_CONFIG"), usual)
}

// configFile is that of gcloud's active configuration.
func configFile() string {
	active, _ := os.ReadFile(filepath.Join(configDir(), "active_config"))
	name := cmp.Or(os.Getenv("CLOUDSDK_ACTIVE_CONFIG_NAME"), strings.TrimSpace(string(active)), "default")
	return filepath.Join(configDir(), "configurations", "config_"+name)
}

// property reads one of gcloud's without starting it, which takes a second.
func property(section, name string) string {
	if value := os.Getenv(strings.ToUpper("CLOUDSDK_" + section + "_" + name)); value != "" {
		return value
	}
	file, err := ini.LoadSources(ini.LoadOptions{SkipUnrecognizableLines: true}, configFile())
	if err != nil {
		return ""
	}
	return file.Section(section).Key(name).String()
}

// TokenRequest asks for the user's token, which serves for any cluster.
type TokenRequest struct {
	// Account and Impersonate, if they are set, are as gcloud's --account and --impersonate-service-account.
	Account, Impersonate string
}

// Key changes whenever the token's user might.
func (r TokenRequest) Key() string {
	home, _ := os.UserHomeDir()
	const adc = "application_default_credentials.json"
	return cloud.IdentityKey(append([]string{"gke"}, r.gcloudFlags()...), []string{"CLOUDSDK_", "GOOGLE_", "GCE_"}, []string{
		configFile(), property("auth", "credential_file_override"), property("auth", "access_token_file"),
		os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"), filepath.Join(configDir(), adc), filepath.Join(home, ".config", "gcloud", adc),
	})
}

// Fetch gets the token that GKE's own plugin would use or, if gcloud has no
// account, that of the application default credentials. An account that has
// expired is an error: falling back would silently change the user.
func (r TokenRequest) Fetch(ctx context.Context) (_ cloud.Token, keep bool, err error) {
	logIn := userLogin
	if len(r.gcloudFlags()) > 0 {
		logIn = r.pinnedLogin
	}
	user, err := logIn(ctx)
	return user.token, user.keep, err
}

// login is a token, and what is known of where it came from.
type login struct {
	token cloud.Token
	// keep is set if [TokenRequest.Key] covers whose the token is.
	keep bool
	// credentials is the content of the application default credentials, if it came from those.
	credentials []byte
}

func userLogin(ctx context.Context) (login, error) {
	if token := os.Getenv("CLOUDSDK_AUTH_ACCESS_TOKEN"); token != "" {
		verbose.From(ctx).Record(verbose.Identity, time.Now(), "Google token in CLOUDSDK_AUTH_ACCESS_TOKEN")
		return login{token: cloud.Token{Value: token}}, nil
	}
	override := property("auth", "credential_file_override")
	if property("core", "account")+override+property("auth", "access_token_file") == "" {
		return defaultLogin(ctx)
	}
	gcloud, err := exec.LookPath("gcloud")
	if err != nil {
		return login{}, problem.New("gcloud has an account, and is not on PATH").
			Try("put it there; or, for the application default credentials, point CLOUDSDK_CONFIG at an empty folder")
	}
	token, err := TokenRequest{}.askGcloud(ctx, gcloud)
	file, _ := os.ReadFile(override) // usually there is none
	return login{token: token, keep: !isFederated(file)}, err
}

// isFederated reports whether a credentials file does not show who it is, but points elsewhere.
func isFederated(file []byte) bool { return bytes.Contains(file, []byte("external_account")) }

var errNoLogin = errors.New("there is no Google login")

// defaultLogin is that of the application default credentials.
func defaultLogin(ctx context.Context) (login, error) {
	started := time.Now()
	// Without the second scope, RBAC sees a service account's number and not its name.
	found, err := google.FindDefaultCredentials(bounded(ctx), "https://www.googleapis.com/auth/cloud-platform", "https://www.googleapis.com/auth/userinfo.email")
	// The library has no error value for there being none.
	if err != nil && strings.Contains(err.Error(), "could not find default credentials") {
		return login{}, problem.New("%w", errNoLogin).Try("run gcloud auth login, or set GOOGLE_APPLICATION_CREDENTIALS")
	} else if err != nil {
		return login{}, problem.New("the application default credentials cannot be read: %w", cloud.Brief(err)).
			Try("check GOOGLE_APPLICATION_CREDENTIALS, or run: gcloud auth application-default login")
	}
	token, err := found.TokenSource.Token()
	recordCredentials(ctx, started, "Google application default credentials", found.JSON, err)
	if err != nil {
		return login{}, problem.New("the application default credentials do not work, and may have expired: %w", cloud.Brief(err)).
			Run("gcloud auth application-default login")
	}
	return login{
		token:       cloud.Token{Value: token.AccessToken, Expires: token.Expiry},
		keep:        found.JSON != nil && !isFederated(found.JSON),
		credentials: found.JSON,
	}, nil
}

// bounded limits the reply to a request for a token. It also makes the request for a
// service account's end with ctx, which by itself it would not.
func bounded(ctx context.Context) context.Context {
	// A federated login asks an address of the user's, which may be good for one job alone.
	ctx = cloud.WithSecretPath(ctx)
	return context.WithValue(ctx, oauth2.HTTPClient, &http.Client{Transport: cloud.Transport(func(r *http.Request) (*http.Response, error) {
		return cloud.Bounded(http.DefaultTransport).RoundTrip(r.WithContext(ctx))
	})})
}

// bearing returns a client that logs in with a token.
func bearing(token string) *http.Client {
	return cloud.Retrying(&oauth2.Transport{Source: oauth2.StaticTokenSource(&oauth2.Token{AccessToken: token})})
}

func (r TokenRequest) askGcloud(ctx context.Context, gcloud string) (cloud.Token, error) {
	args := append([]string{"config", "config-helper", "--format=json", "--quiet"}, r.gcloudFlags()...)
	cmd := exec.CommandContext(ctx, gcloud, args...)
	cmd.WaitDelay = time.Second
	started := time.Now()
	out, err := cloud.Output(ctx, cmd)
	r.recordGcloud(ctx, started, err)
	var reply struct {
		Credential struct {
			Token   string    `json:"access_token"`
			Expires time.Time `json:"token_expiry"`
		}
	}
	if err == nil && json.Unmarshal(out, &reply) == nil && reply.Credential.Token != "" {
		return cloud.Token{Value: reply.Credential.Token, Expires: reply.Credential.Expires}, nil
	}
	cause := errors.New("gcloud gave no token")
	if failure, ok := errors.AsType[*exec.ExitError](err); ok && len(failure.Stderr) > 0 {
		cause = errors.New(string(failure.Stderr))
	}
	return cloud.Token{}, problem.New("the gcloud login does not work, and may have expired: %w", cloud.Brief(cause)).Run("gcloud auth login")
}
